import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_installed_package_is_whole_and_runs_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(REPOSITORY / "core", source / "core")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, source)
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source], check=True)
    assert files_in(site / "stereostyle") == files_in(REPOSITORY / "core")
    script = "import stereostyle; print(stereostyle.styles()[0].path)"
    found = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert Path(found.strip()).is_relative_to(site)


def test_the_bundled_shot_is_small():
    assert sum(path.stat().st_size for path in (REPOSITORY / "core" / "sample_shot").iterdir()) < 8_000_000
