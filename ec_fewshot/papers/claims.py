"""Whether table 1 bears out that fusion helps, and that the Gram loss helps."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from ec_fewshot.papers.runs import Cell, Results

_COMPARED = {
    "Fusion helps": (("vgg16f", "vgg16"), ("vgg16f-gram", "vgg16-gram")),
    "The Gram loss helps": (("vgg16-gram", "vgg16"), ("vgg16f-gram", "vgg16f")),
}


def claims(results: Results) -> Iterator[str]:
    for claim, pairs in _COMPARED.items():
        settings = sorted({(cell.shots, cell.epochs) for cell in results})
        gains = {setting: _gains(results, pairs, *setting) for setting in settings}
        if not any(gains.values()):
            yield f"{claim}: open, since no pair of models that shows it was run."
        for (shots, epochs), by_seed in gains.items():
            if by_seed:
                yield f"{claim}, at {shots} shots and {epochs} epochs: {verdict(by_seed)}."


def verdict(gains: list[float]) -> str:
    """Take each seed's gain. A claim is settled if Student's 95% interval excludes zero."""
    mean = 100 * np.mean(gains)
    if len(gains) < 2:
        return f"open ({mean:+.1f} points in one seed)"
    if np.ptp(gains) < 1e-9:  # no spread to judge chance by
        return f"open ({mean:+.1f} points in each of {len(gains)} seeds)"
    margin = 100 * stats.sem(gains) * stats.t.ppf(0.975, len(gains) - 1)
    low, high = mean - margin, mean + margin
    word = "held" if low > 0 else "failed" if high < 0 else "open"
    return (
        f"{word} ({mean:+.1f} points, 95% interval {low:+.1f} to {high:+.1f}, {len(gains)} seeds)"
    )


def _gains(
    results: Results, pairs: tuple[tuple[str, str], ...], shots: int, epochs: int
) -> list[float]:
    """Runs of one seed have the same photos, pairs and initial trunk, so they compare directly."""
    by_seed: dict[int, list[float]] = {}
    for pair in pairs:
        with_it, without = (
            {
                run.seed: run.accuracy
                for run in results.get(Cell(model, shots, epochs, False), [])
                if not run.has_diverged
            }
            for model in pair
        )
        for seed in with_it.keys() & without.keys():
            by_seed.setdefault(seed, []).append(with_it[seed] - without[seed])
    return [float(np.mean(gains)) for gains in by_seed.values()]
