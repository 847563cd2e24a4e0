"""Which photos to ask a person about next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ec_fewshot.classifier import Classifier
from ec_fewshot.index import Index
from ec_fewshot.progress import Progress
from labeling.serving import Serving
from labeling.store import Store

_NEW_EMBEDDINGS_A_BATCH = 128
_MAX_LOOK_ALIKE_CLASSES = 4
_CHOICES = 5
_NEIGHBORHOOD = 32


@dataclass(frozen=True)
class Question:
    item_id: str
    guess: str | None = None
    """None where the model has no guess worth confirming."""
    confidence: float = 0.0
    choices: tuple[str, ...] = ()
    """The likeliest classes, the guess first."""


@dataclass(frozen=True)
class Batch:
    reason: str
    questions: list[Question]


def next_batch(
    store: Store, serving: Serving, size: int, skipped: Sequence[str], progress: Progress
) -> Batch:
    """Conflicts come first, then the look-alikes that the model is least sure of."""
    passed_over = set(skipped)
    conflicts = [
        Question(id, choices=tuple(names))
        for id, names in store.labels.conflicts().items()
        if id not in passed_over
    ]
    if conflicts:
        return Batch(
            "These were added under two different labels. Which is right?", conflicts[:size]
        )
    classifier = serving.classifier(progress)
    items, vectors = serving.candidates(
        classifier.encoder, skipped, progress, _NEW_EMBEDDINGS_A_BATCH
    )
    ids = [item.id for item in items]
    if not ids:
        return Batch("Nothing is left to label.", [])
    if len(classifier.classes) < 2:
        rows = _cluster(classifier, vectors, size)
        return Batch("These look alike. What are they?", [Question(ids[row]) for row in rows])
    return _look_alikes(classifier, ids, vectors, size)


def _cluster(classifier: Classifier, vectors: np.ndarray, size: int) -> list[int]:
    """With nothing to guess between, return the tightest bunch of photos unlike any example."""
    units = classifier.encoder.weighted(vectors)
    similarities, rows = Index(units).search(units, size)
    promise = similarities[:, :5].mean(axis=1)
    if classifier.classes:
        promise -= classifier.support.nearest(vectors, 1)[0][:, 0]
    return rows[promise.argmax()].tolist()


def _look_alikes(classifier: Classifier, ids: list[str], vectors: np.ndarray, size: int) -> Batch:
    verdicts, classes = classifier.judge(vectors), classifier.classes
    ranks = np.argsort(-verdicts.probabilities, axis=1)[:, :_CHOICES]
    likeliest = np.take_along_axis(verdicts.probabilities, ranks, axis=1)
    doubt = 1 - (likeliest[:, 0] - likeliest[:, 1])

    family = _most_confused(ranks, doubt, len(classes), 3 * size)
    near = np.flatnonzero(np.isin(ranks[:, 0], family))
    picked = near[_cover(classifier.head.project(vectors[near]), doubt[near], size)]
    questions = [
        Question(
            ids[row],
            None if verdicts.statuses[row] == "unknown" else classes[ranks[row, 0]],
            float(likeliest[row, 0]),
            tuple(classes[number] for number in ranks[row]),
        )
        for row in sorted(picked, key=lambda row: (family.index(ranks[row, 0]), doubt[row]))
    ]
    if (verdicts.statuses[picked] == "sure").all():
        return Batch("The model is sure of these. Is it right?", questions)
    return Batch(f"{classes[family[0]]} or {classes[family[1]]}?", questions)


def _most_confused(ranks: np.ndarray, doubt: np.ndarray, classes: int, wanted: int) -> list[int]:
    """Start from the pair with the most doubt between them, and add their closest rivals."""
    confusion = np.zeros((classes, classes))
    np.add.at(confusion, (ranks[:, 0], ranks[:, 1]), doubt + 1e-6)
    confusion += confusion.T
    family = [int(number) for number in np.unravel_index(confusion.argmax(), confusion.shape)]
    guessed = np.bincount(ranks[:, 0], minlength=classes)
    while len(family) < classes and guessed[family].sum() < wanted:
        if len(family) >= _MAX_LOOK_ALIKE_CLASSES and 3 * guessed[family].sum() >= wanted:
            break  # enough to fill the grid
        rivalry = confusion[family].sum(axis=0)
        rivalry[family] = -1
        family.append(int(rivalry.argmax()))
    return family


def _cover(units: np.ndarray, doubt: np.ndarray, size: int) -> list[int]:
    """Pick doubtful photos that each stand for other doubtful ones, so neither twins nor outliers.

    Greedy coverage after Uncertainty Herding (Bae et al., arXiv 2412.20644), over FAISS neighbors.
    """
    similarities, neighbors = Index(units).search(units, _NEIGHBORHOOD)
    reach = similarities.clip(min=0) ** 2
    covered = np.zeros(len(units))
    picked: list[int] = []
    for _ in range(min(size, len(units))):
        gains = doubt * ((reach - covered[neighbors]).clip(min=0) * doubt[neighbors]).sum(axis=1)
        gains[picked] = -1
        picked.append(best := int(gains.argmax()))
        covered[neighbors[best]] = np.maximum(covered[neighbors[best]], reach[best])
    return picked
