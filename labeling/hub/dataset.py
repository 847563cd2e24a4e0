"""Bringing a dataset repo's photos and log into a workspace, and the workspace's into the repo."""

from pathlib import Path

import pyarrow.parquet as pq

from ec_fewshot import UserError
from ec_fewshot.progress import Progress
from labeling.exporting.cards import dataset_card
from labeling.exporting.shards import features, write_shard
from labeling.hub.plan import Plan
from labeling.hub.remote import Remote
from labeling.hub.repo import CARD, Head, Repo
from labeling.store import Store
from labeling.store.exchange import Log, difference, photos_in


def take(store: Store, repo: Repo, head: Head, remote: Remote, progress: Progress) -> Log:
    """Merge the repo into the workspace, photos first, and return the rows that were new."""
    ours = store.exchange.snapshot(store.id).log
    news, erased = difference(remote.log, ours), {id for (id,) in ours["erasures"]}
    missing = {
        id
        for id in photos_in(remote.log)
        if id not in erased and not store.catalog.has_original(id)
    }
    total = len(missing)
    for path, rows in remote.shards.items():
        if not missing.isdisjoint(row.id for row in rows):
            progress("Fetching photos", total - len(missing), total)
            with (
                repo.fetched(path, head.sha) as file,
                repo.undamaged(),
                pq.ParquetFile(file) as shard,
            ):
                for batch in shard.iter_batches(8, columns=["id", "image"]):
                    for record in batch.to_pylist():
                        if record["id"] in missing:
                            store.catalog.keep_original(record["id"], record["image"]["bytes"])
                            missing.remove(record["id"])
    if missing:
        raise UserError(
            f"{repo} lacks {len(missing)} of its photos; push again from a workspace that has them"
        )
    if total:
        progress("Fetching photos", total, total)
    if any(news.values()):
        store.exchange.merge(news, store.id)
        store.sweep()
    return news


def give(
    store: Store,
    repo: Repo,
    head: Head,
    plan: Plan,
    license: str | None,
    drafts: Path,
    progress: Progress,
) -> str:
    """Carry out the plan in one commit, and return the repo's revision."""
    existing, rows = repo.card(head), plan.rows()
    card = dataset_card(existing, rows, plan.class_names, license)
    if not plan.segment and card.decode() == existing:
        return head.sha
    files: dict[str, Path | bytes] = {CARD: card}
    for done, (path, shard) in enumerate(plan.written.items()):
        progress("Packing photos", done, len(plan.written) + 1)
        files[path] = drafts / path
        if not (drafts / path).exists():  # else an attempt before this one packed it
            write_shard(drafts / "packing", store.catalog, shard, features())
            (drafts / path).parent.mkdir(exist_ok=True)
            (drafts / "packing").rename(drafts / path)
    progress("Packing photos", 1, 1)
    log = list(plan.kept_segments)
    if plan.segment:
        path, files[path] = plan.segment.encode()
        log.append(path)
    marker = {"classes": plan.class_names, "shards": sorted(plan.shards), "log": log}
    before = {*head.marker["shards"], *head.marker["log"]} if head.marker else set()
    progress("Uploading the dataset", 0, 1)
    message = f"{len(rows['default'])} labels in {len(plan.class_names)} classes"
    sha = repo.commit(head, message, files, marker, before.difference(plan.shards, log))
    progress("Uploading the dataset", 1, 1)
    return sha
