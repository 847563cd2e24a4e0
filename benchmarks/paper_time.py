"""How long the recipe of Cheng et al. takes: 120 epochs of one pair a photo, one timed."""

import time
from pathlib import Path

import numpy as np
import torch

from benchmarks import protocol
from ec_fewshot.device import runtime
from ec_fewshot.losses.gram import gram_loss
from ec_fewshot.losses.pair import pair_loss
from ec_fewshot.networks.pair_head import PairHead
from ec_fewshot.networks.pixels import normalize, squares
from ec_fewshot.networks.specialist import Specialist
from ec_fewshot.networks.vgg16f import VGG16F
from ec_fewshot.photos import read_photo

EPOCHS = 120
PAIRS = 4


def epoch_seconds(pixels: torch.Tensor, labels: torch.Tensor) -> float:
    """In float32, as in the paper. Augmentation is left out, which can only flatter the recipe."""
    backbone, head = runtime().place(VGG16F()), runtime().place(PairHead(9 * VGG16F.channels))
    optimizer = torch.optim.Adam([*backbone.parameters(), *head.parameters()], 1e-4)
    started = time.perf_counter()
    for firsts in torch.randperm(len(pixels)).split(PAIRS):
        rows = torch.cat([firsts, torch.randint(len(pixels), (len(firsts),))])
        features = backbone(normalize(pixels[rows].to(runtime().device)))
        same = (labels[rows, None] == labels[rows]).to(runtime().device)
        pair = pair_loss(head(*features.fused.flatten(1).chunk(2)), same.diagonal(len(firsts)))
        loss = (pair + gram_loss(features.taps, same).diagonal(len(firsts))).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        loss.item()  # waits for a GPU
    return time.perf_counter() - started


def paper_seconds(files: list[Path]) -> float:
    pixels = squares([read_photo(file) for file in files], Specialist.side)
    labels = torch.from_numpy(np.unique(protocol.labels(files), return_inverse=True)[1])
    return EPOCHS * epoch_seconds(pixels, labels)
