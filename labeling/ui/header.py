"""The header: what this workspace is, and the step from the demo to one's own."""

from labeling.ui.site import Call, for_anyone, for_owner


@for_anyone
def overview(call: Call) -> dict[str, object]:
    site = call.site
    public: dict[str, object] = {"is_owner": call.is_owner, "is_demo": site.is_demo(call.workspace)}
    if not call.is_owner:
        return public
    return public | {
        "status": call.workspace.status(),
        "folder": str(call.workspace.folder),
        "has_demo": site.own_folder is not None,
        "has_own": site.has_own(),
    }


@for_owner
def make_own_workspace(call: Call) -> str:
    return str(call.site.own_workspace().folder)
