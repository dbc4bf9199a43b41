"""From a PyTorch module to our network format, which docs/reference/formats.md describes."""

import json
import operator
import os
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, fx, nn
from torch.nn import functional

from .. import _core
from .._core import Error
from .._files import write_output
from ..game import GameLike, layout
from .inference import evaluation_mode, input_names
from .layers import Affine, Flatten, Gather, Pairs, Pool, Spread
from .outputs import require_outputs

FORMAT = "hornbeam-network"
FORMAT_VERSION = 1

_PLAIN_MODULES: dict[type, str] = {
    nn.ReLU: "relu",
    nn.Mish: "mish",
    nn.SiLU: "silu",
    nn.Sigmoid: "sigmoid",
    nn.Tanh: "tanh",
    Pool: "pool",
    Flatten: "flatten",
}
_FUNCTIONS: dict[Any, str] = {
    functional.relu: "relu",
    torch.relu: "relu",
    functional.mish: "mish",
    functional.silu: "silu",
    torch.sigmoid: "sigmoid",
    torch.tanh: "tanh",
    operator.add: "add",
    operator.mul: "multiply",
}
_TYPES = {torch.float32: "F32", torch.float16: "F16", torch.int32: "I32"}
_MOST_HEADER_BYTES = 16 << 20


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        ours = isinstance(m, Affine | Flatten | Gather | Pairs | Pool | Spread)
        return ours or super().is_leaf_module(m, module_qualified_name)


def _keeps_board(conv: nn.Conv2d) -> bool:
    same = conv.padding in ("same", tuple(size // 2 for size in conv.kernel_size))
    plain = conv.stride == conv.dilation == (1, 1) and conv.groups == 1
    return same and plain and conv.padding_mode == "zeros"


def _folded(norm: nn.BatchNorm1d | nn.BatchNorm2d) -> dict[str, Tensor | None]:
    assert norm.running_mean is not None and norm.running_var is not None
    scale = (norm.running_var + norm.eps).rsqrt() * (norm.weight if norm.affine else 1)
    return {"weight": scale, "bias": (norm.bias if norm.affine else 0) - norm.running_mean * scale}


class _Writer:
    def __init__(self, network: nn.Module, inputs: list[str], half: bool) -> None:
        self.network = network
        self.inputs = inputs
        self.half = half
        self.names: dict[fx.Node, str] = {}
        self.layers: list[dict[str, Any]] = []
        self.tensors: dict[str, tuple[str, list[int], bytes]] = {}
        self.outputs: dict[str, str] = {}

    def take(self, node: fx.Node) -> None:
        if node.op == "placeholder" and len(self.names) < len(self.inputs):
            self.names[node] = self.inputs[len(self.names)]
        elif node.op == "output":
            if not isinstance(node.args[0], dict):
                raise Error("the network cannot be exported: it must return its outputs by name")
            self.outputs = {key: self.name_of(x) for key, x in node.args[0].items()}
        elif node.op == "call_module":
            self.take_module(node, self.network.get_submodule(str(node.target)))
        elif node.op == "call_function" and node.target in _FUNCTIONS:
            self.add(node, _FUNCTIONS[node.target])
        else:
            name = getattr(node.target, "__name__", node.target)
            raise Error(f"the network cannot be exported: the format has nothing for `{name}`")

    def take_module(self, node: fx.Node, module: nn.Module) -> None:
        if isinstance(module, Spread | nn.Identity | nn.Dropout):
            self.names[node] = self.name_of(node.args[0])
        elif type(module) in _PLAIN_MODULES:
            self.add(node, _PLAIN_MODULES[type(module)])
        elif isinstance(module, nn.Conv2d) and _keeps_board(module):
            self.add(node, "conv", {"weight": module.weight, "bias": module.bias})
        elif isinstance(module, nn.Linear | Affine):
            op = "affine" if isinstance(module, Affine) else "dense"
            self.add(node, op, {"weight": module.weight, "bias": module.bias})
        elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d) and module.track_running_stats:
            self.add(node, "affine", _folded(module))
        elif isinstance(module, Gather):
            self.add(node, "gather", {"indices": module.indices.int()})
        elif isinstance(module, Pairs):
            self.add(node, "pairs")["scale"] = module.scale
        else:
            raise Error(f"the layer `{node.target}` cannot be exported: it is {module}")

    def name_of(self, argument: object) -> str:
        if not isinstance(argument, fx.Node):
            raise Error(f"the constant {argument} cannot be exported; use an Affine layer")
        return self.names[argument]

    def add(self, node: fx.Node, op: str, parts: dict[str, Tensor | None] | None = None) -> Any:
        name = self.names[node] = f"{len(self.layers)}.{node.name}"
        self.layers.append({"name": name, "op": op, "inputs": [self.name_of(x) for x in node.args]})
        for part, tensor in (parts or {}).items():
            if tensor is not None:
                self.store(f"{name}.{part}", tensor.detach().cpu())
        return self.layers[-1]

    def store(self, name: str, tensor: Tensor) -> None:
        if tensor.is_floating_point():
            tensor = tensor.half() if self.half and tensor.dim() > 1 else tensor.float()
            if not tensor.isfinite().all():
                raise Error(f"the network cannot be exported: `{name}` is NaN or infinite")
        self.tensors[name] = (_TYPES[tensor.dtype], list(tensor.shape), tensor.numpy().tobytes())


def is_network(path: Path) -> bool:
    """By its header alone."""
    with path.open("rb") as file:
        header = file.read(min(int.from_bytes(file.read(8), "little"), _MOST_HEADER_BYTES))
    try:
        return bool(json.loads(header)["__metadata__"]["format"] == FORMAT)
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def export(
    network: nn.Module,
    game: GameLike,
    path: str | os.PathLike[str],
    *,
    name: str = "",
    generation: int = 0,
    half: bool = False,
    force: bool = False,
) -> None:
    """Writes a module whose `forward(planes, globals)` returns the game's outputs by name.

    With `half` the weights take two bytes each. The file appears whole or not at all. It replaces
    another such network, but any other file only with `force`.
    """
    shape = layout(game)
    writer = _Writer(network, input_names(shape.game, network), half)
    with evaluation_mode(network):
        try:
            graph = _Tracer().trace(network)
        except Exception as error:  # Code that needs real tensors fails in all sorts of ways.
            raise Error(
                f"the network cannot be exported, since tracing it fails: {error}"
            ) from error
    for node in graph.nodes:
        writer.take(node)
    require_outputs(shape.game, writer.outputs)
    inputs = {key: getattr(shape, key) for key in ("planes", "globals", "width", "height")}
    metadata = {
        "format": FORMAT,
        "version": str(FORMAT_VERSION),
        "game": str(shape.game),
        "name": name,
        "generation": str(generation),
        "graph": json.dumps({"inputs": inputs, "layers": writer.layers, "outputs": writer.outputs}),
    }
    content = _core.safetensors_bytes(metadata, writer.tensors)
    write_output(path, content, kind="a Hornbeam network", is_of_kind=is_network, force=force)
