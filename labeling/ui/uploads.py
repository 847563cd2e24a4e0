"""Files that the browser has uploaded."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TypedDict

from PIL import Image

from ec_fewshot import PhotoError
from ec_fewshot.folders import Tree, is_visible
from ec_fewshot.photos import WORKING_SIDE, read_photo
from labeling.ui.sandboxes import GUEST, require_room
from labeling.ui.site import Call


class Upload(TypedDict):
    path: str
    """Where the server put it."""
    name: str
    """What the user calls it, with the folders below the one that they chose."""


def read_upload(call: Call, photo: Upload, max_side: int = WORKING_SIDE) -> Image.Image:
    try:
        return read_photo(call.uploaded(photo["path"]), max_side)
    except PhotoError as error:
        raise PhotoError(photo["name"], error.cause) from None


def as_tree(call: Call, uploads: Sequence[Upload]) -> Tree:
    """Lay the uploads out as on the user's disk, so that they import as on the command line."""
    tree: Tree = {}
    for number, upload in enumerate(uploads):
        parts = [part for part in upload["name"].split("/") if part]
        if parts and all(map(is_visible, parts)):
            path = PurePosixPath(*parts)
            free = path.with_stem(f"{path.stem} ({number})") if path in tree else path
            tree[free] = call.uploaded(upload["path"])
    return tree


def require_room_for(call: Call, files: Sequence[Path]) -> None:
    if call.person is GUEST:
        require_room(call.workspace, files)
