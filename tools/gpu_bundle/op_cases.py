"""The ops that timings.py times, with the same calls in PyTorch and CuPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Takes the library's module, then the inputs as its arrays.
PeerCall = Callable[..., Any]


@dataclass
class Case:
    name: str
    op: str
    inputs: list[Array]
    attributes: dict[str, object] = field(default_factory=dict)
    # The bytes that it must read and write, if that is what limits it.
    traffic: int = 0
    torch: PeerCall | None = None
    cupy: PeerCall | None = None


def channels_last(layer: PeerCall) -> PeerCall:
    """Lets a PyTorch layer take and give [N, H, W, C], by views."""
    return lambda t, x, *rest: layer(t.nn.functional, x.permute(0, 3, 1, 2), *rest).permute(
        0, 2, 3, 1
    )


def elementwise_cases(x: Array) -> Iterator[Case]:
    """The first is the plain copy that the others are measured against."""
    both = 2 * x.nbytes
    yield Case("copy", "identity", [x], {}, both, lambda _, a: a.clone(), lambda _, a: a.copy())
    half = x.astype(np.float16)

    def add(_: object, a: Any, b: Any) -> object:
        return a + b

    for name, left, right in (("float32", x, x), ("float16", half, half), ("a row", x, x[0])):
        traffic = 2 * left.nbytes + right.nbytes
        yield Case(f"add {name}", "add", [left, right], {}, traffic, add, add)
    yield Case("add 1,000 elements", "add", [x[0, :1000], x[1, :1000]], {}, 0, add, add)
    yield Case("exp", "exp", [x], {}, both, lambda _, a: a.exp(), lambda c, a: c.exp(a))
    yield Case("gelu", "gelu", [x], {}, both, lambda t, a: t.nn.functional.gelu(a))
    yield Case(
        "cast to float16",
        "cast",
        [x],
        {"dtype": "float16"},
        x.nbytes + half.nbytes,
        lambda _, a: a.half(),
        lambda _, a: a.astype("float16"),
    )


def reduction_cases(x: Array) -> Iterator[Case]:
    def reduction(name: str, op: str, method: str, axes: tuple[int, ...]) -> Case:
        def call(_: object, a: Any) -> object:
            return getattr(a, method)(axes if len(axes) > 1 else axes[0])

        return Case(name, op, [x], {"axes": ",".join(map(str, axes))}, x.nbytes, call, call)

    yield reduction("sum of all", "reduce_sum", "sum", (0, 1))
    yield reduction("sum of rows", "reduce_sum", "sum", (1,))
    yield reduction("sum of columns", "reduce_sum", "sum", (0,))
    yield reduction("argmax of rows", "argmax", "argmax", (1,))
    rows = x.reshape(-1, len(x) // 8)
    both = 2 * x.nbytes
    yield Case("softmax", "softmax", [rows], {}, both, lambda _, a: a.softmax(1))
    yield Case(
        "layer norm",
        "layer_norm",
        [rows, rows[0], rows[1]],
        {},
        both,
        lambda t, a, scale, bias: t.nn.functional.layer_norm(a, scale.shape, scale, bias),
    )

    def cumsum(_: object, a: Any) -> object:
        return a.cumsum(1)

    yield Case("cumsum of rows", "cumsum", [x], {"axis": 1}, both, cumsum, cumsum)


def ordering_cases(x: Array) -> Iterator[Case]:
    def gather(_: object, a: Any, indices: Any) -> object:
        return a[indices]

    def sort(library: Any, a: Any) -> object:
        return library.sort(a)

    order = np.random.default_rng(4).permutation(len(x))
    yield Case("gather rows", "gather", [x, order], {}, 2 * x.nbytes, gather, gather)
    some = x[: len(x) // 8]
    yield Case("sort rows", "sort", [some], {}, 0, lambda _, a: a.sort().values, sort)
    yield Case("sort all", "sort", [some.ravel()], {}, 0, lambda _, a: a.sort().values, sort)
    yield Case("top 10 of rows", "top_k", [some], {"k": 10}, 0, lambda _, a: a.topk(10).values)


def image_cases(x: Array) -> Iterator[Case]:
    side = len(x)
    random = np.random.default_rng(1)
    photo = random.integers(0, 256, (1, side, side, 3), np.uint8)
    yield Case("grey uint8", "rgb_to_grayscale", [photo], {}, photo.nbytes * 4 // 3)
    boxes = np.sort(random.random((1, 1000, 2, 2), np.float32), axis=2).reshape(1, -1, 4)
    yield Case("draw 1000 boxes", "draw_bounding_boxes", [photo, boxes], {}, 2 * photo.nbytes)
    features = x.reshape(16, side // 32, side // 32, 64)
    pool = channels_last(lambda f, a: f.max_pool2d(a, 2))
    yield Case("max pool 2x2", "maxpool2d", [features], {"kernel": 2}, x.nbytes * 5 // 4, pool)
    frames = x.ravel()[: x.size * 3 // 4].reshape(16, side // 8, side // 8, 3)
    size = side * 5 // 64
    yield Case(
        "resample linear",
        "resample",
        [frames],
        {"size": f"{size},{size}", "like": "torch"},
        0,
        channels_last(lambda f, a: f.interpolate(a, size, mode="bilinear")),
    )


def labelling_cases(side: int) -> Iterator[Case]:
    def label(_: object, mask: object) -> object:
        return import_module("cupyx.scipy.ndimage").label(mask)

    random = np.random.default_rng(2)
    for name, grain in (("noise", 1), ("blobs", 32)):
        coarse = random.random((side // grain, side // grain)) < 0.5
        mask = coarse.repeat(grain, 0).repeat(grain, 1).astype(np.uint8)
        yield Case(f"label {name}", "connected_components", [mask], cupy=label)
    squares = np.arange((side // 32) ** 2, dtype=np.int32).reshape(side // 32, -1)
    labels = squares.repeat(32, 0).repeat(32, 1)
    yield Case("component stats", "component_stats", [labels], {}, labels.nbytes)


def product_cases(side: int) -> Iterator[Case]:
    random = np.random.default_rng(3)

    def normal(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32)

    def matmul(_: object, a: Any, b: Any) -> object:
        return a @ b

    for dtype in ("float32", "float16"):
        x = normal(side, side).astype(dtype)
        yield Case(f"matmul {dtype}", "matmul", [x, x], torch=matmul, cupy=matmul)

    def convolve(functional: Any, images: Any, weights: Any) -> object:
        groups = images.shape[1] // weights.shape[2]
        return functional.conv2d(images, weights.permute(3, 2, 0, 1), groups=groups)

    batch = max(side // 128, 1)
    for name, size, kernel, channels, groups in (
        ("3x3", 58, 3, 64, 1),
        ("3x3", 16, 3, 256, 1),
        ("1x1", 28, 1, 256, 1),
        ("depthwise", 58, 3, 144, 144),
    ):
        images = normal(batch, size, size, channels)
        weights = normal(kernel, kernel, channels // groups, channels)
        yield Case(
            f"conv {name}, {channels} channels",
            "convolution",
            [images, weights],
            {"groups": groups},
            torch=channels_last(convolve),
        )
    yield Case(
        "attention, 12 heads of 64",
        "attention",
        [normal(batch // 4 + 1, 12, side // 8, 64) for _ in range(3)],
        {"divide_by_root_depth": "true"},
        torch=lambda t, *qkv: t.nn.functional.scaled_dot_product_attention(*qkv),
    )


def all_cases(side: int) -> Iterator[Case]:
    x = np.random.default_rng(1).random((side, side), np.float32)
    for family in (elementwise_cases, reduction_cases, ordering_cases, image_cases):
        yield from family(x)
    yield from labelling_cases(side // 2)
    yield from product_cases(side // 2)
