"""Commands that take photos in, and name them."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ec_fewshot import PhotoError, UserError
from labeling import importing, tables
from labeling.cli.arguments import AsJson, Folder, Model, Sources, open_classifier
from labeling.cli.terminal import ProgressBars, print_result, say
from labeling.exporting import new_folder
from labeling.sorting import Sorter
from labeling.sources import opened
from labeling.workspace import Workspace


def add(
    folder: Folder,
    sources: Sources,
    unlabeled: Annotated[bool, typer.Option("--unlabeled", help="Ignore their labels.")] = False,
    label: Annotated[str | None, typer.Option(help="Put every photo in this class.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import photos, folders, zip files, tables or Hub datasets into a new or old workspace."""
    # Sources first, so that a mistake leaves no empty workspace.
    with importing.gathered(sources, label, unlabeled, ProgressBars()) as found:
        summary = Workspace(folder, create=True).add_found(found, ProgressBars())
    _say_skipped(summary.skipped)
    print_result(asdict(summary) if as_json else str(summary))
    if not summary.added + summary.already_there:
        raise typer.Exit(1)


def predict(
    model: Model,
    sources: Sources,
    sort_into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy them into a new folder, by class.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Classify photos, and print CSV: file,label,confidence,status."""
    with ExitStack() as stack:
        found = stack.enter_context(opened(sources, ProgressBars()))
        folder = stack.enter_context(new_folder(sort_into)) if sort_into else None
        classifier = open_classifier(model)
        if not classifier.classes:
            raise UserError(f"{model} has no labeled photos yet; add class folders, or label some")
        _say_skipped(found.skipped)
        photos = {photo.file: photo for photo in found.photos}
        sorter = Sorter(folder, classifier.classes) if folder else None

        def skip(error: PhotoError) -> None:
            _say_skipped({photos[Path(error.name)].name: error.cause})

        def rows() -> Iterator[tuple[object, ...]]:
            for file, prediction in classifier.predict_each(list(photos), ProgressBars(), skip):
                photo = photos[Path(str(file))]
                if sorter:
                    sorter.file(photo, prediction)
                yield tables.prediction_row(photo.name, prediction)

        if as_json:
            table = [dict(zip(tables.PREDICTION_COLUMNS, row, strict=True)) for row in rows()]
            print_result(table)
            printed = len(table)
        else:
            printed = tables.write_csv(sys.stdout, tables.PREDICTION_COLUMNS, rows())
        if not printed:
            raise typer.Exit(1)
        if sorter:
            sorter.finish()


def _say_skipped(causes: dict[str, str]) -> None:
    for name, cause in causes.items():
        say(f"Skipped {name}: {cause}")
