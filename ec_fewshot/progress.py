"""How long jobs report progress, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the units done and the units in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
