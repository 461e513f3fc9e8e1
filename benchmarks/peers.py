"""Johnson's network on one view, under each engine that a user could run it with. It reads and writes no files."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import torch
from stereostyle.networks.johnson import JohnsonNet

# OpenVINO sends no usage statistics from what it takes for a test run.
os.environ["CI"] = "true"

import onnxruntime
import openvino


def peers(height: int, width: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each is compiled, and freed before the next."""
    network, picture, model = JohnsonNet().eval().requires_grad_(False), torch.rand(1, 3, height, width), io.BytesIO()
    yield "PyTorch fp32", partial(network, picture, picture)
    small, sides = torch.rand(1, 3, 64, 64), {"picture": [2, 3]}
    warnings.filterwarnings("ignore", module="torch.onnx")
    torch.onnx.export(network, (small, None), model, input_names=["picture"], dynamic_axes=sides, dynamo=False)  # type: ignore[arg-type]
    onnxruntime.disable_telemetry_events()
    yield (
        "ONNX Runtime",
        partial(onnxruntime.InferenceSession(model.getvalue()).run, None, {"picture": picture.numpy()}),
    )
    core = openvino.Core()
    graph = core.read_model(model.getvalue())
    graph.reshape(list(picture.shape))
    for precision in ("f32", "bf16")[: 1 + ("BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"))]:
        hints = {"INFERENCE_PRECISION_HINT": precision, "PERFORMANCE_HINT": "LATENCY"}
        yield f"OpenVINO {precision}", partial(core.compile_model(graph, "CPU", hints), picture.numpy())
