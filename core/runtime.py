"""Building the Python environment that the add-on's worker runs in. Needs only the standard library."""

import os
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path

from .errors import StereoStyleError
from .progress import Progress

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
# PyPI's torch is the CUDA build on Linux, the CPU build on Windows, and the only build on macOS.
_TORCH_INDEX = {
    ("linux", False): "https://download.pytorch.org/whl/cpu",
    ("win32", True): "https://download.pytorch.org/whl/cu128",
}
# Roughly how many packages pip collects. It only paces the progress bar.
_PACKAGES = 37
_MODULES = "torch, OpenEXR, av, cv2, isal, PyOpenColorIO, PIL, safetensors, huggingface_hub, tqdm"
_CHECK = f"import {_MODULES}; torch.ones(1).numpy()"


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def pip_arguments(platform: str, gpu: bool, wheels: str | None) -> list[list[str]]:
    """What to give `pip install`, a list for each call."""
    everything = ["--requirement", str(REQUIREMENTS)]
    if wheels:
        return [["--no-index", "--find-links", Path(wheels).resolve().as_uri(), *everything]]
    if index := _TORCH_INDEX.get((platform, gpu)):
        torch = next(line for line in REQUIREMENTS.read_text().split() if line.startswith("torch"))
        # Only torch comes from its own index. Its dependencies come from PyPI with the rest.
        return [["--no-deps", "--index-url", index, torch], everything]
    return [everything]


def install(folder: str, gpu: bool, wheels: str | None, progress: Progress) -> None:
    """Build the environment afresh. One already in `folder` is replaced only once the new one works."""
    if wheels and not any(Path(wheels).glob("*.whl")):
        raise StereoStyleError(f"{wheels}: holds no wheels. Fill it with `pip download`, or clear Wheels Folder.")
    target = Path(folder)
    draft = target.with_name(f"{target.name}-draft")
    python = str(python_in(draft))
    collected = 0

    def follow(line: str) -> None:
        nonlocal collected
        if line.startswith(("Collecting ", "Processing ")):
            collected += 1
            progress("Fetching packages", min(collected, _PACKAGES - 1), _PACKAGES)
        elif line.startswith("Installing collected"):
            progress("Unpacking packages", 0, 1)

    try:
        progress("Making the environment", 0, 1)
        _run([sys.executable, "-m", "venv", "--clear", str(draft)], follow)
        for arguments in pip_arguments(sys.platform, gpu, wheels):
            _run([python, "-m", "pip", "install", "--no-input", "--only-binary", ":all:", *arguments], follow)
        progress("Checking the runtime", 0, 1)
        _run([python, "-c", _CHECK], follow)
        shutil.rmtree(target, ignore_errors=True)
        os.replace(draft, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _run(command: list[str], follow: Callable[[str], None]) -> None:
    last_lines: deque[str] = deque(maxlen=2)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        try:
            for line in filter(None, map(str.strip, process.stdout or ())):
                follow(line)
                if not line.startswith("[notice]"):
                    last_lines.append(line)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise StereoStyleError(
            f"The runtime could not be installed: {' '.join(last_lines)} "
            "Check the connection and free space, or use a folder of wheels or your own Python."
        )
