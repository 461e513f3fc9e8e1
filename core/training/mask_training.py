"""Trains the mask network on clips painted by every bundled style.

python -m stereostyle.training.mask_training PICTURES_FOLDER... -o masknet.safetensors
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.random import Generator
from torch import Tensor
from tqdm import trange

from ..catalog import styles
from ..filters import blurred, centre
from ..geometry.correspondence import Correspondence
from ..io.atomic import write_bytes
from ..methods.surface_noise import way_back_along
from ..methods.transfer import Transfer
from ..networks.base import Network
from ..networks.masknet import MaskNet, shrunk
from ..networks.noise import SPACING, NoiseField
from ..networks.style_file import load_style
from ..networks.stylenet import MARGIN
from ..settings import Source
from .clips import layered_clip
from .content import Content
from .upsets import upset

_SIDE, _STEPS = 112, 6
_STEREO_SHARE = 0.45
# The change in display colour at which a surface no longer looks the same.
_TOLERANCE = 0.04
# What stale paint costs beside unsteady paint, between frames and between eyes.
_STALENESS = {False: 0.12, True: 0.04}
_GHOSTS = 3.0
_SEAMS = 0.2
_RATE = 0.004


@dataclass(frozen=True)
class Example:
    pictures: Tensor
    # What shadows, reflections and the like have added to each picture.
    upsets: Tensor
    # Each picture painted alone, over noise that follows its surfaces.
    paints: Tensor
    # From each picture but the first to the one before.
    links: Sequence[Correspondence]
    stereo: bool


@torch.no_grad()
def make_example(random: Generator, content: Content, network: Network) -> Example:
    size, stereo = _SIDE + 2 * MARGIN, random.random() < _STEREO_SHARE
    rendered = [pair for pair in content.rendered_pairs if pair.stereo and pair.short_side >= size]
    if stereo and rendered and random.random() < 0.5:
        pairs = [rendered[random.integers(len(rendered))].crop(random, size)]
        plain = pictures = torch.stack(pairs[0].pictures)
    else:
        speed, cutouts = random.choice([3, 7, 14] if stereo else [0.5, 2, 2, 6]), int(random.integers(0, 4))
        pairs = layered_clip(random, content.pictures, size, 1 if stereo else _STEPS, cutouts, stereo, speed)
        plain = torch.stack([pairs[0].pictures[0], *(pair.pictures[1] for pair in pairs)])
        pictures = upset(random, plain, content.pictures)
    links, noise = [pair.links[1] for pair in pairs], NoiseField(torch.device("cpu"))
    screen = noise.screen_positions((size, size)) + random.uniform(0, 2048)
    ways_back = [torch.zeros_like(screen)]
    for age, link in enumerate((link.thinned(SPACING) for link in links), 1):
        ways_back.append(way_back_along(link, ways_back[-1], age))
    paints = network(pictures, network.guides(pictures, (noise.at(screen + way) for way in ways_back))).clamp(0, 1)
    inner = _SIDE, _SIDE
    return Example(
        centre(pictures, inner).clone(),
        centre(pictures - plain, inner).clone(),
        paints,
        [link.centre(inner) for link in links],
        stereo,
    )


def _edginess(paint: Tensor) -> Tensor:
    """(H, W): the energy of the finest detail around each pixel."""
    return blurred((paint - blurred(paint, 0.7)).square().mean(0, keepdim=True), 1.5)[0]


def mask_loss(masks: MaskNet, example: Example) -> Tensor:
    """Paint should hold still where the render does (eq. 8), yet never stray far from what would be painted afresh."""
    pictures, paints = example.pictures, example.paints
    # Bold and pale styles count alike.
    contrast = (paints - blurred(paints, 6)).square().mean() + 1e-3
    usual_edginess = _edginess(paints[-1]).mean() + 1e-5
    memory, total = paints[0], torch.zeros(())
    for step, link in enumerate(example.links, 1):
        transfer = Transfer(masks, link, shrunk(pictures[step]), shrunk(pictures[step - 1]), example.stereo)
        fresh, carried = paints[step], transfer.carried(memory)
        memory = fresh.lerp(carried, transfer.share)
        new_upset = (example.upsets[step] - link.warp(example.upsets[step - 1])) * link.visible
        change = blurred(blurred(new_upset, 1).square(), 2).mean(0) / _TOLERANCE**2
        same = (-change.square()).exp() * link.visible[0]
        unsteady = (memory - carried).square().mean(0) / contrast
        stale = blurred((memory - fresh).square().mean(0, keepdim=True), 2)[0] / contrast
        # Squared, so that the slight differences of any two paintings cost little and a ghost costs much.
        ghosts = _STALENESS[example.stereo] * stale.square() + _GHOSTS * (1 - same) * stale
        # An edge that fresh paint lacks is a seam or a stair.
        edges = _edginess(fresh)
        seams = (_edginess(memory) - 1.5 * edges).relu() / (edges + usual_edginess)
        total = total + (same * unsteady + ghosts + _SEAMS * seams).mean()
    return total / len(example.links)


def train_masknet(examples: Sequence[Example], steps: int) -> MaskNet:
    random, masks = np.random.default_rng(0), MaskNet()
    optimizer = torch.optim.Adam(masks.parameters(), _RATE)
    for step in trange(steps, desc="Training", disable=None):
        optimizer.param_groups[0]["lr"] = _RATE * min(1, (step + 1) / 30, 1.5 * (1 - step / steps))
        optimizer.zero_grad()
        torch.stack(
            [mask_loss(masks, examples[index]) for index in random.integers(len(examples), size=2)]
        ).sum().backward()
        torch.nn.utils.clip_grad_norm_(masks.parameters(), 0.1)
        optimizer.step()
    return masks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("content", nargs="+", help="Folders of pictures, and EXR patterns.")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--clips", type=int, default=300)
    parser.add_argument("--steps", type=int, default=1000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    content, networks = Content(arguments.content, Source()), [load_style(style).folded() for style in styles()]
    clips = trange(arguments.clips, desc="Painting", disable=None)
    examples = [make_example(np.random.default_rng(n), content, networks[n % len(networks)]) for n in clips]
    write_bytes(arguments.output, safetensors.torch.save(train_masknet(examples, arguments.steps).state_dict()))


if __name__ == "__main__":
    main()
