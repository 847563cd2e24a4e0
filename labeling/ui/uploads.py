"""Files that the browser has uploaded."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from PIL import Image

from ec_fewshot import PhotoError, UserError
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


@contextmanager
def as_on_users_disk(call: Call, uploads: Sequence[Upload]) -> Iterator[Path]:
    """Yield a folder laid out as the user's was, so that it imports as on the command line."""
    with tempfile.TemporaryDirectory(dir=call.site.transfers.folder) as draft:
        root = Path(draft).resolve()
        for number, upload in enumerate(uploads):
            target = (root / upload["name"]).resolve()
            if root not in target.parents:
                raise UserError(f"{upload['name']} is not a usable file name; rename it")
            if target.exists():
                target = target.with_stem(f"{target.stem} ({number})")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.hardlink_to(call.uploaded(upload["path"]))
        yield root


def require_room_for(call: Call, uploads: Sequence[Upload]) -> None:
    if call.person is GUEST:
        require_room(call.workspace, [call.uploaded(upload["path"]) for upload in uploads])
