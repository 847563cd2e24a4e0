"""Exports as plain files: class folders, or one folder of photos with a table."""

import re
from collections.abc import Iterable
from pathlib import Path

from ec_fewshot.folders import Manifest, is_visible
from ec_fewshot.photos import content_id
from labeling.exporting.copies import Copies, Copy
from labeling.tables import FILE_ENCODING, write_csv

_UNPORTABLE = re.compile(r'[<>:"/\\|?*]|^\.|\.$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MAX_FOLDER_NAME = 60


def write_class_folders(copies: Copies, root: Path) -> None:
    folders = _folder_names(copies.class_names)
    manifest = Manifest(classes={folder: name for name, folder in folders.items()})
    for copy in copies:
        _write(copy, root, folders[copy.label.name], manifest)
    manifest.write(root)


def write_table(copies: Copies, root: Path) -> None:
    manifest = Manifest()
    rows = (
        (_write(copy, root, "", manifest), copy.label.name, copy.label.origin) for copy in copies
    )
    with (root / "labels.csv").open("w", encoding=FILE_ENCODING, newline="") as stream:
        write_csv(stream, ("file", "label", "origin"), rows)
    manifest.write(root)


def _write(copy: Copy, root: Path, folder: str, manifest: Manifest) -> str:
    file = root / folder / copy.file_name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(copy.content)
    manifest.originals[content_id(copy.content)] = copy.label.item_id
    return file.relative_to(root).as_posix()


def _folder_names(names: Iterable[str]) -> dict[str, str]:
    """Give each class a folder that is legal and distinct on every file system."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        base = _UNPORTABLE.sub("_", name[:_MAX_FOLDER_NAME].strip())
        if _WINDOWS_DEVICE.match(base) or not is_visible(base):
            base = f"_{base}"
        folder, number = base, 1
        while folder.casefold() in taken:
            number += 1
            folder = f"{base} ({number})"
        taken.add(folder.casefold())
        folders[name] = folder
    return folders
