"""The queues: what each asks about, and why."""

from collections.abc import Set

import numpy as np

from ec_fewshot import UserError
from ec_fewshot.classifier import Classifier
from ec_fewshot.mislabels import suspicion
from ec_fewshot.progress import Progress
from labeling.auto_accept import to_check
from labeling.desk.batch import Batch, Question, Queue, Request
from labeling.desk.selection import CHOICES, Pool
from labeling.serving import Serving
from labeling.store import Store

_NEW_EMBEDDINGS_A_BATCH = 128
_SEARCH = (512, 100_000)
"""For more like one photo: how many more are embedded, and how many searched at most."""


class Queues:
    def __init__(self, store: Store, serving: Serving) -> None:
        self._store = store
        self._serving = serving
        self._suspects: tuple[Classifier | None, list[Question]] = (None, [])

    def batch(self, request: Request, taken: Set[str], progress: Progress) -> Batch:
        """Return a batch with nothing that is `taken` or skipped."""
        closed = {*taken, *request.skipped}

        def first(questions: list[Question]) -> list[Question]:
            return [each for each in questions if each.item_id not in closed][: request.size]

        if request.queue is Queue.DISPUTED:
            found = first(self._disputed())
            reason = "The answers differ. Which is right?" if found else "Nobody disagrees."
            return Batch(reason, found, "review")
        if request.queue is Queue.SUSPECT:
            found = first(self._suspect(progress))
            reason = "The other labels speak against these." if found else "No label looks wrong."
            return Batch(reason, found, "review")
        if request.queue is Queue.AUDIT:
            # A skip is not heeded: without the hard ones, the sample would flatter the model.
            ids = [id for id in to_check(self._store) if id not in taken][: request.size]
            reason = "A random sample, with the guesses hidden." if ids else "The sample is done."
            return Batch(reason, [Question(id) for id in ids])

        seconds = []
        if request.queue is Queue.HARD:
            seconds = first([Question(id) for id in self._store.opinions.due(request.author)])
        if 2 * len(seconds) < request.size and (batch := self._of_pool(request, taken, progress)):
            return batch
        if seconds:
            return Batch("A second opinion, with the first one hidden.", seconds, "second")
        return Batch("No photos are waiting.", [])

    def _of_pool(self, request: Request, taken: Set[str], progress: Progress) -> Batch | None:
        classifier = self._serving.classifier(progress)
        reach = _SEARCH if request.queue is Queue.LIKE else (_NEW_EMBEDDINGS_A_BATCH,)
        items, vectors = self._serving.candidates(
            classifier.encoder, request.skipped, progress, *reach
        )
        ids = [item.id for item in items]
        free = np.array([id not in taken for id in ids], dtype=bool)
        if not free.any():
            return None
        pool = Pool(classifier, ids, vectors, free)
        if request.queue is Queue.LIKE:
            _, example = self._serving.embedded(classifier.encoder, [request.like or ""])
            if not len(example):
                raise UserError("that photo is gone; choose another")
            return pool.like(example, request.size)
        choose = {Queue.HARD: pool.hard, Queue.CONFIDENT: pool.confident, Queue.NEW: pool.new}
        return choose[request.queue](request.size)

    def _disputed(self) -> list[Question]:
        name_of = self._store.people.name_of
        return [
            Question(
                id,
                choices=tuple(sorted({name for _, name in answers if name})),
                note="; ".join(f"{name_of(who)}: {name or 'not a part'}" for who, name in answers),
            )
            for id, answers in self._store.states.conflicts().items()
        ]

    def _suspect(self, progress: Progress) -> list[Question]:
        classifier = self._serving.classifier(progress)
        if self._suspects[0] is not classifier:
            self._suspects = (classifier, _suspects(classifier))
        checked = self._store.states.checked()
        return [each for each in self._suspects[1] if each.item_id not in checked]


def _suspects(classifier: Classifier) -> list[Question]:
    """Each keeps its label unless a person changes it; the likeliest to be wrong come first."""
    if len(classifier.classes) < 2:
        return []
    gaps, scores = suspicion(classifier.support)
    questions = []
    for row in np.argsort(-gaps)[: (gaps > 0).sum()]:
        example = classifier.support.examples[row]
        ranked = (classifier.classes[number] for number in np.argsort(-scores[row])[:CHOICES])
        choices = tuple(dict.fromkeys([example.label, *ranked]))[:CHOICES]
        questions.append(Question(example.id, example.label, choices=choices))
    return questions
