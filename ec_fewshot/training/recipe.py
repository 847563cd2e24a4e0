"""How long and how a training run goes. docs/training.md has the reasons for the defaults."""

from dataclasses import dataclass
from typing import Literal

from ec_fewshot.errors import UserError

_PHOTOS_FOR_FULL_EFFORT = 100
_LEAST_FIRST_EFFORT = 0.5
_LEAST_WARM_EFFORT = 0.3


@dataclass(frozen=True)
class Recipe:
    minutes: float | None = None
    """Take as many steps as fit in this time on this machine, in place of the counts below."""
    specialist_steps: int = 160
    generalist_steps: int = 100
    gram: Literal["scaled", "paper", "off"] = "scaled"
    gram_weight: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes <= 24 * 60:
            raise UserError("minutes must be above 0 and at most 1440")


def effort(photos: int, new_photos: int) -> float:
    """Return the share of the recipe's steps that these training photos call for."""
    first = min(max(photos / _PHOTOS_FOR_FULL_EFFORT, _LEAST_FIRST_EFFORT), 1)
    return first * min(max(2 * new_photos / photos, _LEAST_WARM_EFFORT), 1)
