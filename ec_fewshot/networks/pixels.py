"""From pictures to the square, normalized tensors that the networks take."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)
PADDING = (124, 116, 104)
"""ImageNet's mean color, which normalizes to zero."""


def squares(pictures: Sequence[Image.Image], side: int) -> Tensor:
    """Center each picture, unstretched, on a square. Returns uint8 (n, 3, side, side)."""
    batch = np.full((len(pictures), side, side, 3), PADDING, dtype=np.uint8)
    for square, picture in zip(batch, pictures, strict=True):
        scale = side / max(picture.size)
        width, height = (max(1, round(length * scale)) for length in picture.size)
        left, top = (side - width) // 2, (side - height) // 2
        resized = picture.resize((width, height), Image.Resampling.BICUBIC)
        square[top : top + height, left : left + width] = np.asarray(resized)
    return torch.from_numpy(batch).permute(0, 3, 1, 2)


def normalize(pixels: Tensor) -> Tensor:
    """Map (n, 3, h, w) values from 0 to 255 onto ImageNet's statistics."""
    mean, std = (
        torch.tensor(values, device=pixels.device).view(3, 1, 1) * 255
        for values in (_IMAGENET_MEAN, _IMAGENET_STD)
    )
    return (pixels - mean) / std
