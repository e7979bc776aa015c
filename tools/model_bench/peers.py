"""The engines that ndops is timed beside, in float32 and with their telemetry off."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType

import numpy as np

from .builder import Array
from .networks import Network

ONNX_RUNTIME = "ONNX Runtime"
OPENVINO = "OpenVINO"

# Runs a loaded network on its inputs, and returns the outputs by name.
Runner = Callable[[], dict[str, Array]]


@cache
def installed() -> dict[str, ModuleType]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    modules = {ONNX_RUNTIME: importlib.import_module("onnxruntime")}
    modules[ONNX_RUNTIME].disable_telemetry_events()
    # OpenVINO's model converter reports each import to a server. None makes importing it fail,
    # which OpenVINO allows for; the runtime reads ONNX files without it.
    sys.modules.update(dict.fromkeys(["openvino.tools.ovc", "openvino_telemetry"]))  # type: ignore[arg-type]
    try:
        modules[OPENVINO] = importlib.import_module("openvino")
    except ImportError as error:
        print(f"Leaving out {OPENVINO}: {error}", file=sys.stderr)
    return modules


def load_onnx_runtime(file: str, inputs: dict[str, Array], threads: int) -> Runner:
    ort = installed()[ONNX_RUNTIME]
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(file, options, ["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return lambda: dict(zip(names, session.run(names, inputs)))


def load_openvino(file: str, inputs: dict[str, Array], threads: int) -> Runner:
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",  # Otherwise it is bfloat16 or float16 on some CPUs.
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
    }
    model = installed()[OPENVINO].Core().compile_model(file, "CPU", settings)
    request = model.create_infer_request()
    names = [output.any_name for output in model.outputs]

    def run() -> dict[str, Array]:
        outputs = request.infer(inputs, share_inputs=True, share_outputs=True)
        return dict(zip(names, outputs.values()))

    return run


def load(peer: str, network: Network, threads: int) -> Runner:
    loader = {ONNX_RUNTIME: load_onnx_runtime, OPENVINO: load_openvino}[peer]
    inputs = {name: np.load(file) for name, file in network.inputs.items()}
    return loader(str(network.file), inputs, threads)
