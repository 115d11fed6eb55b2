"""Finds a kraken model: a file, or a repository on the Hugging Face Hub. It imports neither kraken nor torch."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from inkloop.core.errors import BadInput, InkloopError

ENDINGS = (".safetensors", ".mlmodel")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def model_file(model: str) -> Path:
    """A model on the hub is downloaded once, and then taken from the hub's cache, with or without a network."""
    if find_spec("kraken") is None:
        raise BadInput("kraken is not installed. Install inkloop with its extra: pip install '.[kraken]'")
    if (file := Path(model).expanduser()).is_file():
        return file
    if model.lower().endswith(ENDINGS) or not HUB_NAME.fullmatch(model):
        raise BadInput(f"The kraken model {model} is not a file on the server, nor a hub name such as OWNER/NAME.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(model, allow_patterns=[f"*{ending}" for ending in ENDINGS]))
    except Exception as error:  # the hub's errors share no base class with those of its HTTP client
        reason = str(error).strip().split("\n")[0][:200]
        raise InkloopError(f"The kraken model {model} could not be fetched from the hub: {reason}") from None
    for ending in ENDINGS:
        if len(found := sorted(folder.rglob(f"*{ending}"))) == 1:
            return found[0]
    raise BadInput(
        f"{model} does not hold exactly one kraken model. Download the one that you want, and name its file."
    )
