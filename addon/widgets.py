"""Pieces that the panel and the preferences both draw."""

import textwrap
from typing import Any

from . import tasks

TAB = "StereoStyle"
_CHARACTER_PIXELS = 6.2
_INSET_PIXELS = 70


def draw_text(layout: Any, context: Any, text: str, icon: str) -> None:
    """Blender's labels do not wrap."""
    width = context.region.width / context.preferences.system.ui_scale - _INSET_PIXELS
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(16, int(width / _CHARACTER_PIXELS)))):
        column.label(text=line, icon="BLANK1" if index else icon)


def draw_activity(layout: Any, context: Any) -> bool:
    """The running job's progress, or how the last one ended. Returns whether one is running."""
    if tasks.current is None:
        if tasks.last_outcome:
            text, failed = tasks.last_outcome
            draw_text(layout.box(), context, text, "ERROR" if failed else "CHECKMARK")
        return False
    text, fraction = tasks.current.status()
    row = layout.row(align=True)
    row.progress(text=text, factor=fraction)
    row.operator("stereostyle.cancel", text="", icon="CANCEL")
    return True
