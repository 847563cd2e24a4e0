"""Writing a file so that a crash leaves either all of it or none."""

import os
import uuid
from pathlib import Path

TRAINED_FILE = "trained.safetensors"
"""A saved model's weights. It is named here, so that a pull can fetch it without torch."""


def write_durably(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # there, the new name lasts only once its folder is synced
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
