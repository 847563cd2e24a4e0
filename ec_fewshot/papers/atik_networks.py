"""Atik's six-convolution CNN, and the four ImageNet networks that it is compared with."""

import pickle
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor, nn
from torchvision import models

from ec_fewshot.errors import UserError
from ec_fewshot.networks.vgg16f import he_initialized

CNN = "cnn"


class _Known(NamedTuple):
    torchvision_name: str
    last_layer: str


_KNOWN = {
    "alexnet": _Known("alexnet", "classifier.6"),
    "googlenet": _Known("googlenet", "fc"),
    "shufflenet": _Known("shufflenet_v2_x1_0", "fc"),
    "squeezenet": _Known("squeezenet1_1", "classifier.1"),
}
_GOOGLENET = {"aux_logits": False, "init_weights": False, "transform_input": True}


def side(model: str) -> int:
    return 227 if model in (CNN, "alexnet") else 224


def from_scratch(model: str, classes: int) -> nn.Module:
    if model == CNN:
        return he_initialized(_six_convolutions(classes))
    options = _GOOGLENET if model == "googlenet" else {}
    network = models.get_model(_KNOWN[model].torchvision_name, num_classes=classes, **options)
    last = network.get_submodule(_KNOWN[model].last_layer)
    he_initialized(network)
    nn.init.normal_(last.weight, std=0.01)  # SqueezeNet's is a convolution too
    return network


def from_imagenet(model: str, classes: int, folder: Path | None) -> nn.Module:
    """Take all but the last layer from a file in the folder, or else from torchvision."""
    name, last_layer = _KNOWN[model]
    network = from_scratch(model, classes)
    state = network.state_dict()
    weights = _read(name, folder) if folder else _download(name)
    try:
        state |= {
            key: weights[key]
            for key in state
            if not key.startswith(f"{last_layer}.") and not key.endswith("num_batches_tracked")
        }
        network.load_state_dict(state)
    except (KeyError, TypeError, RuntimeError):
        raise UserError(f"the {name} file does not fit; give torchvision's weights") from None
    return network


def _six_convolutions(classes: int) -> nn.Sequential:
    """The filters and strides of the paper's table 4, without padding."""

    def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
        return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride), nn.ReLU(inplace=True))

    return nn.Sequential(
        convolution(3, 8, 3),
        nn.MaxPool2d(2),
        convolution(8, 8, 5),
        convolution(8, 16, 5, stride=2),
        nn.MaxPool2d(2, stride=1),
        convolution(16, 16, 9),
        nn.MaxPool2d(2),
        convolution(16, 32, 9),
        convolution(32, 64, 9),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(64 * 2 * 2, 750),
        nn.ReLU(inplace=True),
        nn.Linear(750, 1000),
        nn.ReLU(inplace=True),
        nn.Linear(1000, classes),
    )


def _read(name: str, folder: Path) -> dict[str, Tensor]:
    files = [*sorted(folder.glob(f"{name}*.safetensors")), *sorted(folder.glob(f"{name}*.pth"))]
    if not files:
        raise UserError(f"{folder} has no {name}*.pth; add {_weights(name).url}, or --from-scratch")
    try:
        if files[0].suffix == ".safetensors":
            return safetensors.torch.load_file(files[0])
        return torch.load(files[0], map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, EOFError, RuntimeError, safetensors.SafetensorError):
        raise UserError(f"{files[0]} is no file of weights; download it again") from None


def _download(name: str) -> dict[str, Tensor]:
    weights = _weights(name)
    try:
        with redirect_stdout(sys.stderr):
            return dict(weights.get_state_dict(check_hash=True, weights_only=True))
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"could not download {weights.url} ({type(error).__name__}); put it in a folder and "
            "give --weights FOLDER, or train without ImageNet's weights with --from-scratch"
        ) from error


def _weights(name: str) -> models.WeightsEnum:
    return models.get_model_weights(name)["IMAGENET1K_V1"]
