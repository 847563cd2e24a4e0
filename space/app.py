"""Start the app as a Space."""

import os
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
    import spaces  # before torch

    # ZeroGPU lends its GPU call by call, on each visitor's quota, and never to background work.
    # So the networks run on its processors. It starts only if some function asks for the GPU.
    os.environ["EC_FEWSHOT_DEVICE"] = "cpu"
    spaces.GPU(lambda: None)

if __name__ == "__main__":
    from labeling.cli.hosting import main

    main(Path(__file__).parent)
