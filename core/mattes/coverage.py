"""How much of each pixel a matte covers."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import StereoStyleError
from ..filters import blurred, resized
from ..frame import Frame
from ..geometry.correspondence import Correspondence
from ..geometry.reproject import depth_tensor
from ..geometry.wrap import goes_all_round
from ..io.footage import Footage
from ..settings import Matte, Settings
from ..tensors import to_tensor
from ..window import Window
from .cryptomatte import Cryptomatte
from .files import named_channel, read_matte

_ASPECT_TOLERANCE = 0.02


class Coverage:
    def __init__(self, matte: Matte, settings: Settings, device: torch.device) -> None:
        self.matte, self._settings, self._device = matte, settings, device
        self.files = Footage(matte.file, as_data=True) if matte.file else None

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
        self, files: Footage, frame: Frame, to_other_eye: Mapping[str, Correspondence]
    ) -> dict[str, Tensor]:
        mattes = {
            view: to_tensor(pixels, self._device)
            for view, pixels in read_matte(files, self.matte.channel, frame).items()
        }
        shown = Window.of(frame.metadata["displayWindow"]) if frame.window else Window.sized(*frame.size)
        wraps = goes_all_round(frame, self._settings.rig)
        for view, matte in mattes.items():
            _, height, width = matte.shape
            if abs(width / height * shown.size[0] / shown.size[1] - 1) > _ASPECT_TOLERANCE:
                raise StereoStyleError(
                    f"{self.matte.file}: is {width}x{height}, which is not the shape of {frame.label}. Save it whole."
                )
            # Beyond the display window, its edge holds.
            window = frame.window or shown
            beyond = (
                shown.left - window.left,
                window.right - shown.right,
                shown.top - window.top,
                window.bottom - shown.bottom,
            )
            mattes[view] = F.pad(resized(matte, shown.size), beyond, "circular" if wraps else "replicate")
        # One matte for two eyes is its own view's, or the hero's, and is moved into the other by depth.
        hero = frame.hero_first(self._settings.hero)[0]
        one = mattes.get(hero, next(iter(mattes.values())))
        drawn_for = set(mattes) & set(frame.views) or {hero}
        return {
            view: to_other_eye[view].warp(one, "bilinear")
            if view in to_other_eye and view not in drawn_for
            else mattes.get(view, one)
            for view in frame.views
        }
