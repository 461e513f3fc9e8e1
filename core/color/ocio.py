"""A view, a look or a LUT file, baked by OpenColorIO."""

import os
from pathlib import Path

import numpy as np
import PyOpenColorIO as ocio
from numpy.typing import NDArray

from ..errors import StereoStyleError
from ..settings import Source
from .lattice import lattice


def bake_view(settings: Source) -> NDArray[np.float32]:
    """The display colour of each lattice point."""
    lut = Path(settings.view).expanduser()
    source = settings.view if lut.is_file() else settings.ocio or os.environ.get("OCIO") or "ocio://default"
    try:
        processor = _lut_processor(lut) if lut.is_file() else _view_processor(source, settings)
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


def _view_processor(source: str, settings: Source) -> ocio.Processor:
    config = ocio.Config.CreateFromFile(source)
    display = settings.display or config.getDefaultDisplay()
    if not (views := list(config.getViews(display))):
        raise StereoStyleError(f"{source}: has no display {display!r}. Choose from: {', '.join(config.getDisplays())}.")
    if settings.view not in views:
        raise StereoStyleError(
            f"{settings.view}: is neither a file nor a view in {source}. Choose from: {', '.join(views)}."
        )
    pipeline = ocio.LegacyViewingPipeline()
    pipeline.setDisplayViewTransform(ocio.DisplayViewTransform(ocio.ROLE_SCENE_LINEAR, display, settings.view))
    pipeline.setLooksOverrideEnabled(settings.look is not None)
    pipeline.setLooksOverride(settings.look or "")
    return pipeline.getProcessor(config)
