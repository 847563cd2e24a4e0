"""The command that takes photos in."""

from dataclasses import asdict
from typing import Annotated

import typer

from labeling import importing
from labeling.cli.arguments import AsJson, Folder, Sources
from labeling.cli.terminal import ProgressBars, print_result, say_causes
from labeling.workspace import Workspace


def add(
    folder: Folder,
    sources: Sources,
    unlabeled: Annotated[bool, typer.Option("--unlabeled", help="Ignore their labels.")] = False,
    label: Annotated[str | None, typer.Option(help="Put every photo in this class.")] = None,
    tray: Annotated[bool, typer.Option("--tray", help="Find the parts in each photo.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import photos, folders, zip files, tables or Hub datasets into a new or old workspace."""
    # Sources first, so that a mistake leaves no empty workspace.
    with importing.gathered(sources, label, unlabeled, ProgressBars()) as found:
        summary = Workspace(folder, create=True).add_found(found, ProgressBars(), tray=tray)
    say_causes(summary.skipped)
    print_result(asdict(summary) if as_json else str(summary))
    if not summary.added + summary.already_there:
        raise typer.Exit(1)
