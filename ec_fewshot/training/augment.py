"""Random changes of pose and light. Hue is left alone: it is what tells resistors apart."""

import math

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

from ec_fewshot.networks.pixels import PADDING, normalize


def augment(pixels: Tensor, side: int, random: torch.Generator) -> Tensor:
    """Map uint8 (n, 3, s, s) squares to normalized (n, 3, side, side) variations of them."""
    count = len(pixels)

    def between(low: float, high: float, *shape: int) -> Tensor:
        return (low + (high - low) * torch.rand(count, *shape, generator=random)).to(pixels.device)

    # grid_sample does not smooth, so it must not shrink much.
    pixels = interpolate(pixels.float(), side * 8 // 7, mode="bilinear", antialias=True)
    padding = torch.tensor(PADDING, device=pixels.device).view(3, 1, 1)
    is_photo = ((pixels - padding).abs() > 0.5).any(dim=1, keepdim=True)

    light = pixels / 255
    # Gamma as one gain for all three channels: applied to each, it would turn red into orange.
    brightest = light.amax(dim=1, keepdim=True).clamp(min=0.01)
    light = light * brightest ** (between(-0.3, 0.3, 1, 1, 1).exp() - 1)
    mean = light.mean(dim=(1, 2, 3), keepdim=True)
    light = mean + (light - mean) * between(0.7, 1.2, 1, 1, 1)
    light = light * between(-0.5, 0.35, 1, 1, 1).exp() * between(0.95, 1.05, 3, 1, 1)
    lit = normalize(light.clamp(0, 1) * 255) * is_photo

    # Most photos are square to the frame, as crops and catalogs have them; some lie anyhow.
    tilt = torch.where(between(0, 1) < 0.3, math.pi / 4, 0.15)
    angle = between(0, 4).floor() * math.pi / 2 + tilt * between(-1, 1)
    span, mirror = between(0.75, 1.08), between(-1, 1).sign()
    cos, sin = span * angle.cos(), span * angle.sin()
    rows = [cos * mirror, -sin, between(-0.1, 0.1), sin * mirror, cos, between(-0.1, 0.1)]
    pose = torch.stack(rows, dim=1).view(count, 2, 3)
    grid = affine_grid(pose, [count, 3, side, side], align_corners=False)
    return grid_sample(lit, grid, align_corners=False)
