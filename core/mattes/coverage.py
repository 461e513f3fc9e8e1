"""How much of each pixel a matte covers."""

from collections.abc import Mapping

import torch
from torch import Tensor

from ..errors import StereoStyleError
from ..filters import blurred, resized
from ..frame import Frame
from ..geometry.correspondence import Correspondence
from ..geometry.reproject import depth_tensor
from ..settings import Matte, Settings
from ..tensors import to_tensor
from .cryptomatte import Cryptomatte
from .files import MatteFiles, named_channel

_ASPECT_TOLERANCE = 0.02


class Coverage:
    def __init__(self, matte: Matte, settings: Settings, device: torch.device) -> None:
        self.matte, self._settings, self._device = matte, settings, device
        self.files = MatteFiles(matte.file, matte.channel) if matte.file else None

    def of(self, frame: Frame, to_other_eye: Mapping[str, Correspondence]) -> dict[str, Tensor]:
        """By view, (1, H, W) in 0..1: what all of the matte's sources have in common."""
        matte, layer = self.matte, self._settings.layer
        from_files = self._from_files(self.files, frame, to_other_eye) if self.files else {}
        covers = {}
        for name, view in frame.views.items():
            planes = [
                Cryptomatte(frame.metadata, k, layer, frame.label).coverage(n, view.others)
                for k, n in matte.picked.items()
            ]
            if matte.channel and not self.files:
                planes.append(named_channel(view.others, matte.channel, layer, frame.label))
            factors = [to_tensor(plane, self._device) for plane in planes] + ([from_files[name]] if from_files else [])
            if matte.has_depth_range:
                factors.append(self._within_depth(frame, name))
            cover = torch.stack(factors).clamp_(0, 1).prod(0)
            covers[name] = 1 - cover if matte.invert else cover
        return covers

    def _within_depth(self, frame: Frame, view: str) -> Tensor:
        if (pixels := frame.views[view].depth) is None:
            raise StereoStyleError(f"{frame.label}: has no depth for a depth range. Render it with the Z pass on.")
        depth, matte = depth_tensor(pixels, self._device), self.matte
        outside = torch.maximum((matte.near or 0) - depth, depth - (torch.inf if matte.far is None else matte.far))
        inside = (1 - outside / max(matte.softness, 1e-9)).clamp_(0, 1)
        # Z is not antialiased, and the colour that it cuts out is.
        return blurred(inside.square() * (3 - 2 * inside), 0.6)

    def _from_files(
        self, files: MatteFiles, frame: Frame, to_other_eye: Mapping[str, Correspondence]
    ) -> dict[str, Tensor]:
        mattes = {view: to_tensor(pixels, self._device) for view, pixels in files.read(frame.number).items()}
        for view, matte in mattes.items():
            _, height, width = matte.shape
            if abs(width / height * frame.size[0] / frame.size[1] - 1) > _ASPECT_TOLERANCE:
                raise StereoStyleError(
                    f"{self.matte.file}: is {width}x{height}, which is not the shape of {frame.label}. Save it whole."
                )
            mattes[view] = resized(matte, frame.size)
        # One matte for two eyes is its own view's, or the hero's, and is moved into the other by depth.
        one = mattes.get(self._settings.hero, next(iter(mattes.values())))
        drawn_for = set(mattes) & set(frame.views) or {self._settings.hero}
        return {
            view: to_other_eye[view].warp(one, "bilinear")
            if to_other_eye and view not in drawn_for
            else mattes.get(view, one)
            for view in frame.views
        }
