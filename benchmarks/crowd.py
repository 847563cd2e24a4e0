"""Twenty annotators at once in the large workspace, beside one alone."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from benchmarks import large, protocol, timing
from benchmarks.page_client import PageClient, ids_in, served
from benchmarks.scale import SIZES
from labeling.cli.terminal import print_table

_LOOKING_SECONDS = (5, 15)


@dataclass
class Shift:
    """What one annotator was handed and saved, and how long each call took."""

    handed: list[str] = field(default_factory=list)
    saved: list[str] = field(default_factory=list)
    saves: list[float] = field(default_factory=list)
    grids: list[float] = field(default_factory=list)


def work(link: str, truth: dict[str, str], seconds: float, seed: int) -> Shift:
    """Make the page's calls in the page's order. Any error ends the benchmark."""
    page, shift, dice = PageClient(link), Shift(), random.Random(seed)
    end, grid = time.monotonic() + seconds, page.next_grid([])
    with ThreadPoolExecutor() as unawaited:
        calls = []
        while time.monotonic() < end:
            started = time.perf_counter()
            upcoming = page.next_grid(ids_in(grid))
            shift.grids.append(time.perf_counter() - started)
            if not upcoming["tiles"]:
                raise RuntimeError(upcoming["reason"])
            calls.append(unawaited.submit(page.call, "anticipate", item_ids=ids_in(grid)))
            time.sleep(dice.uniform(*_LOOKING_SECONDS))
            page.hold(ids_in(grid))
            shift.saves.append(timing.seconds(lambda: page.save(grid, truth)))  # noqa: B023
            page.call("overview"), page.call("audit_state")
            shift.saved += ids_in(grid)
            shift.handed += ids_in(grid) if grid["kind"] == "desk" else []  # not second opinions
            grid = upcoming
        for call in calls:
            call.result()
    return shift


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    arguments, rows = parser.parse_args(), []
    size = SIZES["100,000 photos"]
    workspace, truth = large.build(protocol.photo_sets(arguments), arguments.results, *size)
    with served(workspace.folder) as server:
        for people, seconds in ((1, 12 * arguments.minutes), (20, 60 * arguments.minutes)):
            keys = [workspace.people.invite(f"{people}-{n}", ["label"]) for n in range(people)]
            with ThreadPoolExecutor(people) as pool:
                futures = [
                    pool.submit(work, f"{server.address}?invite={key}", truth, seconds, seed)
                    for seed, key in enumerate(keys)
                ]
            shifts = [future.result() for future in futures]
            stored = {(id, name) for name in set(truth.values()) for id in workspace.items_of(name)}
            saved = [id for shift in shifts for id in shift.saved]
            handed = Counter(id for shift in shifts for id in shift.handed)
            waits = ([t for s in shifts for t in s.saves], [t for s in shifts for t in s.grids])
            rows.append(
                [
                    people,
                    len(saved),
                    sum((id, truth[id]) not in stored for id in saved),
                    handed.total() - len(handed),
                    *(
                        f"{1000 * each:.0f}"
                        for own in waits
                        for each in np.quantile(own, [0.5, 0.95])
                    ),
                ]
            )
    headings = ["Annotators", "Labels", "Lost", "Handed out twice", "Save, ms", "95th percentile"]
    print_table([*headings, "Next grid, ms", "95th percentile"], rows)


if __name__ == "__main__":
    main()
