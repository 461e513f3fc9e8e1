"""`locked` against `independent`, for every bundled style, on shots that no style was trained on.

python -m benchmarks.consistency [--paintings FOLDER] [SCENE ...] [--styles NAME ...]
"""

import argparse
import tempfile
from pathlib import Path

import stereostyle

from .shots import HELD_OUT, held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(HELD_OUT))
    parser.add_argument("--paintings", type=Path, help="A folder of STYLE.jpg, to measure style distance too.")
    parser.add_argument("--styles", nargs="+", default=[style.name for style in stereostyle.styles()])
    parser.add_argument("--geometry", default="auto", help="`estimate` paints the shots as if they were plates.")
    arguments = parser.parse_args()
    print("| Shot | Style | Stereo error | Temporal error | Sharpness | Style distance |\n|---|---|---|---|---|---|")
    for scene in arguments.scenes:
        shot = held_out(scene)
        for style in arguments.styles:
            painting = arguments.paintings and arguments.paintings / f"{style}.jpg"
            figures = []
            for method in ("locked", "independent"):
                with tempfile.TemporaryDirectory() as folder:
                    painted = Path(folder) / "painted.####.exr"
                    stereostyle.stylize(shot, painted, style=style, method=method, geometry=arguments.geometry)
                    measurement = stereostyle.measure(shot, painted, painting=painting)
                    figures.append(measurement.styled)
            ours, baseline = figures
            cells = [
                f"{ours.stereo_error:.5f}, {baseline.stereo_error / ours.stereo_error:.1f}x lower",
                f"{ours.temporal_error:.5f}, {baseline.temporal_error / ours.temporal_error:.1f}x lower",
                f"{ours.sharpness / baseline.sharpness:.0%}",
                f"{ours.style_distance / baseline.style_distance:.2f}x" if painting else "",
            ]
            print(f"| {scene} | {style} | {' | '.join(cells)} |", flush=True)
        floor = measurement.render
        print(f"| {scene} | unpainted | {floor.stereo_error:.5f} | {floor.temporal_error:.5f} | | |")


if __name__ == "__main__":
    main()
