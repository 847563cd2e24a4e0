"""Commands that talk to the Hugging Face Hub."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ec_fewshot import UserError
from labeling.cli.arguments import AsJson, Folder
from labeling.cli.terminal import ProgressBars, print_result, say
from labeling.store.database import new_id
from labeling.workspace import Workspace

RepoName = Annotated[str, typer.Argument(metavar="REPO", help="As in user/my-parts.")]
Public = Annotated[bool, typer.Option("--public", help="Make it public, if it is new.")]


def push(
    folder: Folder,
    repo: RepoName,
    public: Public = False,
    license: Annotated[str | None, typer.Option(help="The Hub's id, as in cc-by-4.0.")] = None,
    model: Annotated[bool, typer.Option(help="Push the model too.")] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    squash: Annotated[bool, typer.Option("--squash", help="Then drop all older commits.")] = False,
    as_json: AsJson = False,
) -> None:
    """Publish the dataset and the model, after taking in what others have pushed."""
    link = Workspace(folder).hub(repo)
    if dry_run:
        preview = link.preview(public)
        print_result(asdict(preview) if as_json else str(preview))
        return
    pushed = link.push(public, license, model, ProgressBars())
    if squash:
        link.squash(ProgressBars())
    elif pushed.erased_in_history:
        say("Older commits still hold an erased photo. To drop them, push again with --squash.")
    print_result(asdict(pushed) if as_json else str(pushed))


def pull(repo: RepoName, folder: Folder, as_json: AsJson = False) -> None:
    """Restore a workspace from the Hub, or merge the Hub's into one."""
    from labeling.hub.link import require_ours
    from labeling.hub.repo import Repo, persistently

    persistently(lambda: require_ours(Repo(repo, "dataset")))  # or a typo would leave an empty one
    received = Workspace(folder, create=True).hub(repo).pull(ProgressBars())
    print_result(asdict(received) if as_json else f"Received {received}.")


def space(
    names: Annotated[list[str], typer.Argument(metavar="[WORKSPACE] REPO")],
    public: Public = False,
    annotator: Annotated[list[str] | None, typer.Option(help="A user who may label.")] = None,
    reviewer: Annotated[list[str] | None, typer.Option(help="One who may also review.")] = None,
    show_photos: Annotated[bool, typer.Option(help="Let visitors see example photos.")] = False,
    accept_offers: Annotated[bool, typer.Option(help="Let visitors offer photos.")] = False,
    hardware: Annotated[str | None, typer.Option(help="As in zero-a10g or t4-small.")] = None,
    to_folder: Annotated[Path | None, typer.Option(help="Only write the Space's files.")] = None,
) -> None:
    """Deploy the app as a Space. With no workspace, it is the demo."""
    from labeling.hub import space as spaces
    from labeling.hub.repo import Repo, persistently

    if len(names) > 2:
        raise UserError("give a workspace and a repo, or only a repo for the demo")
    spaces.require_hardware(hardware)
    repo, workspace = Repo(names[-1], "space"), Workspace(names[0]) if names[1:] else None
    dataset = (workspace.last_repo or repo.id) if workspace else None
    settings = spaces.SpaceSettings(dataset, show_photos, accept_offers)
    if to_folder:
        spaces.write_space(settings, to_folder)
        print_result(f"Wrote {to_folder}. It serves {dataset or 'the demo'}.")
        return
    team = spaces.Team()
    if workspace and dataset:
        persistently(repo.own_head)
        say(str(workspace.hub(dataset).push(progress=ProgressBars())))
        salt = workspace.settings.set_once("space_salt", new_id())
        team = spaces.Team("", annotator or [], reviewer or [], salt)
    spaces.deploy_space(repo, settings, team, public, hardware)
    print_result(repo.url)


def train_on_hub(workspace: Workspace, flavor: str, minutes: float | None) -> str:
    """Push, and start a Job there. Returns its address."""
    from labeling.hub import job

    job.require_flavor(flavor)
    if not (repo := workspace.last_repo):
        raise UserError("a Job trains on a repo; run `ec-fewshot push` once first")
    workspace.hub(repo).push(progress=ProgressBars())
    address = job.start_job(repo, flavor, minutes)
    say(f"Started a paid Job. When it has ended, run: ec-fewshot pull {repo} {workspace.folder}")
    return address
