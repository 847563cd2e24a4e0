"""The classifier that a workspace serves, kept in step with its labels and its model version."""

import threading
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ec_fewshot.classifier import Classifier
from ec_fewshot.encoder import Encoder
from ec_fewshot.networks.trained import Trained
from ec_fewshot.progress import Progress, silent
from ec_fewshot.support import Example, SupportSet
from ec_fewshot.views import VIEWS
from labeling.cache import delete_caches
from labeling.embeddings import Embeddings
from labeling.store import Store
from labeling.store.catalog import Item
from labeling.store.states import Label
from labeling.store.versions import Version

_CANDIDATES = 2000


class Serving:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._embeddings = Embeddings(store.cache_folder)
        self._lock = threading.Lock()
        self._classifier = Classifier()
        self._built_from: object = None
        self._building: tuple[str, int, int] | None = None
        self._prepared_for: object = None

    def classifier(self, progress: Progress = silent) -> Classifier:
        """Return a classifier of everything saved so far, by this process or another."""
        while not self._lock.acquire(timeout=0.3):
            if report := self._building:  # show a waiting caller what it is waiting for
                progress(*report)

        def relay(stage: str, done: int, total: int) -> None:
            self._building = (stage, done, total)
            progress(stage, done, total)

        try:
            version = self._store.versions.served()
            state = (self._store.actions.revision(), version)
            if state != self._built_from:
                support = self.support(self.encoder(version), self._store.states.labels(), relay)
                self._classifier, self._built_from = Classifier(support), state
            return self._classifier
        finally:
            self._building = None
            self._lock.release()

    def classifier_of(self, labels: Sequence[Label], progress: Progress) -> Classifier:
        """Return a classifier of just these labels, with the version in use."""
        return Classifier(
            self.support(self.encoder(self._store.versions.served()), labels, progress)
        )

    def encoder(self, version: Version | None) -> Encoder:
        if version is None:
            return Encoder()
        trained = self._classifier.encoder.trained
        if trained is None or trained.id != version.id:
            versions = self._store.versions
            trained = Trained(versions.weights(version), versions.trained_on(version))
        return Encoder(trained, version.specialist_weight)

    def support(self, encoder: Encoder, labels: Sequence[Label], progress: Progress) -> SupportSet:
        names = {label.item_id: label.name for label in labels}
        items = self._store.catalog.items(list(names))
        items, vectors = self._embeddings.of(encoder, items, VIEWS, progress)
        prints = None
        if encoder.trained:
            printed, prints = self._embeddings.of(Encoder(), items, VIEWS, progress)
            if len(printed) < len(items):  # an original is gone, and only some caches knew it
                kept = {item.id for item in printed}
                return self.support(encoder, [x for x in labels if x.item_id in kept], progress)
        examples = [
            Example(
                item.id,
                names[item.id],
                item.photo_id,
                item.file,
                item.box.diagonal if item.box else None,
            )
            for item in items
        ]
        return SupportSet(encoder, examples, vectors, prints)

    def candidates(
        self,
        encoder: Encoder,
        without: Sequence[str] = (),
        progress: Progress = silent,
        at_most_new: int | None = None,
        limit: int = _CANDIDATES,
    ) -> tuple[list[Item], np.ndarray]:
        """Return a bounded random sample of the unlabeled items, and their embeddings."""
        ids = self._store.states.waiting(limit, without)
        return self.embedded(encoder, ids, progress, at_most_new)

    def embedded(
        self,
        encoder: Encoder,
        item_ids: Sequence[str],
        progress: Progress = silent,
        at_most_new: int | None = None,
    ) -> tuple[list[Item], np.ndarray]:
        """Return those of the items that can be read, and their embeddings as queries."""
        items = self._store.catalog.items(item_ids)
        items, vectors = self._embeddings.of(encoder, items, 1, progress, at_most_new)
        return items, vectors[:, 0]

    def anticipate(self, item_ids: Sequence[str]) -> None:
        items = self._store.catalog.items(item_ids)
        for encoder in {self._classifier.encoder, Encoder()}:
            self._embeddings.of(encoder, items, VIEWS)

    def prepare(self, progress: Progress) -> None:
        classifier = self.classifier(progress)
        state = (classifier, self._store.catalog.photo_count())
        if state != self._prepared_for:
            self.candidates(classifier.encoder, progress=progress)
            classifier.predict(Image.new("RGB", (64, 64)))  # loads the networks, fits the head
            self._prepared_for = state

    def switch_to(self, version: Version | None, progress: Progress) -> None:
        """Embed first and switch after, so that nobody who is labeling waits for the version."""
        encoder = self.encoder(version)
        self.candidates(encoder, progress=progress)
        self.support(encoder, self._store.states.labels(), progress)
        self._store.versions.promote(version)

    def forget(self, version: Version) -> None:
        delete_caches(self._store.cache_folder, version.id)
