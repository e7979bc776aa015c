"""Four networks that SameDiff saved, with outputs computed by NumPy in float64 from their weights.

The files also hold a loss and its labels, which the runs neither feed nor fetch.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from check import SHARED, Array, Arrays, Check, main, rounding_tolerance
from numpy.lib.stride_tricks import sliding_window_view
from samediff_file import read_arrays


def relu(x: Array) -> Array:
    return np.asarray(np.maximum(x, 0))


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def windows(x: Array, side: int, stride: int) -> Array:
    """[batch, channel, position..., tap...], of an x with its channels first."""
    axes = tuple(range(2, x.ndim))
    every = sliding_window_view(x, (side,) * len(axes), axes)
    return np.asarray(every[:, :, *[slice(None, None, stride)] * len(axes)])


def convolve(x: Array, weights: Array, bias: Array, stride: int) -> Array:
    """The weights are [tap..., input channel, output channel]."""
    patches = np.moveaxis(windows(x, weights.shape[0], stride), 1, -1)
    sums: Array = np.tensordot(patches, weights, weights.ndim - 1) + bias
    return np.moveaxis(sums, -1, 1)


def halve(x: Array) -> Array:
    """Max pooling."""
    return np.asarray(windows(x, 2, 2).max(axis=tuple(range(2 - x.ndim, 0))))


def mlp(x: Array, w: Arrays) -> Array:
    return np.asarray(np.tanh(x @ w["w0"] + w["b0"]) @ w["w1"] + w["b1"])


def lenet(x: Array, w: Arrays) -> Array:
    x = halve(relu(convolve(x.reshape(-1, 1, 28, 28), w["w0"], w["b0"], 1)))
    x = halve(relu(convolve(x, w["w2"], w["b2"], 1)))
    return np.asarray(relu(x.reshape(-1, 800) @ w["w4"] + w["b4"]) @ w["w5"] + w["b5"])


def cnn3d(x: Array, w: Arrays) -> Array:
    x = halve(relu(convolve(x, w["w0"], w["b0"], 2)))
    return np.asarray(x.reshape(-1, 8) @ w["w4"] + w["b4"])


def rnn(x: Array, w: Arrays) -> Array:
    """An LSTM with peepholes over [batch, time, feature], averaged over time."""
    cell, hidden = w["cLast"], w["yLast"]
    peep_in, peep_forget, peep_out = np.split(w["inputPeepholeWeights"], 3)
    states = []
    for step in x.transpose(1, 0, 2):
        sums = step @ w["weights"] + hidden @ w["rWeights"] + w["bias"]
        admit, keep, news, emit = np.split(sums, 4, axis=1)
        admit, keep = sigmoid(admit + peep_in * cell), sigmoid(keep + peep_forget * cell)
        cell = keep * cell + admit * np.tanh(news)
        hidden = sigmoid(emit + peep_out * cell) * np.tanh(cell)
        states.append(hidden)
    return np.asarray(np.mean(states, axis=0) @ w["w1"] + w["b1"])


def make(
    folder: Path,
    file: str,
    network: Callable[[Array, Arrays], Array],
    logits_name: str,
    shapes: list[tuple[int, ...]],
) -> None:
    # None is deeper than five layers, or sums more than 800 products.
    check = Check(folder, "model.fb", rounding_tolerance(depth=5, terms=800))
    shutil.copyfile(SHARED / "reference/samediff-models" / file, check.model)
    weights = read_arrays(check.model)
    random = np.random.default_rng(0)
    for shape in shapes:
        # All the weights are positive, so inputs of one sign would saturate every activation.
        x = random.normal(0, 0.2, shape).astype(np.float32)
        logits = network(x.astype(np.float64), weights)
        outputs = {logits_name: logits, "out": softmax(logits)}
        check.add_run(
            f"batch {shape[0]}", {"in": x}, {k: y.astype(np.float32) for k, y in outputs.items()}
        )
    check.finish()


def make_all(folder: Path) -> None:
    digits: list[tuple[int, ...]] = [(1, 784), (7, 784)]
    make(folder / "mlp", "MLPMnistSD.fb", mlp, "add_1", digits)
    make(folder / "lenet", "LenetMnistSD.fb", lenet, "add_1", digits)
    make(folder / "cnn3d", "Cnn3dSynthetic.fb", cnn3d, "add", [(1, 3, 8, 8, 8), (5, 3, 8, 8, 8)])
    make(folder / "rnn", "RnnCsvSequenceClassification1.fb", rnn, "add", [(10, 3, 60)])


if __name__ == "__main__":
    main({"samediff": make_all})
