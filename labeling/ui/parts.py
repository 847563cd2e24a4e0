"""The Parts tab."""

from pathlib import Path

from labeling.ui.site import Call, for_owner
from labeling.ui.uploads import Upload, as_on_users_disk


@for_owner
def add_photos(
    call: Call, photos: list[Upload], label: str | None, unlabeled: bool
) -> dict[str, object]:
    with as_on_users_disk(call, photos) as folder:
        summary = call.workspace.add(
            folder, label=label, unlabeled=unlabeled, progress=call.progress
        )
    skipped = {
        Path(file).relative_to(folder).as_posix(): why for file, why in summary.skipped.items()
    }
    return {"summary": str(summary), "skipped": skipped}


@for_owner
def add_class(call: Call, name: str) -> None:
    call.workspace.add_class(name)


@for_owner
def class_photos(call: Call, name: str, limit: int, offset: int) -> list[tuple[str, str]]:
    return list(call.workspace.thumbnails(call.workspace.items_of(name, limit, offset)).items())
