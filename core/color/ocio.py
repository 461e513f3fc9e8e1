"""A view, a look or a LUT file, baked by OpenColorIO."""

import os
from pathlib import Path

import numpy as np
import PyOpenColorIO as ocio
from numpy.typing import NDArray

from ..errors import StereoStyleError
from .lattice import lattice


def bake_view(view: str, config: str | None, display: str | None, look: str | None) -> NDArray[np.float32]:
    """The display colour of each lattice point."""
    lut = Path(view).expanduser()
    source = view if lut.is_file() else config or os.environ.get("OCIO") or "ocio://default"
    try:
        processor = _lut_processor(lut) if lut.is_file() else _view_processor(source, display, view, look)
        colors = lattice()
        processor.getDefaultCPUProcessor().applyRGB(colors)
    except (ocio.Exception, ocio.ExceptionMissingFile) as error:
        cause = str(error).strip().splitlines()[0]
        raise StereoStyleError(f"{source}: OpenColorIO says: {cause} Check --view, --ocio and --look.") from error
    return np.nan_to_num(colors).clip(0, 1)


def _lut_processor(lut: Path) -> ocio.Processor:
    # The file may have changed since a long-lived worker last read it.
    ocio.ClearAllCaches()
    config = ocio.Config.CreateRaw()
    # OpenColorIO would expand $NAME and %NAME% in the path from the environment.
    context = ocio.Context(environmentMode=ocio.ENV_ENVIRONMENT_LOAD_PREDEFINED)
    return config.getProcessor(context, ocio.FileTransform(str(lut.resolve())), ocio.TRANSFORM_DIR_FORWARD)


def _view_processor(source: str, display: str | None, view: str, look: str | None) -> ocio.Processor:
    config = ocio.Config.CreateFromFile(source)
    display = display or config.getDefaultDisplay()
    if not (views := list(config.getViews(display))):
        raise StereoStyleError(f"{source}: has no display {display!r}. Choose from: {', '.join(config.getDisplays())}.")
    if view not in views:
        raise StereoStyleError(f"{view}: is neither a file nor a view in {source}. Choose from: {', '.join(views)}.")
    pipeline = ocio.LegacyViewingPipeline()
    pipeline.setDisplayViewTransform(ocio.DisplayViewTransform(ocio.ROLE_SCENE_LINEAR, display, view))
    pipeline.setLooksOverrideEnabled(look is not None)
    pipeline.setLooksOverride(look or "")
    return pipeline.getProcessor(config)
