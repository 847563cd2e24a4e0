"""A workspace of 100,000 photos beside one of 1,000: opening it, and the wait for each grid."""

import time
from statistics import fmean, median

from benchmarks import large, protocol, timing
from benchmarks.page_client import PageClient, served
from labeling import Workspace
from labeling.cli.terminal import print_table
from labeling.store import Store
from labeling.store.labels import Answer
from tests.samples import wait_for

SIZES = {"1,000 photos": (1000, 100, 20), "100,000 photos": (100_000, 10_000, 200)}
"""Photos, labels and classes."""
_OPEN = """
import sys, labeling
workspace = labeling.Workspace(sys.argv[1])
workspace.status(), workspace.prepare(), workspace.next_batch()
"""
_LOOKING_SECONDS = 0.5
_GRIDS = {"1,000 photos": 8, "100,000 photos": 24}
"""The small one is refitted at every grid; the large one takes this many to be, once."""


def in_python(workspace: Workspace, truth: dict[str, str], grids: int) -> list[float]:
    waits, batch = [], workspace.next_batch()
    for _ in range(grids):
        answers = [Answer(each.item_id, truth[each.item_id]) for each in batch.questions]
        started = time.perf_counter()
        workspace.label(answers)
        batch = workspace.next_batch()
        waits.append(time.perf_counter() - started)
    return waits


def in_page(page: PageClient, truth: dict[str, str], grids: int) -> list[float]:
    """Save, and then ask. The page itself asks ahead, so a person waits less."""
    waits, grid = [], page.next_grid([])
    for _ in range(grids):
        time.sleep(_LOOKING_SECONDS)
        started = time.perf_counter()
        page.save(grid, truth)
        grid = page.next_grid([])
        waits.append(time.perf_counter() - started)
    return waits


def measure(workspace: Workspace, truth: dict[str, str], grids: int) -> list[str]:
    def back_to_the_start() -> None:
        for action in Store(workspace.folder).actions.recent(limit=grids):
            workspace.undo(action.id)

    with served(workspace.folder) as server:
        page = PageClient(server.link)
        page.next_grid([])
        time.sleep(5)  # for the networks to load
        waits = [in_page(page, truth, grids)]
        back_to_the_start()
        workspace.models.start_training(minutes=10)
        wait_for(lambda: workspace.models.training().message == "Training")
        waits.append(in_page(page, truth, grids))
        workspace.models.cancel_training()
        back_to_the_start()
        wait_for(lambda: workspace.models.training().phase != "running")
    waits.append(in_python(workspace, truth, grids))
    return [" / ".join(f"{1000 * f(each):.0f}" for f in (median, fmean, max)) for each in waits]


def main() -> None:
    arguments = protocol.parser(__doc__).parse_args()
    photo_sets, results = protocol.photo_sets(arguments), arguments.results
    built = {name: large.build(photo_sets, results, *size) for name, size in SIZES.items()}

    folders = {"Empty": protocol.fresh_workspace(results).folder}
    folders["100,000 photos"] = built["100,000 photos"][0].folder
    rounds = [[timing.python("-c", _OPEN, each) for each in folders.values()] for _ in range(3)]
    rows = [
        [name, f"{median(c.seconds for c in costs):.1f}", f"{max(c.gigabytes for c in costs):.1f}"]
        for name, *costs in zip(folders, *rounds, strict=True)
    ]
    print_table(["Workspace", "Seconds to the first grid", "GB"], rows)

    rows = [[name, *measure(*each, _GRIDS[name])] for name, each in built.items()]
    print("Saving a grid and getting the next, in milliseconds: median / mean / longest")
    print_table(["Workspace", "Page", "While retraining", "Python"], rows)


if __name__ == "__main__":
    main()
