"""Groups: examples from one photo, and near-duplicates. No split may divide a group."""

from collections.abc import Iterator, Set

import numpy as np
import torch

from ec_fewshot.support import SupportSet

NEAR_DUPLICATE = 0.985
"""The generalist's cosine above which two photos of a class count as one."""


class Groups:
    """Finds groups one at a time, so that a few of a large set cost little."""

    def __init__(self, support: SupportSet) -> None:
        self._support = support
        self._vectors = torch.from_numpy(support.vectors[:, 0, support.encoder.parts[0]]).float()
        self._members = [np.flatnonzero(support.labels == n) for n in range(len(support.classes))]
        self._rows_by_photo: dict[str, list[int]] = {}
        for row, example in enumerate(support.examples):
            self._rows_by_photo.setdefault(example.photo_id, []).append(row)

    def of_class(self, label: int, avoiding: Set[str] = frozenset()) -> Iterator[list[int]]:
        """Yield, as rows, the groups of a class that hold none of the ids in `avoiding`.

        They come in order of id: random, since ids are hashes, yet the same on every run.
        A group's first row is of this class.
        """
        examples = self._support.examples
        visited: set[int] = set()
        for row in sorted(self._members[label].tolist(), key=lambda row: examples[row].id):
            if row in visited or examples[row].id in avoiding:
                continue
            group = self._around(row)
            visited.update(group)
            if not any(examples[member].id in avoiding for member in group):
                yield group

    def _around(self, start: int) -> list[int]:
        group, frontier = {start}, {start}
        while frontier:
            frontier = self._linked(sorted(frontier)) - group
            group |= frontier
        return [start, *sorted(group - {start})]

    def _linked(self, rows: list[int]) -> set[int]:
        examples, labels = self._support.examples, self._support.labels
        linked = {other for row in rows for other in self._rows_by_photo[examples[row].photo_id]}
        for label in set(labels[rows]):
            members = self._members[label]
            ours = self._vectors[[row for row in rows if labels[row] == label]]
            close = near_duplicates(self._vectors[members], ours)
            linked.update(members[close].tolist())
        return linked


def near_duplicates(vectors: torch.Tensor, others: torch.Tensor) -> np.ndarray:
    """Return which of the generalist's `vectors` nearly equal one of `others`."""
    found = torch.zeros(len(vectors), dtype=torch.bool)
    for part in others.split(256):
        found |= (vectors @ part.T >= NEAR_DUPLICATE).any(dim=1)
    return found.numpy()
