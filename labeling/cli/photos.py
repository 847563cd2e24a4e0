"""Commands that take photos in, and name them."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ec_fewshot import UserError
from ec_fewshot.folders import find_photos
from labeling import importing, tables
from labeling.cli.arguments import AsJson, Folder, Model, Sources, open_classifier
from labeling.cli.terminal import (
    ProgressBars,
    print_result,
    say,
    say_skipped,
)
from labeling.store.database import is_workspace
from labeling.workspace import Workspace

if TYPE_CHECKING:
    pass


def add(
    folder: Folder,
    sources: Sources,
    unlabeled: Annotated[bool, typer.Option("--unlabeled", help="Ignore folder names.")] = False,
    label: Annotated[str | None, typer.Option(help="Put every photo in this class.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import photos into a new or old workspace. Subfolders name their classes."""
    if not is_workspace(folder):
        importing.gather(sources, label, unlabeled)  # a mistake should not leave an empty one
    summary = Workspace(folder, create=True).add(
        *sources, label=label, unlabeled=unlabeled, progress=ProgressBars()
    )
    for file, cause in summary.skipped.items():
        say(f"Skipped {file}: {cause}")
    print_result(asdict(summary) if as_json else str(summary))
    if not summary.added + summary.already_there:
        raise typer.Exit(1)


def predict(model: Model, sources: Sources, as_json: AsJson = False) -> None:
    """Classify photos, and print CSV: file,label,confidence,status."""
    files = [photo.file for photo in find_photos(sources)]
    classifier = open_classifier(model)
    if not classifier.classes:
        raise UserError(f"{model} has no labeled photos yet; add class folders, or label some")
    results = classifier.predict_each(files, ProgressBars(), say_skipped)
    rows = (tables.prediction_row(str(file), prediction) for file, prediction in results)
    if as_json:
        table = [dict(zip(tables.PREDICTION_COLUMNS, row, strict=True)) for row in rows]
        print_result(table)
        printed = len(table)
    else:
        printed = tables.write_csv(sys.stdout, tables.PREDICTION_COLUMNS, rows)
    if not printed:
        raise typer.Exit(1)
