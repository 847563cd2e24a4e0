"""What `reproduce` needs to know of a paper."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from ec_fewshot.errors import UserError
from ec_fewshot.papers.runs import Cell, Results
from ec_fewshot.papers.splits import PhotoSet, Split
from ec_fewshot.papers.trial import Trial

OWN = "ec-fewshot"
"""The row of this project's classifier, as it is before any retraining."""
OWN_TITLE = "ec-fewshot"


class Paper(ABC):
    titles: Mapping[str, str]
    """Each model's name on the command line -> its name in the tables."""

    def __init__(self, models: Sequence[str] | None, epochs: int, seeds: int) -> None:
        for model in models or ():
            if model not in self.titles:
                raise UserError(f"there is no model {model}; choose from {', '.join(self.titles)}")
        self.models = list(dict.fromkeys(models or self.titles))
        self.epochs, self.seeds = epochs, seeds

    @abstractmethod
    def cells(self, photos: PhotoSet) -> list[Cell]:
        """Return the cells that were asked for."""

    @abstractmethod
    def split(self, photos: PhotoSet, cell: Cell, seed: int) -> Split: ...

    @abstractmethod
    def trial(self, cell: Cell, split: Split) -> Trial: ...

    @abstractmethod
    def published(self, cell: Cell) -> float | None:
        """Return the paper's accuracy, on its own photos."""

    @abstractmethod
    def report(self, results: Results) -> str:
        """Return Markdown."""

    @abstractmethod
    def roc_plots(self, results: Results) -> dict[str, str]: ...
