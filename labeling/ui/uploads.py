"""Files that the browser has uploaded."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from PIL import Image

from ec_fewshot import PhotoError, UserError
from ec_fewshot.photos import photo_id, read_photo
from labeling.ui.site import Call


class Upload(TypedDict):
    path: str
    """Where the server put it."""
    name: str
    """What the user calls it, with the folders below the one that they chose."""


def read_upload(call: Call, photo: Upload) -> Image.Image:
    try:
        return read_photo(call.uploaded(photo["path"]))
    except PhotoError as error:
        raise PhotoError(photo["name"], error.cause) from None


@contextmanager
def as_on_users_disk(call: Call, uploads: Sequence[Upload]) -> Iterator[Path]:
    """Yield a folder laid out as the user's was, so that it imports as on the command line."""
    with tempfile.TemporaryDirectory(dir=call.site.transfers) as draft:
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


def forget_transfers(call: Call, photo_ids: Collection[str]) -> None:
    """Delete the uploads of these photos, and every archive, since it may hold them."""
    for file in call.site.transfers.rglob("*"):
        with suppress(PhotoError):
            if file.is_file() and (file.suffix == ".zip" or photo_id(file) in photo_ids):
                file.unlink()
