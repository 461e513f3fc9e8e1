"""Where VGG's weights come from."""

import io
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import StereoStyleError
from ..progress import Progress, no_progress
from ..settings import Judge

_FILE = "model.safetensors"


def vgg_weights(settings: Judge, progress: Progress = no_progress) -> Path:
    """From the user's folder, else the model hub's cache, else the hub."""
    if settings.vgg_folder is not None:
        return settings.vgg_folder.expanduser() / _FILE
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = f"timm/{settings.vgg}.tv_in1k"
    if isinstance(cached := try_to_load_from_cache(repository, _FILE), str):
        return Path(cached)
    by_hand = f"put {_FILE} from huggingface.co/{repository} in a folder and name it as the VGG folder"
    if not settings.download:
        raise StereoStyleError(f"{repository}: is not downloaded yet. Allow online access, or {by_hand}.")

    class Relay(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(total=kwargs.get("total"), initial=kwargs.get("initial", 0), file=io.StringIO())

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            progress("Downloading VGG", self.n, max(1, self.n, self.total or 0))

    try:
        return Path(hf_hub_download(repository, _FILE, tqdm_class=Relay))
    except OSError as error:
        raise StereoStyleError(f"{repository}: cannot be downloaded. Check the connection, or {by_hand}.") from error
