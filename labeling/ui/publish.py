"""The Publish tab."""

from huggingface_hub import get_token

from labeling.ui.site import Call, for_owner

_CURE = "it sends its labels to the Hub by itself"


@for_owner
def publishing(call: Call) -> dict[str, object]:
    return {
        "repo": call.workspace.last_repo,
        "is_signed_in": bool(get_token()),
        "has_erased": call.workspace.status().erased > 0,
    }


@for_owner
def preview_push(call: Call, repo: str, public: bool) -> object:
    call.require_local(_CURE)
    preview = call.workspace.hub(repo).preview(public)
    return {"preview": preview, "incoming": str(preview.incoming)}


@for_owner
def push(call: Call, repo: str, public: bool, license: str | None) -> object:
    call.require_local(_CURE)
    pushed = call.workspace.hub(repo).push(public, license, progress=call.progress)
    return {"pushed": pushed, "received": str(pushed.received)}


@for_owner
def squash_history(call: Call) -> None:
    call.workspace.hub(call.workspace.last_repo or "").squash(call.progress)
