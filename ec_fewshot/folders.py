"""Finding photos on disk, and reading their classes off the folders that hold them."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ec_fewshot.errors import UserError
from ec_fewshot.photos import SUFFIXES, photo_id

MANIFEST_FILE = "ec-fewshot-export.json"
_SPLITS = frozenset({"train", "training", "pool", "val", "valid", "validation", "test", "testing"})
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


@dataclass(frozen=True)
class Manifest:
    """What an export's folders and files cannot say for themselves."""

    classes: dict[str, str] = field(default_factory=dict)
    """Folder name -> class name, since not every name is a legal folder name."""
    originals: dict[str, str] = field(default_factory=dict)
    """Hash of a copy stripped of metadata -> hash of its original."""
    guesses: dict[str, str] = field(default_factory=dict)
    """Hash of a file -> the class that a model, and no person, filed it under."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        file = folder / MANIFEST_FILE
        try:
            manifest = cls(**json.loads(file.read_bytes()))
            # An id becomes a file name in a workspace.
            if not all(re.fullmatch("[0-9a-f]{64}", id) for id in manifest.originals.values()):
                raise ValueError("not a hash")
            return manifest
        except (ValueError, TypeError, AttributeError):
            raise UserError(f"{file} is damaged; export again, or delete that file") from None

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


@dataclass(frozen=True)
class FoundPhoto:
    file: Path
    label: str | None = None
    manifest: Manifest = field(default_factory=Manifest, repr=False)

    def read_id(self) -> str:
        """Return the photo's id, which an exported copy shares with its original."""
        own = photo_id(self.file)
        return self.manifest.originals.get(own, own)


def find_photos(sources: Iterable[str | Path]) -> list[FoundPhoto]:
    """List the photos in files and folders. The subfolders below a source name the class."""
    found: list[FoundPhoto] = []
    for source in map(Path, sources):
        if source.is_dir():
            found.extend(_walk(source, (), Manifest(), frozenset()))
        elif source.exists():
            found.append(FoundPhoto(source))
        else:
            raise UserError(f"{source} does not exist; check the path")
    if not found:
        raise UserError("found no photos there; give picture files, or folders of them")
    return found


def find_labeled(folder: str | Path) -> list[FoundPhoto]:
    """List the photos in class folders, and refuse a folder that has none."""
    labeled = [photo for photo in find_photos([folder]) if photo.label]
    if not labeled:
        raise UserError(f"{folder} has no labeled photos; put each class in its own subfolder")
    return labeled


def is_visible(name: str) -> bool:
    """Return whether a file or folder of this name is read, and not passed over."""
    return not name.startswith(".") and name not in _SYSTEM_FOLDERS and name != MANIFEST_FILE


def clean_name(name: str) -> str:
    """Keep a name as typed, but for outer blanks and the way macOS stores accents."""
    return unicodedata.normalize("NFC", readable(name)).strip()


def readable(name: str) -> str:
    """Return a file name as valid text, whatever bytes it has on disk."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _walk(
    folder: Path, names: tuple[str, ...], manifest: Manifest, ancestors: frozenset[Path]
) -> Iterator[FoundPhoto]:
    if (real := folder.resolve()) in ancestors:  # a link back up the tree
        return
    if (folder / MANIFEST_FILE).exists():
        names, manifest = (), Manifest.read(folder)
    for entry in _visible(folder):
        if entry.is_dir():
            below = names if _is_split(entry, manifest) else (*names, _name(entry, manifest))
            yield from _walk(entry, below, manifest, ancestors | {real})
        elif entry.suffix.lower() in SUFFIXES:
            yield FoundPhoto(entry, "/".join(names) or None, manifest)


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if is_visible(entry.name))


def _is_split(folder: Path, manifest: Manifest) -> bool:
    """A folder of photos called `test` is a class when it stands among other classes."""
    if folder.name.lower() not in _SPLITS or folder.name in manifest.classes:
        return False
    return any(entry.is_dir() for entry in _visible(folder)) or all(
        entry.name.lower() in _SPLITS for entry in _visible(folder.parent) if entry.is_dir()
    )


def _name(folder: Path, manifest: Manifest) -> str:
    return manifest.classes.get(folder.name) or clean_name(folder.name)
