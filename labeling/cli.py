"""The `ec-fewshot` command. Slow libraries are imported by the commands that need them."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ec_fewshot import UserError
from ec_fewshot.folders import find_photos
from ec_fewshot.training.recipe import Recipe
from labeling import importing, tables
from labeling.exporting import Format, new_folder
from labeling.home import home
from labeling.store.database import is_workspace
from labeling.terminal import (
    ProgressBars,
    percent,
    print_metrics,
    print_result,
    print_table,
    say,
    say_skipped,
)
from labeling.workspace import Workspace

if TYPE_CHECKING:
    from ec_fewshot import Classifier

app = typer.Typer(
    help="Sort electronic components from a few photos of each kind.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, typer.Argument(metavar="WORKSPACE", help="The workspace's folder.")]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A workspace, saved model or Hub id.")]
Sources = Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Photos or folders.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def serve(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[WORKSPACE]", help="Made if new. Default: the demo.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 7860 up.")] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let other devices connect.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Open the app."""
    from labeling.demo import open_demo

    workspace = Workspace(folder, True) if folder else open_demo(home() / "demo", ProgressBars())
    from labeling.ui import server

    own_folder = None if folder else home() / "my-parts"
    server.serve(
        workspace, own_folder=own_folder, port=port, lan=lan, open_browser=browser, say=say
    )


@app.command()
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


@app.command()
def predict(model: Model, sources: Sources, as_json: AsJson = False) -> None:
    """Classify photos, and print CSV: file,label,confidence,status."""
    files = [photo.file for photo in find_photos(sources)]
    classifier = _classifier(model)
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


@app.command()
def train(
    folder: Folder,
    minutes: Annotated[
        float | None, typer.Option(help="Train this long. Default: at most 260 steps.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Retrain, and use the result if it is better."""
    if sys.platform != "win32":
        os.nice(19)
    outcome = Workspace(folder).models.train(Recipe(minutes), ProgressBars())
    print_result(asdict(outcome) if as_json else outcome.message)


@app.command()
def versions(
    folder: Folder,
    use: Annotated[int | None, typer.Option(help="Go to this version; 0 is untrained.")] = None,
    auto: Annotated[bool | None, typer.Option(help="Let the app retrain by itself.")] = None,
    as_json: AsJson = False,
) -> None:
    """List model versions, or roll back."""
    workspace = Workspace(folder)
    models = workspace.models
    if use is not None:
        models.use(use, ProgressBars())
    if auto is not None:
        models.trigger.enabled = auto
    in_use, every = workspace.status().model_version, models.versions()
    if as_json:
        history = [asdict(version) for version in every]
        print_result({"in_use": in_use, "auto": models.trigger.enabled, "versions": history})
        return
    print(f"In use: version {in_use}.")
    print(f"Automatic retraining: {'on' if models.trigger.enabled else 'off'}.")
    rows = [
        (
            v.number,
            v.created_at,
            v.report["labels"],
            percent(v.accuracy),
            "kept" if v.has_weights else "pruned",
        )
        for v in every
    ]
    if rows:
        print_table(("Version", "Trained", "Labels", "Right in its check", "Weights"), rows)


@app.command()
def evaluate(
    model: Model,
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="One subfolder a class.")],
    plots: Annotated[Path | None, typer.Option(help="Draw plots into this new folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labeled photos that it has not learned from."""
    from ec_fewshot import evaluation

    classifier = _classifier(model)
    result = evaluation.evaluate(classifier, source, ProgressBars(), say_skipped)
    metrics = result.metrics
    if result.left_out:
        say(f"Left out {result.left_out} photos that the model has learned from.")
    if strangers := result.classes[len(classifier.classes) :]:
        say(f"Counted as wrong, since the model has no such class: {', '.join(strangers)}")
    if as_json:
        print_result(asdict(metrics) | {"left_out": result.left_out})
    else:
        print_metrics(metrics)
    if plots:
        from ec_fewshot.plots import evaluation_plots

        with new_folder(plots) as draft:
            history = Workspace(model).models.plots() if is_workspace(Path(model)) else {}
            for name, svg in (evaluation_plots(result, classifier.support) | history).items():
                (draft / f"{name}.svg").write_text(svg, encoding="utf-8")


@app.command()
def status(folder: Folder, as_json: AsJson = False) -> None:
    """Count the workspace's photos, labels and classes."""
    workspace = Workspace(folder)
    state, training = workspace.status(), workspace.models.training()
    if as_json:
        print_result(
            asdict(state) | {"training": {"phase": training.phase, "message": training.message}}
        )
        return
    print(
        f"{state.photos} photos: {state.labeled} labeled, {state.unlabeled} unlabeled, "
        f"{state.conflicts} in conflict."
    )
    print(f"Model: version {state.model_version}." if state.model_version else "Model: untrained.")
    if training.phase != "idle":
        print(f"Last training ({training.phase}): {training.message}")
    if state.classes:
        print_table(("Class", "Photos"), list(state.classes.items()))


@app.command()
def export(
    folder: Folder,
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    format: Annotated[Format, typer.Option(help="hf is a Hugging Face dataset.")] = Format.FOLDERS,
    as_json: AsJson = False,
) -> None:
    """Write out the photos that people labeled, or the model."""
    count = Workspace(folder).export(destination, format, ProgressBars())
    print_result({"labels": count} if as_json else f"Exported {count} labels to {destination}.")


def _classifier(model: str) -> "Classifier":
    if is_workspace(Path(model)):
        return Workspace(model).classifier(ProgressBars())
    from ec_fewshot import Classifier

    return Classifier.from_pretrained(model)


def main(arguments: Sequence[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
    # Windows would write a redirected Ω in its own code page, or fail.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(arguments, prog_name="ec-fewshot", standalone_mode=False))
    except typer.TyperException as error:
        say(f"Error: {error.format_message()} See `ec-fewshot --help`.")
        sys.exit(2)
    except (UserError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
