"""Which pixels show the same point: by the passes where they can be trusted, and by estimates elsewhere."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from .choices import Geometry
from .color.plate import Plate
from .color.view import view_transform
from .errors import StereoStyleError
from .estimation.disparity import estimate_disparity
from .estimation.flow import estimate_flow, is_cut
from .estimation.tracks import Tracks
from .frame import Frame
from .geometry.correspondence import Correspondence
from .geometry.forward import for_other_eye
from .geometry.motion import linked_by_vectors
from .geometry.reproject import depth_tensor
from .geometry.stereo import Links, both_ways, has_rig, linked_by_depth
from .networks.dispoccnet import DispOccNet
from .networks.shipped import shipped
from .settings import Source
from .tensors import to_tensor

ESTIMATE = "an estimate"
_MOST_DOUBT = 0.72
# An estimate's round trip may miss by this many times what a pass's may.
_ESTIMATE_SLACK = 2.0


class Linker:
    """Each link comes with the name of what made it."""

    def __init__(self, settings: Source, device: torch.device) -> None:
        self._settings, self.device = settings, device
        # By view: the later frame's number, and the flows from it and to it.
        self._flows: dict[str, tuple[int, Tensor]] = {}

    def between(self, frame: Frame, view: str, other: str) -> tuple[Links, str]:
        """From `view` to the `other`, and back."""
        left, right = (name for name in frame.views if name in (view, other))
        (there, back), name = self._left_to_right(frame, left, right)
        return (there, back) if view == left else (back, there), name

    def _left_to_right(self, frame: Frame, left: str, right: str) -> tuple[Links, str]:
        tracks = cache(lambda: Tracks.between(frame.views[left].color, frame.views[right].color))
        doubted = ""
        for links, name, is_trusted in self._stereo_passes(frame, left, right, tracks):
            if is_trusted or tracks().doubt(links[0]) < _MOST_DOUBT:
                return links, name
            doubted = f", since {name} disagrees with the pictures"
        if self._settings.geometry == Geometry.PASSES:
            raise StereoStyleError(
                f"{frame.label}: has no depth, so the eyes cannot be matched. "
                "Render multilayer EXR with the Z pass on, or use --geometry auto."
            )
        links = self._estimated(frame, left, right, tracks())
        if not doubted and self._settings.geometry == Geometry.AUTO and (depth := frame.views[left].depth) is not None:
            from_depth = _fitted_to(depth_tensor(depth, self.device), links[0])
            if tracks().doubt(from_depth[0]) < _MOST_DOUBT:
                return from_depth, "one eye's depth"
            doubted = ", since depth disagrees with the pictures"
        return links, ESTIMATE + doubted

    def _stereo_passes(
        self, frame: Frame, left: str, right: str, tracks: Callable[[], Tracks]
    ) -> Iterator[tuple[Links, str, bool]]:
        settings = self._settings
        if settings.geometry == Geometry.ESTIMATE:
            return
        is_trusted = self._is_trusted(frame)
        if not (settings.disparity_channel or settings.disparity_from) and (
            links := linked_by_depth(frame, (left, right), settings.rig, self.device)
        ):
            yield links, "depth", is_trusted or (bool(settings.rig) and has_rig(frame, settings.rig))
        stored = [frame.views[name].disparity if frame.is_stereo else None for name in (left, right)]
        if any(each is not None for each in stored):
            offsets = [None if each is None else to_tensor(each, self.device, 0) for each in stored]
            if settings.geometry == Geometry.AUTO:
                colors = frame.views[left].color, frame.views[right].color
                tracked = tracks(), Tracks.between(*colors[::-1])
                offsets = [None if o is None else _likelier_sign(o, t) for o, t in zip(offsets, tracked, strict=True)]
            yield _from_disparities(*offsets), "disparity", settings.geometry == Geometry.PASSES

    def _estimated(self, frame: Frame, left: str, right: str, tracks: Tracks) -> Links:
        weights = Path(self._settings.estimator).expanduser() if self._settings.estimator else None
        pictures = self._seen(frame, left), self._seen(frame, right)
        links = estimate_disparity(shipped(DispOccNet, self.device, weights), *pictures, tracks)
        # Where the two eyes' estimates contradict each other, neither is sure, and each eye keeps its own paint.
        checked = both_ways(links[0].offset, links[1].offset, _ESTIMATE_SLACK)
        there, back = (
            Correspondence(a.offset, a.visible & b.visible, False) for a, b in zip(links, checked, strict=True)
        )
        return there, back

    def to_previous(self, frame: Frame, previous: Frame, view: str) -> tuple[Correspondence | None, str]:
        """The link is None across a cut."""
        if frame.stamp and frame.stamp.cut:
            return None, ""
        name = ESTIMATE
        if self._settings.geometry != Geometry.ESTIMATE:
            if link := linked_by_vectors(frame, previous, view, self.device):
                colors = frame.views[view].color, previous.views[view].color
                if self._is_trusted(frame) or Tracks.between(*colors).doubt(link) < _MOST_DOUBT:
                    return link, "vectors"
                name += ", since the vectors disagree with the pictures"
            elif self._settings.geometry == Geometry.PASSES:
                raise StereoStyleError(
                    f"{frame.label}: has no motion, so paint cannot follow surfaces. "
                    "Render multilayer EXR with the Vector pass on, or use --no-temporal or --geometry auto."
                )
        flows = self.flows(frame, previous, view)
        return _by_flow(flows) if len(flows) else None, name

    def flows(self, frame: Frame, previous: Frame, view: str) -> Tensor:
        """The estimated offsets from `frame` to `previous`, and back. There are none across a cut."""
        if view not in self._flows or self._flows[view][0] != frame.number:
            pictures = self._seen(frame, view), self._seen(previous, view)
            flows = estimate_flow(*pictures, self._settings.flow)
            cut = is_cut(_by_flow(flows), *pictures)
            self._flows[view] = frame.number, flows[:0] if cut else flows
        return self._flows[view][1]

    def _is_trusted(self, frame: Frame) -> bool:
        """The add-on renders its passes with the picture, in a way that keeps them true."""
        settings = self._settings
        is_as_rendered = frame.stamp is not None and not (
            settings.passes or settings.depth_from or settings.motion_from
        )
        return is_as_rendered or settings.geometry == Geometry.PASSES

    def _seen(self, frame: Frame, view: str) -> Tensor:
        transform = view_transform(self._settings, self.device, frame.metadata)
        return Plate(frame.views[view].color, transform, self.device).display


def _by_flow(flows: Tensor) -> Correspondence:
    return Correspondence.from_offsets(flows[0], flows[1], _ESTIMATE_SLACK)


def _likelier_sign(offset: Tensor, tracks: Tracks) -> Tensor:
    """Programs differ on which way disparity points."""
    everywhere = torch.ones_like(offset[:1], dtype=torch.bool)
    return min((offset, -offset), key=lambda each: tracks.doubt(Correspondence(each, everywhere)))


def _from_disparities(to_right: Tensor | None, to_left: Tensor | None) -> Links:
    if to_right is None:
        assert to_left is not None
        to_right = for_other_eye(-to_left, -1)
    return both_ways(to_right, -for_other_eye(to_right, 1) if to_left is None else to_left, _ESTIMATE_SLACK)


def _fitted_to(depth: Tensor, estimate: Correspondence) -> Links:
    """Disparity as a / Z + b, with the two numbers that the estimate bears out."""
    nearness, seen = depth.reciprocal(), estimate.visible
    terms = torch.stack([nearness[seen][::7], torch.ones_like(nearness[seen][::7])], 1).double()
    target, weight = estimate.offset[:1][seen][::7].double(), torch.ones_like(terms[:, 0])
    for _ in range(6):
        fit = torch.linalg.pinv((terms.T * weight) @ terms) @ (terms.T * weight) @ target
        weight = 1 / (1 + (terms @ fit - target).square())
    return _from_disparities(torch.cat([nearness * float(fit[0]) + float(fit[1]), estimate.offset[1:]]), None)
