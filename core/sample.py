"""The stereo shot that ships in the package."""

from pathlib import Path

SAMPLE_SHOT = Path(__file__).parent / "sample_shot" / "windmill.####.exr"
