"""Runs an ONNX model under OpenVINO, as a child process that is timed from outside.

It answers `version` with OpenVINO's, and `evaluate N` with `evaluated M` after whole batches of at
least N positions.
"""

import argparse
import importlib
import importlib.util
import math
import sys
from typing import Any

# Without the processor's support, OpenVINO takes the hint and computes in single precision.
CAPABILITIES = {"f32": "FP32", "bf16": "BF16", "f16": "FP16"}


def refuse_telemetry() -> None:
    """Importing OpenVINO is enough for that package to report over the network."""
    if importlib.util.find_spec("openvino_telemetry"):
        raise ValueError(
            "openvino-telemetry is installed, so OpenVINO will not be imported. Remove it: "
            f"{sys.executable} -m pip uninstall openvino-telemetry"
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--size", type=int, required=True, help="of the board, where it is open")
    parser.add_argument("--precision", choices=CAPABILITIES, required=True)
    parser.add_argument("--batch", type=int, required=True)
    return parser.parse_args()


def fixed_shape(port: Any, batch: int, size: int) -> list[int]:
    _, *others = port.partial_shape
    return [batch, *(each.get_length() if each.is_static else size for each in others)]


def prepare_request(core: Any, options: argparse.Namespace) -> Any:
    model = core.read_model(options.model)
    model.reshape(
        {port.any_name: fixed_shape(port, options.batch, options.size) for port in model.inputs}
    )
    properties = {
        "INFERENCE_NUM_THREADS": options.threads,
        "NUM_STREAMS": 1,
        "INFERENCE_PRECISION_HINT": options.precision,
        # Otherwise it would leave idle a given core that is another's sibling.
        "ENABLE_HYPER_THREADING": True,
    }
    compiled = core.compile_model(model, "CPU", properties)
    request = compiled.create_infer_request()
    for port in compiled.inputs:
        # Sparse ones, like real planes. Leftover memory might hold subnormals, which are slow.
        values = request.get_tensor(port).data
        values.fill(0)
        values.flat[::7] = 1
    return request


def serve(options: argparse.Namespace) -> None:
    refuse_telemetry()
    openvino = importlib.import_module("openvino")
    core = openvino.Core()
    if CAPABILITIES[options.precision] not in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        raise ValueError(f"this processor has no {options.precision}")
    request = prepare_request(core, options)
    for line in sys.stdin:
        if line.strip() == "version":
            print("OpenVINO", openvino.get_version().split("-")[0], flush=True)
            continue
        batches = math.ceil(int(line.removeprefix("evaluate")) / options.batch)
        for _ in range(batches):
            request.infer(share_outputs=True)
        print("evaluated", batches * options.batch, flush=True)


if __name__ == "__main__":
    try:
        serve(parse_arguments())
    except (ImportError, RuntimeError, ValueError) as error:
        print("error:", *str(error).split(), flush=True)
        sys.exit(1)
