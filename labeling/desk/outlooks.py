"""Keeping an outlook at hand, so that a grid's wait grows neither with labels nor with people.

One person in a small workspace gets a classifier of every label. In a large one, or among others,
a grid may come from one that lacks the latest, while `prepare` makes the next.
"""

import math
import threading
import time
from collections.abc import Sequence, Set

from ec_fewshot.progress import Progress
from labeling.desk.outlook import Outlook
from labeling.serving import Edition, Serving
from labeling.store import Store

_NEW_EMBEDDINGS_A_BATCH = 128
_ENOUGH_TO_CHOOSE_FROM = 200
_LARGE = 1000
"""Labels, from which on one more grid of them changes little."""
_MOST_LAG = 0.05
"""Of the labels."""
_SECONDS_BETWEEN_LARGE_FITS = 60


class Outlooks:
    def __init__(self, store: Store, serving: Serving) -> None:
        self._store = store
        self._serving = serving
        self._last: tuple[Edition, Outlook] | None = None
        self._prepared: tuple[Edition, list[str]] | None = None
        self._prepared_at = -math.inf
        self._making = threading.Lock()

    def current(
        self, skipped: Sequence[str], taken: Set[str], is_shared: bool, progress: Progress
    ) -> Outlook:
        last = self._last
        is_recent = last is not None and self._is_recent(last[0], is_shared, _MOST_LAG)
        if last and is_recent and self._has_choice(last[1], skipped, taken):
            return last[1]
        edition = last[0] if last and is_recent else self._serving.edition(progress)
        with self._making:
            if self._last is last:
                return self._make(edition, skipped, progress, _NEW_EMBEDDINGS_A_BATCH)
        return self.current(skipped, taken, is_shared, progress)  # another has just been made

    def prepare(self, edition: Edition, progress: Progress) -> None:
        last, ids = self._last, self._serving.candidate_ids()
        is_made = last and (last[0], last[1].ids) == (edition, ids)
        if not is_made and self._prepared != (edition, ids):  # some may be unreadable
            self._make(edition, (), progress, None)
        self._prepared, self._prepared_at = (edition, ids), time.monotonic()

    def can_wait(self) -> bool:
        """In a large workspace, a fit after every grid would keep all cores busy for nothing."""
        return (
            self._last is not None
            and time.monotonic() - self._prepared_at < _SECONDS_BETWEEN_LARGE_FITS
            and len(self._last[0].classifier.support) >= _LARGE
            and self._is_recent(self._last[0], is_shared=False, most_lag=_MOST_LAG / 2)
        )

    def _make(
        self, edition: Edition, skipped: Sequence[str], progress: Progress, at_most_new: int | None
    ) -> Outlook:
        classifier, ids = edition.classifier, self._serving.candidate_ids(skipped)
        ids, vectors = self._serving.embedded(classifier.encoder, ids, progress, at_most_new)
        outlook = Outlook(classifier, ids, vectors).worked_out()
        self._last = edition, outlook
        return outlook

    def _is_recent(
        self, edition: Edition, is_shared: bool, most_lag: float
    ) -> bool:
        if (basis := self._serving.basis()) == edition.basis:
            return True
        labels, lag = len(edition.classifier.support), basis.revision[0] - edition.basis.revision[0]
        return (
            (is_shared or (labels >= _LARGE and lag <= most_lag * labels))
            and (basis.version, basis.class_ids) == (edition.basis.version, edition.basis.class_ids)
            and self._store.states.class_sizes().keys() == set(edition.classifier.classes)
        )

    def _has_choice(self, outlook: Outlook, skipped: Sequence[str], taken: Set[str]) -> bool:
        """It has, with many photos still free, or with all that there are."""
        free = self._store.states.waiting_among(outlook.ids).difference(skipped, taken)
        return len(free) >= _ENOUGH_TO_CHOOSE_FROM or set(outlook.ids).issuperset(
            self._serving.candidate_ids(skipped)
        )
