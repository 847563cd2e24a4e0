"""Bringing photos and their folder labels into a workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ec_fewshot import PhotoError, UserError
from ec_fewshot.folders import FoundPhoto, find_photos, readable
from ec_fewshot.photos import read_photo
from ec_fewshot.progress import Progress
from ec_fewshot.reading import read_in_chunks
from labeling.store import Store
from labeling.store.actions import OWNER
from labeling.store.classes import checked_name
from labeling.store.database import new_id
from labeling.store.labels import Answer


@dataclass
class ImportSummary:
    added: int = 0
    already_there: int = 0
    labeled: int = 0
    """Photos, new or not, that had no label before and have one now."""
    conflicts: int = 0
    """Photos that now have two different labels, and wait for review."""
    skipped: dict[str, str] = field(default_factory=dict)
    """File -> cause."""

    def __str__(self) -> str:
        counts = {
            "labeled": self.labeled,
            "already there": self.already_there,
            "with conflicting labels, to review in the Label tab": self.conflicts,
            "skipped": len(self.skipped),
        }
        others = [f"{count} {what}" for what, count in counts.items() if count]
        return "; ".join([f"{self.added} added", *others]) + "."


def gather(sources: Sequence[str | Path], label: str | None, unlabeled: bool) -> list[FoundPhoto]:
    """List what an import would take, and refuse it whole before anything is stored."""
    if label is not None and unlabeled:
        raise UserError("photos cannot be both labeled and unlabeled; choose one")
    found = find_photos(sources)
    if label is not None or unlabeled:
        found = [replace(photo, label=label) for photo in found]
    for name in {photo.label for photo in found if photo.label is not None}:
        checked_name(name)
    return found


def import_photos(
    store: Store, found: Sequence[FoundPhoto], progress: Progress, author: str = OWNER
) -> ImportSummary:
    """Commit a chunk at a time: an interrupted import keeps what it did, and can be run again."""
    summary, action_id = ImportSummary(), new_id()
    labeled, disputed = (
        {label.item_id for label in store.states.labels()},
        store.states.conflicts(),
    )

    def skip(error: PhotoError) -> None:
        summary.skipped[readable(error.name)] = error.cause

    for chunk in read_in_chunks(found, lambda p: _keep(store, p), "Adding", progress, skip):
        with store.database.transaction() as connection:
            for photo, id in chunk:
                is_new = store.catalog.register(connection, id, photo.file)
                summary.added += is_new
                summary.already_there += not is_new
                if photo.label is not None:
                    answer = Answer(id, photo.label, "imported")
                    store.labels.record_import(connection, action_id, answer, author)
    summary.labeled = sum(label.item_id not in labeled for label in store.states.labels())
    summary.conflicts = len(store.states.conflicts().keys() - disputed.keys())
    return summary


def import_one(store: Store, photo: FoundPhoto) -> str:
    id = _keep(store, photo)
    with store.database.transaction() as connection:
        store.catalog.register(connection, id, photo.file)
    return id


def _keep(store: Store, photo: FoundPhoto) -> str:
    """Copy a photo in, unless it is there or broken, and return its id."""
    id = photo.read_id()
    if store.catalog.is_erased(id):
        raise PhotoError(str(photo.file), "it was erased from this workspace for good")
    if not store.catalog.has_original(id):
        read_photo(photo.file)
        store.catalog.keep_original(id, photo.file.read_bytes())
    return id
