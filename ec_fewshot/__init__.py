"""Few-shot classification of electronic components: pictures in, predictions out."""

from typing import TYPE_CHECKING, Any

from ec_fewshot.errors import PhotoError, UserError
from ec_fewshot.prediction import Neighbor, Prediction

if TYPE_CHECKING:
    from ec_fewshot.classifier import Classifier

__all__ = ["Classifier", "Neighbor", "PhotoError", "Prediction", "UserError"]


def __getattr__(name: str) -> Any:
    # torch takes seconds to import, and commands such as `status` never need it.
    if name == "Classifier":
        from ec_fewshot.classifier import Classifier

        return Classifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
