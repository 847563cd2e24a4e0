"""The header: what this workspace is, who is looking, and the step from the demo to one's own."""

from labeling.ui.access import OWN
from labeling.ui.site import Call, for_anyone, for_owner


@for_anyone
def overview(call: Call) -> dict[str, object]:
    site, person, workspace = call.site, call.person, call.workspace
    seen: dict[str, object] = {"rights": person.rights, "is_demo": site.is_demo(workspace)}
    if person.rights:
        seen |= {
            "name": person.name,
            "status": workspace.status(),
            "scope": f"{workspace.id}/{person.id}",
        }
    if OWN in person.rights:
        seen |= {
            "folder": str(workspace.folder),
            "has_demo": site.own_folder is not None,
            "has_own": site.has_own(),
        }
    return seen


@for_owner
def make_own_workspace(call: Call) -> str:
    return str(call.site.own_workspace().folder)
