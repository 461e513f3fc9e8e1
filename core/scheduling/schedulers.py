"""A job's steps as the files that each scheduler takes. Each function gives them by name, and how to submit them."""

import json
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..choices import Scheduler
from .steps import Step

Files = tuple[dict[str, str], list[str]]


def _openjd(name: str, steps: Sequence[Step], folder: Path) -> Files:
    # Words go in as parameters, whose values are never expanded again. So {{ in a path stays text.
    words = list(dict.fromkeys(word for step in steps for word in step.command if "{{" in word or "}}" in word))

    def literal(word: str) -> str:
        return f"{{{{Param.Text{words.index(word)}}}}}" if word in words else word

    def described(step: Step, before: Step | None) -> dict[str, Any]:
        program, *arguments = map(literal, step.command)
        action = {"command": program, "args": [*arguments, "--frames={{Task.Param.Frames}}"]}
        return {
            "name": step.name,
            **({"dependencies": [{"dependsOn": before.name}]} if before else {}),
            "parameterSpace": {
                "taskParameterDefinitions": [{"name": "Frames", "type": "STRING", "range": step.chunks}]
            },
            "script": {"actions": {"onRun": action | {"cancelation": {"mode": "NOTIFY_THEN_TERMINATE"}}}},
        }

    parameters = [{"name": f"Text{index}", "type": "STRING", "default": word} for index, word in enumerate(words)]
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": name,
        **({"parameterDefinitions": parameters} if parameters else {}),
        "steps": [described(step, before) for step, before in zip(steps, [None, *steps], strict=False)],
    }
    return {"template.json": json.dumps(template, indent=1)}, ["openjd", "run", str(folder / "template.json")]


def _slurm(name: str, steps: Sequence[Step], folder: Path) -> Files:
    files = {
        f"{step.name}.sbatch": f"""#!/bin/bash
#SBATCH --job-name={name}-{step.name}
#SBATCH --array=0-{len(step.chunks) - 1}
#SBATCH --output={step.name}-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
chunks=({" ".join(step.chunks)})
exec {shlex.join(step.command)} "--frames=${{chunks[SLURM_ARRAY_TASK_ID]}}"
"""
        for step in steps
    }
    files["submit.sh"] = f"""#!/bin/bash
# Arguments go to sbatch, such as --partition, --cpus-per-task or --mem.
set -euo pipefail
cd -- "$(dirname -- "$0")"
job=
for step in {" ".join(step.name for step in steps)}; do
  job=$(sbatch --parsable ${{job:+"--dependency=afterok:${{job%%;*}}" --kill-on-invalid-dep=yes}} "$@" "$step.sbatch")
  echo "$step $job"
done
"""
    return files, ["bash", str(folder / "submit.sh")]


def _flamenco(name: str, steps: Sequence[Step], folder: Path) -> Files:
    job = {
        "name": name,
        "type": "stereostyle",
        "priority": 50,
        "submitter_platform": "",
        "settings": {"steps": json.dumps([vars(step) for step in steps])},
    }
    files = {
        "stereostyle.js": Path(__file__).with_name("flamenco.js").read_text(),
        "job.json": json.dumps(job, indent=1),
    }
    return files, ["curl", "--json", f"@{folder / 'job.json'}", "http://MANAGER:8080/api/v3/jobs"]


WRITERS: dict[Scheduler, Callable[[str, Sequence[Step], Path], Files]] = {
    Scheduler.OPENJD: _openjd,
    Scheduler.SLURM: _slurm,
    Scheduler.FLAMENCO: _flamenco,
}
