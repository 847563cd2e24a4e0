"""Choosing among the unlabeled photos, by their embeddings."""

from collections import Counter
from functools import cached_property

import numpy as np

from ec_fewshot.classifier import Classifier, Verdicts
from ec_fewshot.index import Index
from labeling.desk.batch import Batch, Question

CHOICES = 9
_NEIGHBORHOOD = 32
_MOST_EXAMPLES = 4000
_LEAST_GRID = 8
_TILES_A_GUESS = 4
_BASE_DOUBT = 0.1
_OWN_STAKE = ((3, 7), (0.1, 1.0))
"""Labels a class -> what a pick's own label is worth beside each of those that it stands for.

Typical photos teach the most at first, and odd ones once those are known.
"""
_MOSTLY_NEW = 0.25
"""While this share of the pool is unknown, naming new classes comes before telling them apart."""


class Pool:
    """Unlabeled photos as one classifier sees them. Only the `free` ones may be asked about."""

    def __init__(
        self, classifier: Classifier, ids: list[str], vectors: np.ndarray, free: np.ndarray
    ) -> None:
        self._classifier = classifier
        self._ids = [id for id, is_free in zip(ids, free, strict=True) if is_free]
        self._vectors = vectors[free]
        self._being_asked = vectors[~free]

    def hard(self, size: int) -> Batch:
        """The look-alikes whose labels would teach the most."""
        if len(self._classifier.classes) < 2 or self._is_unknown.mean() > _MOSTLY_NEW:
            return self.new(size)
        most_guesses = _most_guesses(size)
        rows = self._herd(grid_size(size, len(self._classifier.support)), most_guesses)
        questions = self._questions(rows)
        if (self._verdicts.statuses[rows] == "sure").all():
            return Batch("The model is sure of these. Is it right?", questions)
        first = questions[0].choices[0]  # the class in most doubt leads the grid
        rivals = Counter(each.choices[1] for each in questions if each.choices[0] == first)
        return Batch(f"{first} or {rivals.most_common(1)[0][0]}?", questions)

    def confident(self, size: int) -> Batch:
        """The surest guesses, of few classes, so that an odd one stands out."""
        if len(self._classifier.classes) < 2:
            return self.new(size)
        order = np.argsort(self._doubt + self._is_unknown, kind="stable")[: 3 * size]
        guesses = self._ranks[order, 0]
        commonest = [n for n, _ in Counter(guesses).most_common(_most_guesses(size))]
        rows = [row for number in commonest for row in order[guesses == number]][:size]
        if 2 * len(order) <= size:  # the last few fit, with examples for each
            rows = list(order)
        return Batch("The model's surest guesses. Is any wrong?", self._questions(rows))

    def new(self, size: int) -> Batch:
        """The tightest bunch of photos that is unlike every example."""
        units = self._classifier.encoder.weighted(self._vectors)
        known = np.zeros(len(units))
        if self._classifier.classes:
            known = self._classifier.support.nearest(self._vectors, 1)[0][:, 0]
        similarities, neighbors = Index(units).search(units, size)
        promise = similarities[:, :5].mean(axis=1) - known
        if len(self._classifier.classes) > 1:
            promise += self._is_unknown
        bunch, closeness = neighbors[promise.argmax()], similarities[promise.argmax()]
        # It ends where the likeness has dropped twice as far as among its closest few.
        edge = 2 * closeness[:3].min() - 1
        rows = bunch[closeness >= np.maximum(edge, known[bunch]).clip(max=closeness[0])]
        questions = [Question(q.item_id, choices=q.choices) for q in self._questions(list(rows))]
        return Batch("These look alike, and like nothing labeled. What are they?", questions)

    def like(self, vector: np.ndarray, size: int) -> Batch:
        """The photos nearest to one (1, width) embedding."""
        classifier = self._classifier
        project = classifier.head.project if classifier.classes[1:] else classifier.encoder.weighted
        _, [rows] = Index(project(self._vectors)).search(project(vector), size)
        return Batch(
            f"The most like that one, of {len(self._ids):,} searched.", self._questions(list(rows))
        )

    def _herd(self, size: int, most_guesses: int) -> list[int]:
        """Pick photos that each stand for many doubtful ones that no example is near yet.

        Greedy coverage after Uncertainty Herding (Bae et al., arXiv 2412.20644). A pick covers its
        twins, and an outlier covers nobody, so a batch is made of neither.
        """
        head, guesses = self._classifier.head, self._ranks[:, 0]
        units = head.project(self._vectors)
        examples = self._classifier.support.vectors[-_MOST_EXAMPLES:, 0]
        answered = head.project(np.concatenate([examples, self._being_asked]))
        covered = Index(answered).search(units, 1)[0][:, 0].clip(min=0) ** 2
        similarities, neighbors = Index(units).search(units, _NEIGHBORHOOD)
        reach = similarities.clip(min=0) ** 2
        # A photo that fits no class well is doubtful too, but is more often a bad photo.
        worth = (self._doubt + _BASE_DOUBT) * self._verdicts.top_scores.clip(min=0.05)
        own = np.interp(len(examples) / len(self._classifier.classes), *_OWN_STAKE)
        stakes = worth[neighbors] * np.where(neighbors == np.arange(len(units))[:, None], own, 1)

        picked: list[int] = []
        allowed = np.ones(len(units), dtype=bool)
        while len(picked) < size and allowed.any():
            gains = ((reach - covered[neighbors]).clip(min=0) * stakes).sum(axis=1)
            picked.append(best := int(np.where(allowed, gains, -1).argmax()))
            covered[neighbors[best]] = np.maximum(covered[neighbors[best]], reach[best])
            allowed[best] = False
            if len(set(guesses[picked])) >= most_guesses:
                allowed &= np.isin(guesses, guesses[picked])
        return picked

    def _questions(self, rows: list[int]) -> list[Question]:
        classes = self._classifier.classes
        if len(classes) < 2:
            return [Question(self._ids[row], choices=tuple(classes)) for row in rows]
        confidence, guesses = self._verdicts.probabilities.max(axis=1), self._ranks[:, 0]
        trouble = np.bincount(guesses[rows], self._doubt[rows])
        rows = sorted(rows, key=lambda row: (-trouble[guesses[row]], -confidence[row]))
        return [
            Question(
                self._ids[row],
                None if self._is_unknown[row] else classes[guesses[row]],
                float(confidence[row]),
                tuple(classes[number] for number in self._ranks[row]),
            )
            for row in rows
        ]

    @cached_property
    def _verdicts(self) -> Verdicts:
        return self._classifier.judge(self._vectors)

    @cached_property
    def _is_unknown(self) -> np.ndarray:
        return self._verdicts.statuses == "unknown"

    @cached_property
    def _ranks(self) -> np.ndarray:
        return np.argsort(-self._verdicts.probabilities, axis=1)[:, :CHOICES]

    @cached_property
    def _doubt(self) -> np.ndarray:
        likeliest = np.take_along_axis(self._verdicts.probabilities, self._ranks[:, :2], axis=1)
        return 1 - (likeliest[:, 0] - likeliest[:, 1])


def grid_size(most: int, labels: int) -> int:
    """While there are few labels, each changes what is worth asking next, so grids start small."""
    return min(most, max(_LEAST_GRID, labels // 3))


def _most_guesses(size: int) -> int:
    """The page gives each guessed class a cell for its examples, and counts on this."""
    return max(3, size // _TILES_A_GUESS)
