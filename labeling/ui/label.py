"""The Label tab."""

from dataclasses import asdict
from typing import Any

from labeling.store.labels import Answer
from labeling.thumbnails import picture_url
from labeling.ui.site import Call, for_owner

_GRID = 18
_REFERENCES = 3
_ZOOM_SIDE = 1600


@for_owner
def next_grid(call: Call, skipped: list[str]) -> dict[str, object]:
    workspace = call.workspace
    batch = workspace.next_batch(_GRID, skipped, call.progress)
    urls = workspace.thumbnails([question.item_id for question in batch.questions])
    guesses = {question.guess for question in batch.questions if question.guess}
    return {
        "reason": batch.reason,
        "tiles": [
            asdict(question) | {"url": urls[question.item_id]} for question in batch.questions
        ],
        "references": [
            (name, list(workspace.thumbnails(workspace.items_of(name, _REFERENCES)).values()))
            for name in guesses
        ],
    }


@for_owner
def anticipate(call: Call, item_ids: list[str]) -> None:
    call.workspace.anticipate(item_ids)


@for_owner
def save_answers(call: Call, answers: list[dict[str, Any]], action_id: str) -> str:
    return call.workspace.label(
        [
            Answer(each["item_id"], each["label"], "confirmed" if each["confirmed"] else "chosen")
            for each in answers
        ],
        action_id,
    )


@for_owner
def undo(call: Call, action_id: str) -> None:
    call.workspace.undo(action_id)


@for_owner
def zoom(call: Call, item_id: str) -> str:
    return picture_url(call.workspace.picture(item_id, _ZOOM_SIDE))
