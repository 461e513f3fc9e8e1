"""The styles on offer in the panel: the bundled ones, and the user's own."""

from pathlib import Path
from typing import Any

import bpy.utils.previews

from ..core import catalog
from ..core.errors import StereoStyleError
from ..core.io.pattern import PICTURE_SUFFIXES
from .folders import absolute, user_folder

_thumbnails: Any = None
# Blender does not keep the strings of a dynamic menu alive, so they stay here.
_entries: dict[str, tuple[str, str, str, int, int]] = {}


def own_styles_folder() -> Path:
    return user_folder() / "styles"


def resolved(style: str) -> str:
    """A scene's style as the core takes it: a bundled name, or an absolute path."""
    if style.lower().endswith((catalog.SUFFIX, *catalog.CHECKPOINT_SUFFIXES, *PICTURE_SUFFIXES)):
        return str(absolute(style))
    own = own_styles_folder() / f"{style}{catalog.SUFFIX}"
    return str(own) if own.is_file() else style


def names() -> list[str]:
    own = [path.stem for path in sorted(own_styles_folder().glob(f"*{catalog.SUFFIX}")) if "." not in path.stem]
    return [*(info.name for info in catalog.styles()), *own]


def items(settings: Any, context: Any = None) -> list[tuple[str, str, str, int, int]]:
    if not _entries:
        for style in names():
            _add(style)
    _add(settings.style)
    return list(_entries.values())


def chosen_index(settings: Any) -> int:
    items(settings)
    return _entries[settings.style][-1]


def choose_index(settings: Any, index: int) -> None:
    settings.style = list(_entries)[index]


def release() -> None:
    """Forget the styles, so that they are read afresh."""
    global _thumbnails
    if _thumbnails is not None:
        bpy.utils.previews.remove(_thumbnails)
    _thumbnails = None
    _entries.clear()


def _add(style: str) -> None:
    global _thumbnails
    if style in _entries:
        return
    if _thumbnails is None:
        _thumbnails = bpy.utils.previews.new()
    try:
        find = catalog.find_painting if style.lower().endswith(PICTURE_SUFFIXES) else catalog.find_style
        info = find(resolved(style))
        title, tooltip = info.title, info.credit or str(info.path)
        icon = _thumbnails.load(style, str(info.thumbnail), "IMAGE").icon_id if info.thumbnail.is_file() else 0
    except StereoStyleError as error:
        title, tooltip, icon = f"{style} (missing)", str(error), 0
    _entries[style] = style or "none", title, tooltip, icon, len(_entries)
