"""What the folders that we write cannot say for themselves."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ec_fewshot.errors import UserError
from ec_fewshot.photos import content_id

MANIFEST_FILE = "ec-fewshot-export.json"
_GUESSES = "ec-fewshot-guesses-"
_GUESSES_HEAD = "# A model, and no person, put the photos with these hashes in this folder.\n"


def is_id(text: object) -> bool:
    """An id becomes a file name in a workspace, so one from outside is checked."""
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{64}", text))


@dataclass(frozen=True)
class Manifest:
    classes: dict[str, str] = field(default_factory=dict)
    """Folder name -> class name, since not every name is a legal folder name."""
    originals: dict[str, str] = field(default_factory=dict)
    """Hash of a copy stripped of metadata -> hash of its original."""

    @classmethod
    def read(cls, file: Path) -> "Manifest":
        try:
            manifest = cls(**json.loads(file.read_bytes()))
            has_names = all(isinstance(name, str) for name in manifest.classes.values())
            if not (has_names and all(map(is_id, manifest.originals.values()))):
                raise ValueError("not a name, or not a hash")
            return manifest
        except (ValueError, TypeError, AttributeError):
            raise UserError(f"{MANIFEST_FILE} is damaged; export again, or delete it") from None

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


def write_guesses(folder: Path, hashes: Iterable[str]) -> None:
    """The list lies among its photos under a name of its own, so it moves and merges with them."""
    content = (_GUESSES_HEAD + "\n".join(sorted(hashes))).encode()
    (folder / f"{_GUESSES}{content_id(content)[:8]}.txt").write_bytes(content)


def is_guess_list(name: str) -> bool:
    return name.startswith(_GUESSES)


def read_guesses(file: Path) -> set[str]:
    return set(filter(is_id, file.read_text(encoding="utf-8", errors="replace").split()))
