"""Fetching pretrained weights: the network is asked once, and never waited for again."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ec_fewshot.errors import UserError

_FILE = "model.safetensors"


def weights_file(repo: str) -> Path:
    cached = try_to_load_from_cache(repo, _FILE)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repo, _FILE))
    except Exception as error:  # the Hub client raises its HTTP library's errors beside its own
        raise UserError(
            f"could not download the model {repo} ({type(error).__name__}); "
            "connect to huggingface.co once, and later runs work offline"
        ) from error
