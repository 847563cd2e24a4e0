"""A saved model: JSON and safetensors in one folder. It holds no photo, path or pickle."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from safetensors import SafetensorError

from ec_fewshot.encoder import Encoder
from ec_fewshot.errors import UserError
from ec_fewshot.files import write_durably
from ec_fewshot.networks.generalist import FROZEN_GENERALIST
from ec_fewshot.networks.trained import Trained
from ec_fewshot.photos import content_id
from ec_fewshot.support import Example, SupportSet
from ec_fewshot.views import VIEWS

FORMAT_VERSION = 2
_CONFIG = "classifier.json"
_SUPPORT = "support.safetensors"
_TRAINED = "trained.safetensors"


def save(support: SupportSet, folder: Path) -> None:
    encoder = support.encoder
    arrays, files = {"vectors": support.vectors}, {}
    if encoder.trained:
        arrays["fingerprints"] = support.fingerprints
        files[_TRAINED] = encoder.trained.weights
    files[_SUPPORT] = safetensors.numpy.save(arrays)
    config = {
        "format_version": FORMAT_VERSION,
        "generalist": FROZEN_GENERALIST.key,
        "specialist_weight": encoder.specialist_weight,
        # Hashes tie the files together, so that one from another save is noticed.
        "files": {name: content_id(content) for name, content in files.items()},
        "examples": [
            {"id": example.id, "label": example.label, "photo_id": example.photo_id}
            for example in support.examples
        ],
        "trained_on": sorted(encoder.trained_on),
    }
    files[_CONFIG] = json.dumps(config, indent=1).encode()
    for name, content in files.items():
        write_durably(folder / name, content)


def load(folder_or_repo: str | Path) -> SupportSet:
    folder = _locate(folder_or_repo)
    if not (folder / _CONFIG).is_file():
        raise UserError(f"{folder_or_repo} has no {_CONFIG}; give a workspace or a saved model")
    try:
        config = json.loads((folder / _CONFIG).read_bytes())
        if (
            config["format_version"] > FORMAT_VERSION
            or config["generalist"] != FROZEN_GENERALIST.key
        ):
            raise UserError(f"{folder_or_repo} is from a newer ec-fewshot; upgrade to open it")
        encoder = Encoder()
        if _TRAINED in config["files"]:
            weights = _verified(folder / _TRAINED, config["files"])
            encoder = Encoder(Trained(weights, config["trained_on"]), config["specialist_weight"])
        arrays = safetensors.numpy.load(_verified(folder / _SUPPORT, config["files"]))
        examples = [Example(e["id"], e["label"], e["photo_id"]) for e in config["examples"]]
        prints = arrays["fingerprints"] if encoder.trained else None
        if prints is not None and config["format_version"] == 1:  # it kept one view
            prints = np.repeat(prints[:, None], VIEWS, axis=1)
        return SupportSet(encoder, examples, arrays["vectors"], prints)
    except (FileNotFoundError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise UserError(f"the model in {folder_or_repo} is damaged; save it again") from error


def _verified(file: Path, hashes: dict[str, str]) -> bytes:
    content = file.read_bytes()
    if content_id(content) != hashes[file.name]:
        raise ValueError(f"{file.name} is not the file that {_CONFIG} names")
    return content


def _locate(folder_or_repo: str | Path) -> Path:
    path, repo = Path(folder_or_repo), str(folder_or_repo)
    if path.exists():
        return path
    # A mistyped path is not sent to the Hub.
    if isinstance(folder_or_repo, Path) or not _is_repo_id(repo):
        raise UserError(f"{repo} does not exist; give a workspace, a saved model or a Hub id")
    try:
        return Path(snapshot_download(repo, allow_patterns=[_CONFIG, _SUPPORT, _TRAINED]))
    except Exception as error:  # the Hub client raises its HTTP library's errors beside its own
        raise UserError(
            f"{repo} is no folder here, and the Hub did not give it ({type(error).__name__}); "
            "check the name, the connection and `hf auth login`"
        ) from error


def _is_repo_id(name: str) -> bool:
    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return "/" in name
