"""A run's state on disk, from which it resumes. It is also a style file."""

import copy
import dataclasses
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from ..catalog import SUFFIX, read_info
from ..errors import StereoStyleError
from ..io.atomic import write_bytes
from ..networks.base import Network
from ..networks.dispoccnet import DispOccNet
from ..networks.shipped import shipped
from ..networks.style_file import load_style, save_style
from ..settings import TrainingSettings

# What the look depends on, besides the painting and the content.
_LOOK = (
    "recipe",
    "vgg",
    "painting_size",
    "style_weight",
    "follow_form",
    "detail",
    "variety",
    "calm",
    "strokes",
    "stability",
)


@dataclass
class Effort:
    steps: int = 0
    seconds: float = 0.0


def _estimator_beside(style: Path) -> Path:
    return style.with_suffix(f".estimator{SUFFIX}")


class Checkpoint:
    def __init__(self, image: Path, output: Path, settings: TrainingSettings) -> None:
        self.path = output.with_suffix(f".checkpoint{SUFFIX}")
        self._output, self._tunes_estimator = output, settings.tune_estimator
        self.estimator: DispOccNet | None = None
        self._title, self._credit = settings.title or image.stem, settings.credit
        self._run = {name: getattr(settings, name) for name in _LOOK} | {
            "start": Path(settings.start).stem,
            "painting_sha256": hashlib.sha256(image.read_bytes()).hexdigest(),
        }

    def resume(self) -> tuple[Network, Effort] | None:
        """None unless the file is from a run on the same painting with the same look."""
        try:
            info = read_info(self.path)
            training = json.loads(info.training)
            if all(training.get(name) == value for name, value in self._run.items()):
                return load_style(info), Effort(training["steps"], training["seconds"])
        except StereoStyleError:
            pass
        return None

    def open_estimator(self, is_resumed: bool, device: torch.device) -> DispOccNet | None:
        """DispOccNet, if it is to be tuned. It is then saved with the style."""
        if self._tunes_estimator:
            saved = _estimator_beside(self.path)
            start = shipped(DispOccNet, device, saved if is_resumed and saved.exists() else None)
            self.estimator = copy.deepcopy(start).requires_grad_()
        return self.estimator

    def finish(self, network: Network, effort: Effort) -> None:
        self.save(network, effort, self._output)
        for path in (self.path, _estimator_beside(self.path)):
            path.unlink(missing_ok=True)

    def save(self, network: Network, effort: Effort, path: Path | None = None) -> None:
        if self.estimator:
            write_bytes(_estimator_beside(path or self.path), safetensors.torch.save(self.estimator.state_dict()))
        training = json.dumps(self._run | dataclasses.asdict(effort))
        save_style(path or self.path, network, self._title, self._credit, training)
