"""The ops that are timed, each as ndops, NumPy and PyTorch spell it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from .library import Array

# The side of a square float32 matrix: 16 KB, 1 MB and 41 MB.
LARGE = "large"
SIZES = {"small": 64, "cached": 512, LARGE: 3200}
TOP = 10


@dataclass(frozen=True)
class Case:
    name: str
    op: str
    inputs: str  # Names in operands(), with spaces between. One with .T is a transposed view.
    numpy: Callable[..., Any]
    torch: Callable[..., Any]
    attributes: Mapping[str, object] = field(default_factory=dict)
    # For an op that memory should bound, how many matrices it must read and write.
    traffic: float | None = None


def operands(side: int) -> dict[str, Array]:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32)

    x = normal(side, side)
    return {
        "x": x,
        "y": normal(side, side),
        "positive": np.abs(x) + np.float32(0.01),
        "row": normal(side),
        "column": normal(side, 1),
        "scalar": np.array(1.5, np.float32),
        "order": random.permutation(side),
        "half_order": random.permutation(side)[: side // 2],
        "half": normal(side // 2, side),
        # Each row is another rotation of one random order.
        "places": random.permutation(side)[(np.arange(side)[:, None] + np.arange(side)) % side],
    }


def numpy_softmax(x: Array) -> Array:
    powers: Array = x - x.max(1, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(1, keepdims=True)
    return powers


def numpy_scatter_add(x: Array, rows: Array, updates: Array) -> Array:
    """Right only because no row repeats, but much faster than add.at."""
    result = x.copy()
    result[rows] += updates
    return result


def numpy_scatter_elements(x: Array, places: Array, updates: Array) -> Array:
    result = x.copy()
    np.put_along_axis(result, places, updates, 1)
    return result


def numpy_top_k(x: Array) -> Array:
    places = np.argpartition(x, -TOP, 1)[:, -TOP:]
    return np.sort(np.take_along_axis(x, places, 1))[:, ::-1]


def alike(name: str, inputs: str, traffic: float, op: str = "") -> Case:
    op = op or name
    return Case(name, op, inputs, getattr(np, op), getattr(torch, op), traffic=traffic)


def along(axis: int, op: str, method: str, torch_method: str = "") -> Case:
    """The peers' methods have less overhead than their functions."""
    in_numpy, in_torch = getattr(np.ndarray, method), getattr(torch.Tensor, torch_method or method)
    is_scan = method == "cumsum"
    return Case(
        f"{method} axis {axis}",
        op,
        "x",
        lambda x: in_numpy(x, axis),
        lambda x: in_torch(x, axis),
        {"axis" if is_scan else "axes": axis},
        2 if is_scan else 1,
    )


CASES = [
    alike("add", "x y", 3),
    alike("add row", "x row", 2, "add"),
    alike("multiply column", "x column", 2, "multiply"),
    alike("multiply scalar", "x scalar", 2, "multiply"),
    alike("exp", "x", 2),
    alike("log", "positive", 2),
    alike("tanh", "x", 2),
    alike("sin", "x", 2),
    Case("sum all", "reduce_sum", "positive", np.ndarray.sum, torch.sum, traffic=1),
    *(along(axis, "reduce_sum", "sum") for axis in (0, 1)),
    *(along(axis, "reduce_max", "max", "amax") for axis in (0, 1)),
    *(along(axis, "argmax", "argmax") for axis in (0, 1)),
    Case("softmax", "softmax", "x", numpy_softmax, lambda x: x.softmax(1), traffic=2),
    Case("transpose", "identity", "x.T", np.ndarray.copy, torch.Tensor.contiguous, traffic=2),
    Case(
        "concat",
        "concat",
        "x y",
        lambda *parts: np.concatenate(parts, 1),
        lambda *parts: torch.cat(parts, 1),
        {"axis": 1},
        4,
    ),
    Case(
        "gather rows",
        "gather",
        "x order",
        lambda x, i: x.take(i, 0),
        lambda x, i: x.index_select(0, i),
        traffic=2,
    ),
    Case(
        "gather elements",
        "gather_elements",
        "x places",
        lambda x, i: np.take_along_axis(x, i, 1),
        lambda x, i: x.gather(1, i),
        {"axis": 1},
        4,
    ),
    Case(
        "scatter rows",
        "scatter_add",
        "x half_order half",
        numpy_scatter_add,
        lambda x, i, u: x.index_add(0, i, u),
        traffic=2.5,
    ),
    Case(
        "scatter elements",
        "scatter_elements",
        "x places y",
        numpy_scatter_elements,
        lambda x, i, u: x.scatter(1, i, u),
        {"axis": 1},
        5,
    ),
    *(along(axis, "cumsum", "cumsum") for axis in (0, 1)),
    Case("sort", "sort", "x", np.sort, lambda x: x.sort()[0]),
    Case("top-k", "top_k", "x", numpy_top_k, lambda x: x.topk(TOP)[0], {"k": TOP}),
]
