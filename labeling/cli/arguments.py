"""Arguments that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labeling.cli.terminal import ProgressBars
from labeling.store.database import is_workspace
from labeling.workspace import Workspace

if TYPE_CHECKING:
    from ec_fewshot import Classifier

Folder = Annotated[Path, typer.Argument(metavar="WORKSPACE", help="The workspace's folder.")]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A workspace, saved model or Hub id.")]
Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Photos, folders, zip files or tables.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_classifier(model: str) -> "Classifier":
    if is_workspace(Path(model)):
        return Workspace(model).classifier(ProgressBars())
    from ec_fewshot import Classifier

    return Classifier.from_pretrained(model)
