"""Train DispOccNet or the flow sub-network on generated scenes. A run that was stopped resumes from its output."""

import argparse
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from tqdm import trange

from ..device import choose_device, general_device
from ..io.atomic import write_bytes
from ..io.pattern import PICTURE_SUFFIXES
from ..io.pictures import read_picture
from ..networks.dispoccnet import DispOccNet
from ..networks.flownet import FlowNet
from ..networks.matching import initialise
from ..networks.shipped import shipped
from ..process import tune_process
from ..settings import Compute
from .disparity_recipe import DisparityRecipe
from .flow_recipe import FlowRecipe
from .flying import FlyingThings
from .trainer import Trainer

_SHORT_SIDE = 384
_SAVE_EVERY = 250


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("disparity", "flow"))
    parser.add_argument("photos", type=Path, help="A folder of pictures to use as textures.")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, required=True)
    arguments = parser.parse_args()
    tune_process()
    torch.manual_seed(0)
    device, done = general_device(choose_device(Compute())), 0
    stereo = arguments.network == "disparity"
    network = DispOccNet() if stereo else FlowNet()
    initialise(network)
    if arguments.output.exists():
        with safetensors.safe_open(arguments.output, "pt") as saved:
            done = int(saved.metadata()["steps"])
        safetensors.torch.load_model(network, arguments.output)
    files = sorted(path for path in arguments.photos.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    scenes = FlyingThings([(read_picture(f, _SHORT_SIDE) * 255).astype(np.uint8) for f in files], stereo)
    network.to(device)
    recipe = (
        DisparityRecipe(network)
        if isinstance(network, DispOccNet)
        else FlowRecipe(network, shipped(DispOccNet, device).features)
    )
    trainer, losses = Trainer(recipe, scenes, device, torch.float32, done), []
    for step in trange(done + 1, arguments.steps + 1, disable=None):
        losses.append(trainer.step((step - 1) / arguments.steps))
        if step % _SAVE_EVERY == 0 or step == arguments.steps:
            write_bytes(arguments.output, safetensors.torch.save(network.state_dict(), {"steps": str(step)}))
            print(step, *(f"{name} {np.mean([each[name] for each in losses]):.3f}" for name in losses[0]), flush=True)
            losses.clear()


if __name__ == "__main__":
    main()
