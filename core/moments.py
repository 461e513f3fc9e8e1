"""A shot's frames in order, each with the way back to the one before."""

import dataclasses
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from .choices import Geometry
from .errors import StereoStyleError
from .frame import Frame, Pixels, View
from .geometry.correspondence import Correspondence
from .lanes import in_lanes
from .linker import ESTIMATE, Linker
from .settings import Settings
from .strokes import painting_size
from .tensors import to_pixels


class Moment(NamedTuple):
    # With any estimated motion in place of its own.
    frame: Frame
    is_painted: bool
    # By view, the leading one first. Empty at the start of a run, and after a cut.
    to_previous: dict[str, Correspondence]


class Moments:
    def __init__(self, settings: Settings, linker: Linker, step: int) -> None:
        self._settings, self._linker, self._step = settings, linker, step

    def of(self, frames: Iterator[Frame], painted: Container[int] | None) -> Iterator[Moment]:
        previous, following = None, None
        while frame := following or next(frames, None):
            is_painted = painted is None or frame.number in painted
            # Only the leading view's motion moves the noise on.
            links, matched_by = self._links(
                frame, previous, frame.hero_first(self._settings.hero)[: None if is_painted else 1]
            )
            lacks_motion = is_painted and self._lacks_motion(frame)
            following = next(frames, None) if lacks_motion else None
            is_estimated = is_painted and (
                matched_by.startswith(ESTIMATE) or (lacks_motion and (previous or following))
            )
            # Without its other channels, which at UHD are much of the memory in use.
            previous = dataclasses.replace(
                frame, views={n: dataclasses.replace(v, others={}, backward=None) for n, v in frame.views.items()}
            )
            if is_estimated:
                frame = self._with_estimates(frame, links, following, lacks_motion)
            yield Moment(
                dataclasses.replace(frame, matched_by={"frames": matched_by} if matched_by else {}), is_painted, links
            )
            del frame, links

    def _lacks_motion(self, frame: Frame) -> bool:
        view, geometry = next(iter(frame.views.values())), self._settings.geometry
        has_none = geometry == Geometry.AUTO and view.backward is None and view.forward is None
        return self._settings.remembers and (has_none or geometry == Geometry.ESTIMATE)

    def _follows(self, frame: Frame, previous: Frame) -> bool:
        sizes = {(each.size, painting_size(each, self._settings.stroke_size)) for each in (frame, previous)}
        if len(sizes) > 1 or list(frame.views) != list(previous.views):
            raise StereoStyleError(f"{frame.label}: differs in size or views from {previous.label}. Render one again.")
        return self._settings.remembers and frame.number == previous.number + self._step

    def _links(self, frame: Frame, previous: Frame | None, views: list[str]) -> tuple[dict[str, Correspondence], str]:
        """At the size that the frame is painted."""
        if previous is None or not self._follows(frame, previous):
            return {}, ""
        leading, matched_by = self._linker.to_previous(frame, previous, views[0])
        if leading is None:
            return {}, matched_by
        unseen = Correspondence(leading.offset, torch.zeros_like(leading.visible))
        others = {view: self._linker.to_previous(frame, previous, view)[0] or unseen for view in views[1:]}
        size = painting_size(frame, self._settings.stroke_size)
        return {view: link.resized(size) for view, link in ({views[0]: leading} | others).items()}, matched_by

    def _with_estimates(
        self, frame: Frame, links: Mapping[str, Correspondence], following: Frame | None, both_ways: bool
    ) -> Frame:
        """As vectors, which span one frame, and are zero at a cut or an end."""
        onward = following if following and self._follows(following, frame) else None

        def vectors(offset: Tensor | None) -> Pixels:
            return to_pixels(torch.zeros(2, *frame.size) if offset is None else offset / self._step, half=True)

        def estimated(name: str) -> View:
            flows = self._linker.flows(onward, frame, name) if onward else torch.empty(0)
            return dataclasses.replace(
                frame.views[name],
                backward=vectors(links[name].resized(frame.size).offset if links else None),
                forward=vectors(flows[1] if len(flows) else None) if both_ways else None,
            )

        views = in_lanes(estimated, frame.views, self._linker.device)
        return dataclasses.replace(frame, views=views)
