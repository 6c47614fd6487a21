"""Finds the model's files in the Hugging Face cache, and downloads them the first time."""

import sys
import threading
from concurrent.futures import Future, wait
from importlib.util import find_spec
from pathlib import Path

from agentloop.errors import AgentloopError, InputError, install_hint
from agentloop.models.embedded.identity import LABEL, REPOSITORY
from agentloop.models.embedded.stopping import Stop

FILES = ("config.json", "tokenizer.json", "model.safetensors")
DOWNLOAD_SIZE = "2.0 GB"
LIBRARIES = ("torch", "transformers", "llguidance")


def require_local_extra() -> None:
    missing = [name for name in LIBRARIES if find_spec(name) is None]
    if missing:
        raise InputError(
            f"the embedded model needs {', '.join(missing)}: {install_hint('local')}, or name a hosted model"
        )


def cached_folder() -> Path | None:
    """The folder that holds every file, if there is one. It never touches the network."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(REPOSITORY, name) for name in FILES]
    found = [Path(path) for path in paths if isinstance(path, str)]
    return found[0].parent if len(found) == len(FILES) else None


def download(stop: Stop) -> Path:
    from huggingface_hub import constants, hf_hub_download

    print(f"Downloading {LABEL} ({DOWNLOAD_SIZE}, once) to {constants.HF_HUB_CACHE}", file=sys.stderr)
    folder: Future[Path] = Future()

    def fetch() -> None:
        try:
            paths = [hf_hub_download(REPOSITORY, name) for name in FILES]
            folder.set_result(Path(paths[0]).parent)
        except Exception as error:  # noqa: BLE001 - the hub's transports share no base class
            folder.set_exception(error)

    # A download cannot be interrupted, and on any but a daemon thread it would hold up exit after Ctrl-C.
    threading.Thread(target=fetch, name="embedded-download", daemon=True).start()
    while not wait([folder], timeout=0.1).done:
        stop.check()
    if error := folder.exception():
        raise AgentloopError(
            f"could not download {REPOSITORY}: {first_line(error)}; "
            "check the connection and the free disk space, then run again"
        ) from error
    return folder.result()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
