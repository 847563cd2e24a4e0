"""Bringing photos and their labels into a workspace."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ec_fewshot import PhotoError, UserError
from ec_fewshot.folders import FoundPhoto
from ec_fewshot.photos import read_photo
from ec_fewshot.progress import Progress
from ec_fewshot.reading import read_in_chunks
from labeling.sources import Found, Source, opened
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
    similar_names: list[list[str]] = field(default_factory=list)
    """Classes that differ only in case, blanks or the like. They are kept apart."""

    def __str__(self) -> str:
        counts = {
            "labeled": self.labeled,
            "already there": self.already_there,
            "with conflicting labels, to review in the Label tab": self.conflicts,
            "skipped": len(self.skipped),
        }
        others = [f"{count} {what}" for what, count in counts.items() if count]
        hints = [
            f" “{'” and “'.join(names)}” are kept apart; merge them if they are one class."
            for names in self.similar_names
        ]
        return "; ".join([f"{self.added} added", *others]) + "." + "".join(hints)


@contextmanager
def gathered(
    sources: Sequence[Source], label: str | None, unlabeled: bool, progress: Progress
) -> Iterator[Found]:
    """Yield what an import would take, or refuse it whole before anything is stored."""
    if label is not None and unlabeled:
        raise UserError("photos cannot be both labeled and unlabeled; choose one")
    with opened(sources, progress) as found:
        if label is not None or unlabeled:
            found.photos = [replace(photo, label=label) for photo in found.photos]
        for name in {photo.label for photo in found.photos if photo.label is not None}:
            checked_name(name)
        yield found


def import_photos(
    store: Store, found: Found, progress: Progress, author: str = OWNER
) -> ImportSummary:
    """Commit a chunk at a time: an interrupted import keeps what it did, and can be run again."""
    summary, action_id = ImportSummary(skipped=dict(found.skipped)), new_id()
    labeled, disputed = (
        {x.item_id for x in store.states.labels(s)} for s in ("labeled", "conflict")
    )
    classes, seen = store.classes.ids(), set()

    def skip(error: PhotoError) -> None:
        summary.skipped[error.name] = error.cause

    for chunk in read_in_chunks(found.photos, lambda p: _keep(store, p), "Adding", progress, skip):
        with store.database.transaction() as connection:
            for photo, id in chunk:
                is_new = store.catalog.register(connection, id, photo.name)
                summary.added += is_new
                summary.already_there += not is_new and (photo.file, id) not in seen
                seen.add((photo.file, id))  # a list may name one file twice
            answers = [Answer(id, photo.label, "imported") for photo, id in chunk if photo.label]
            store.labels.record_import(connection, action_id, answers, author)
    ids = {id for _, id in seen}
    summary.labeled = len(ids & {label.item_id for label in store.states.labels()} - labeled)
    summary.conflicts = len(ids & {x.item_id for x in store.states.labels("conflict")} - disputed)
    groups = similar_names(store.classes.ids())
    summary.similar_names = [names for names in groups if not classes.keys() >= set(names)]
    return summary


def import_one(store: Store, photo: FoundPhoto) -> str:
    id = _keep(store, photo)
    with store.database.transaction() as connection:
        store.catalog.register(connection, id, photo.name)
    return id


def similar_names(names: Iterable[str]) -> list[list[str]]:
    """Group the names that differ only in case, blanks, accents, leading zeros or a plural."""
    groups = defaultdict(list)
    for name in names:
        letters = unicodedata.normalize("NFKD", name).casefold()
        letters = letters.replace("ω", "ohm").replace("μ", "u").replace(",", ".")
        groups[re.sub(r"[\s_\-\u0300-\u036f]|^0+|(?<=[a-z]{2})s$", "", letters)].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _keep(store: Store, photo: FoundPhoto) -> str:
    """Copy a photo in, unless it is there or broken, and return its id."""
    try:
        id = photo.read_id()
        if not store.catalog.has_original(id):
            if store.catalog.is_erased(id):
                raise PhotoError("", "it was erased from this workspace for good")
            read_photo(photo.file)
            store.catalog.keep_original(id, photo.file.read_bytes())
    except PhotoError as error:
        raise PhotoError(photo.name, error.cause) from None
    return id
