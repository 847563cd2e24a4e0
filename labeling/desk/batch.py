"""What the desk is asked for, and what it hands out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from labeling.store.actions import OWNER, LabelKind

GRID = 24
CHOICES = 9


class Queue(StrEnum):
    HARD = "hard"
    CONFIDENT = "confident"
    NEW = "new"
    LIKE = "like"
    SUSPECT = "suspect"
    DISPUTED = "disputed"
    AUDIT = "audit"

    @property
    def is_review(self) -> bool:
        """Whether its answers replace other people's."""
        return self in (Queue.SUSPECT, Queue.DISPUTED)


@dataclass(frozen=True)
class Request:
    size: int = GRID
    skipped: Sequence[str] = ()
    queue: Queue = Queue.HARD
    like: str | None = None
    """The item whose look-alikes are wanted, for that queue."""
    author: str = OWNER
    seat: str | None = None
    """Names one open page. What it is handed goes to no other until it leaves."""
    keeping: Sequence[str] = ()
    """What this seat has been handed and is not done with."""


@dataclass(frozen=True)
class Question:
    item_id: str
    guess: str | None = None
    """What confirming would save. None where there is nothing worth confirming."""
    confidence: float | None = None
    choices: tuple[str, ...] = ()
    """The likeliest classes, any guess first."""
    note: str = ""


@dataclass(frozen=True)
class Batch:
    reason: str
    questions: list[Question]
    kind: LabelKind = "desk"
    """What to save its answers as."""
