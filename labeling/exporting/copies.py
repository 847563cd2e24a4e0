"""The labeled photos as they leave: upright, at full size, and with no metadata."""

from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

from ec_fewshot.photos import encode, read_photo
from ec_fewshot.progress import Progress
from ec_fewshot.reading import read_in_chunks
from labeling.store import Store
from labeling.store.catalog import Item
from labeling.store.states import Label

_LOSSLESS = ("PNG", "TIFF", "BMP", "GIF")


@dataclass(frozen=True)
class Copy:
    label: Label
    file_name: str
    content: bytes


class Copies:
    """The labels at one moment. Iterating makes their photos' copies, a few at a time."""

    def __init__(self, store: Store, progress: Progress) -> None:
        self.labels = sorted(store.states.labels(), key=lambda label: label.item_id)
        self.class_names = sorted({label.name for label in self.labels})
        self._items = store.catalog.items([label.item_id for label in self.labels])
        self._progress = progress

    def __iter__(self) -> Iterator[Copy]:
        pairs = list(zip(self.labels, self._items, strict=True))
        for chunk in read_in_chunks(pairs, _copy, "Exporting", self._progress, chunk=16):
            yield from (copy for _, copy in chunk)


def _copy(pair: tuple[Label, Item]) -> Copy:
    """Encode the pixels anew: metadata hides in too many places to cut out one by one."""
    label, item = pair
    picture = read_photo(item.file, max_side=None)
    with Image.open(item.file) as original:
        lossless = original.format in _LOSSLESS
    if lossless:
        return Copy(label, f"{item.id}.png", encode(picture, "PNG"))
    return Copy(label, f"{item.id}.jpg", encode(picture, "JPEG", quality=95, subsampling=0))
