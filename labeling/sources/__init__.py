"""Whatever holds photos and their labels: folders, archives, tables, exports and Hub datasets."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ec_fewshot import UserError
from ec_fewshot.folders import FoundPhoto, Tree, existing, list_files, photos_in, readable
from ec_fewshot.manifest import MANIFEST_FILE, Manifest, is_guess_list
from ec_fewshot.progress import Progress, silent
from labeling.sources import archives, label_studio, tables
from labeling.sources.listing import Entry, Finder, NoListError

Source = str | Path | Tree
"""A tree is an upload."""

_HUB_ID = re.compile(r"(?:hf://datasets/)?([\w][\w.-]*/[\w][\w.-]*)")
_LISTS = dict.fromkeys(tables.SUFFIXES, tables.read_table) | {".json": label_studio.read_tasks}
_UNREAD = {
    **dict.fromkeys(
        (".cr2", ".cr3", ".nef", ".arw", ".dng", ".orf", ".raf", ".rw2", ".psd", ".jxl", ".svg"),
        "this format is not read; save it as JPEG or PNG",
    ),
    **dict.fromkeys(
        (".7z", ".rar", ".tar", ".gz", ".tgz"), "only zip archives are read; unpack it"
    ),
    **dict.fromkeys(archives.SUFFIXES, "an archive among other files; add it by itself"),
}


@dataclass
class Found:
    photos: list[FoundPhoto] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Name -> cause."""


@contextmanager
def opened(sources: Sequence[Source], progress: Progress = silent) -> Iterator[Found]:
    """Yield the sources' photos. Those that had to be unpacked last until the block ends."""
    with tempfile.TemporaryDirectory(prefix="ec-fewshot-") as scratch:
        reader = _Reader(Path(scratch), progress)
        for source in sources:
            reader.read(source)
        if not reader.found.photos:
            name, cause = next(iter(reader.found.skipped.items()), ("", ""))
            raise UserError(
                f"{name}: {cause}"
                if name
                else "found no photos there; give picture files, or folders or zip files of them"
            )
        yield reader.found


class _Reader:
    def __init__(self, scratch: Path, progress: Progress) -> None:
        self.found = Found()
        self._scratch = scratch
        self._progress = progress

    def read(self, source: Source) -> None:
        if isinstance(source, dict):
            return self._upload(source)
        if repo := _hub_id(source):
            return self._hub_dataset(repo)
        path = existing(source)
        name, suffix = str(path), path.suffix.lower()
        if path.is_dir():
            self._tree(list_files(path), name)
        elif suffix in archives.SUFFIXES:
            self._archive(path, name)
        elif suffix in _LISTS:
            beside = path.with_name(MANIFEST_FILE)
            manifest = Manifest.read(beside) if beside.exists() else Manifest()
            finder = Finder.on_disk(path.parent, manifest)
            self._listed(_LISTS[suffix](path, name), finder, name)
        elif suffix == ".parquet":
            self._shard(path, name)
        elif suffix in _UNREAD:
            self.found.skipped[readable(name)] = _UNREAD[suffix]
        else:
            self.found.photos.append(FoundPhoto(path))

    def _upload(self, tree: Tree) -> None:
        """Archives that were dropped side by side are each a source."""
        for path in [
            p for p in tree if len(p.parts) == 1 and p.suffix.lower() in archives.SUFFIXES
        ]:
            self._archive(tree[path], path.name)
            tree = {each: file for each, file in tree.items() if each != path}
        self._tree(tree, "")

    def _tree(self, tree: Tree, name: str, label: str | None = None) -> None:
        def shown(path: PurePosixPath) -> str:
            return readable(str(Path(name, path)))

        unread = {
            path: _UNREAD[path.suffix.lower()] for path in tree if path.suffix.lower() in _UNREAD
        }
        photos = {
            path: replace(photo, label=photo.label or label, shown_as=shown(path))
            for path, photo in photos_in({p: f for p, f in tree.items() if p not in unread}).items()
        }
        listed: set[Path] = set()
        for path in sorted(tree):
            suffix = path.suffix.lower()
            if suffix == ".parquet":
                self._shard(tree[path], shown(path))
            elif (
                suffix in archives.SUFFIXES
                and not photos
                and self._scratch not in tree[path].parents
            ):
                self._archive(tree[path], shown(path))
            elif path in unread:
                self.found.skipped[shown(path)] = unread[path]
            elif suffix in _LISTS and path.name != MANIFEST_FILE and not is_guess_list(path.name):
                try:
                    entries = _LISTS[suffix](tree[path], shown(path))
                except NoListError:
                    continue
                if not all(entry.is_guess for entry in entries):  # else it only reports on them
                    listed |= self._listed(entries, Finder.among(photos, path.parent), shown(path))
        # Where a list says what the photos are, a folder such as `images` is no class.
        filed = {path.parent for path, photo in photos.items() if photo.file in listed}
        self.found.photos += [
            replace(photo, label=None) if path.parent in filed else photo
            for path, photo in photos.items()
            if photo.file not in listed
        ]

    def _listed(self, entries: list[Entry], finder: Finder, name: str) -> set[Path]:
        """Take the photos that a list names, and return their files."""
        files = set()
        for entry in entries:
            try:
                photo = finder.find(entry.file)
            except UserError as error:
                self.found.skipped[f"{readable(name)}, {entry.place}"] = str(error)
            else:
                self.found.photos.append(
                    replace(photo, label=None if entry.is_guess else entry.label)
                )
                files.add(photo.file)
        return files

    def _archive(self, file: Path, name: str) -> None:
        tree, skipped = archives.unpack(file, name, self._new_folder(), self._progress)
        self.found.skipped |= skipped
        self._tree(*archives.without_wrapper(tree, name), archives.class_in_name(name))

    def _shard(self, file: Path, name: str) -> None:
        from labeling.sources import hub_datasets  # `datasets` is slow to import

        self.found.photos += hub_datasets.read_shard(file, name, self._new_folder(), self._progress)

    def _hub_dataset(self, repo: str) -> None:
        from labeling.sources import hub_datasets

        fetched = hub_datasets.fetch(repo, self._new_folder(), self._progress)
        if isinstance(fetched, Path):
            self._tree(list_files(fetched), repo)
        else:
            self.found.photos += fetched

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))


def _hub_id(source: str | Path) -> str | None:
    """A mistyped path below a folder that is here is not sent to the Hub."""
    found = _HUB_ID.fullmatch(source) if isinstance(source, str) else None
    return found[1] if found and not Path(source).parent.exists() else None
