"""A workspace of rendered parts, for a first look and for the tests."""

import tempfile
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from ec_fewshot.progress import Progress, silent
from labeling.demo.canvas import Canvas
from labeling.demo.parts import PARTS
from labeling.workspace import Workspace

_LABELED = 3
_IS_FILLED = "demo_is_filled"


def render(part: str, seed: int) -> Image.Image:
    """Return a picture of one of `PARTS`. The seed decides its pose and light."""
    canvas = Canvas()
    PARTS[part](canvas)
    return canvas.photograph(np.random.default_rng([zlib.crc32(part.encode()), seed]))


def render_folders(
    root: Path, seeds: Iterable[int], parts: Iterable[str] = PARTS, progress: Progress = silent
) -> Path:
    """Write one folder a part, with one picture a seed."""
    jobs = [(part, seed) for seed in seeds for part in parts]
    for done, (part, seed) in enumerate(jobs, 1):
        (root / part).mkdir(parents=True, exist_ok=True)
        render(part, seed).save(root / part / f"rendered-{seed}.jpg", quality=92, subsampling=0)
        progress("Rendering parts", done, len(jobs))
    return root


def open_demo(
    folder: Path, progress: Progress = silent, parts: Collection[str] = PARTS, waiting: int = 14
) -> Workspace:
    """Open the demo, and fill it if this is the first start or that was interrupted."""
    workspace = Workspace(folder, create=True)
    if not workspace.settings.get(_IS_FILLED, False):
        with tempfile.TemporaryDirectory() as drafts:
            workspace.add(render_folders(Path(drafts, "labeled"), range(_LABELED), parts, progress))
            seeds = range(_LABELED, _LABELED + waiting)
            pool = render_folders(Path(drafts, "waiting"), seeds, parts, progress)
            workspace.add(pool, unlabeled=True)
        workspace.models.trigger.reset()  # a first look should not set off a training run
        workspace.settings.set(_IS_FILLED, True)
    return workspace
