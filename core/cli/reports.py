"""Results, worded for a terminal."""

from typing import TYPE_CHECKING

from ..timeline import format_range

if TYPE_CHECKING:
    from ..jobs.inspect import Inspection
    from ..jobs.measure import Measurement
    from ..jobs.stylize import Written

_MOST_LISTED = 12


def describe_written(written: "Written") -> str:
    more = f" and {len(written) - 1} more" if len(written) > 1 else ""
    return "\n".join([*written.notes, f"{'Up to date:' if written.skipped else 'Wrote'} {written[0]}{more}"])


def describe_render(render: "Inspection") -> str:
    rows = [
        ("Frames", format_range(render.shot)),
        ("Size", f"{render.width}x{render.height}"),
        ("Views", ", ".join(render.views) or "one"),
        *(
            (f"Layer {layer}" if layer else "Passes", ", ".join(passes) or "none")
            for layer, passes in render.layers.items()
        ),
    ]
    if render.missing:
        more = f" and {len(render.missing) - _MOST_LISTED} more" if len(render.missing) > _MOST_LISTED else ""
        rows.insert(1, ("Missing", ", ".join(map(str, render.missing[:_MOST_LISTED])) + more))
    if render.stamp:
        rig = render.stamp.rig
        rows.append(
            ("Rig", f"{rig.mode}, interocular {rig.interocular:g}, convergence {rig.convergence:g}, {rig.lens:g} mm")
        )
    elif len(render.views) > 1:
        rows.append(("Rig", "not stamped; the views will be matched in each frame"))
    if record := render.painted_with:
        rows.append(
            ("Painted", ", ".join(f"{key} {record.get(key)}" for key in ("style", "method", "strength", "view")))
        )
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:{width}}  {value}" for label, value in rows)


def describe_measurement(measurement: "Measurement") -> str:
    lines = [f"{'':16}{'styled':>12}{'render':>12}"]
    for name, styled in vars(measurement.styled).items():
        cells = ("-" if value is None else f"{value:.4g}" for value in (styled, getattr(measurement.render, name)))
        lines.append(f"{name.replace('_', ' ').capitalize():16}" + "".join(f"{cell:>12}" for cell in cells))
    return "\n".join(lines)
