"""How long the recipe of Cheng et al. takes: one of its 120 epochs is timed."""

import time
from pathlib import Path

from benchmarks import protocol
from ec_fewshot.papers.cheng import Cheng
from ec_fewshot.papers.cheng_trial import ChengTrial
from ec_fewshot.papers.epochs import train_epoch
from ec_fewshot.papers.splits import Split


def paper_seconds(files: list[Path]) -> float:
    """Time VGG-16-F with the Gram loss, as `reproduce cheng` trains it."""
    split = Split(sorted(set(protocol.labels(files))), protocol.examples(files), [], [])
    trial = ChengTrial(split, "vgg16f", with_gram=True)
    train_epoch(trial, 0, 0, steps=1)
    started = time.perf_counter()
    train_epoch(trial, 0, 0)
    return Cheng().epochs * (time.perf_counter() - started)
