"""The header: what this workspace is, who is looking, and the ways to another workspace."""

from labeling.ui.access import OWN
from labeling.ui.sandboxes import GUEST
from labeling.ui.site import Call, for_anyone, for_owner


@for_anyone
def overview(call: Call) -> dict[str, object]:
    site, person, workspace = call.site, call.person, call.workspace
    seen: dict[str, object] = {
        "rights": person.rights,
        "is_demo": person is GUEST or (site.setup.is_demo and workspace is site.workspace),
        "is_sandbox": person is GUEST,
        "is_hosted": site.setup.is_hosted,
    }
    if person.rights:
        seen |= {
            "name": person.name,
            "status": workspace.status(),
            "scope": f"{workspace.id}/{person.id}",
        }
    if OWN in person.rights and not site.setup.is_hosted:
        seen |= {
            "folder": str(workspace.folder),
            "has_demo": site.setup.own_folder is not None,
            "has_own": site.has_own(),
        }
    return seen


@for_anyone
def fate(call: Call, ticket: str) -> dict[str, str]:
    """Say whether a change has reached the Hub."""
    sync = call.site.setup.sync
    return {
        "fate": sync.fate(ticket) if sync else "lost",
        "trouble": sync.trouble if sync and call.person.rights else "",
    }


@for_owner
def make_own_workspace(call: Call) -> str:
    return str(call.site.own_workspace().folder)


@for_anyone
def make_sandbox(call: Call) -> str:
    return call.site.sandboxes.make(call.progress)


@for_anyone
def close_sandbox(call: Call) -> None:
    if call.person is GUEST:
        call.site.sandboxes.close(call.workspace)
