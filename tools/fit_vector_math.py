"""Prints the coefficients in blas/vector_math-inl.h, lowest power first. Needs NumPy."""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def nodes(low: float, high: float, count: int = 1500) -> Array:
    """Chebyshev's, which crowd where a polynomial's error grows fastest."""
    cosines = np.cos(np.pi * (np.arange(count) + 0.5) / count)
    return np.array((low + high) / 2 + (high - low) / 2 * cosines)


def fit(
    name: str,
    x: Array,
    y: Array,
    weight: Array,
    top: int,
    bottom: int = 0,
    constant: float | None = None,
) -> None:
    """Minimises the greatest |weight * (P(x) / Q(x) - y)| by Lawson's reweighted least squares.

    P has degree `top`, and Q degree `bottom` with Q(0) = 1. `constant` fixes P(0).
    """
    first = 0 if constant is None else 1
    fixed = [] if constant is None else [constant]
    columns = [x**k for k in range(first, top + 1)] + [-y * x**k for k in range(1, bottom + 1)]
    basis = np.stack(columns, axis=1)
    scale = np.abs(basis).max(axis=0)
    emphasis, q_values = np.ones_like(x), np.ones_like(x)
    for _ in range(200):
        rows = np.sqrt(emphasis) * weight / q_values
        wanted = (y - sum(fixed)) * rows
        solution = np.linalg.lstsq(basis / scale * rows[:, None], wanted)[0] / scale
        p = [*fixed, *solution[: top + 1 - first]]
        q = [1, *solution[top + 1 - first :]]
        q_values = np.polyval(q[::-1], x)
        error = np.abs(weight * (np.polyval(p[::-1], x) / q_values - y))
        emphasis *= error / (emphasis * error).mean()
    print(f"{name}: error {error.max():.2g}")
    for polynomial in (p, q) if bottom else (p,):
        print("  " + ", ".join(f"{np.float32(c)!s}F" for c in polynomial))


r = nodes(-np.log(2) / 2, np.log(2) / 2)
fit("exp(r)", r, np.exp(r), np.exp(-r), 5, constant=1)
fit("expm1(r) / r", r, np.expm1(r) / r, r / np.expm1(r), 5, constant=1)

f = nodes(-0.5, 0.5)
fit("2^f", f, 2**f, 2**-f, 5, constant=1)

f = nodes(np.sqrt(0.5) - 1, np.sqrt(2) - 1)
fit("(log1p(f) - f) / f^2", f, (np.log1p(f) - f) / f**2, f**2 / np.abs(np.log1p(f)), 7)

a = nodes(0, 9)
fit("tanh(a) / a in a^2", a * a, np.tanh(a) / a, a / np.tanh(a), 4, 4, constant=1)

a = nodes(0, 4)
erf = np.array([math.erf(value) for value in a])
fit("erf(a) / a in a^2", a * a, erf / a, a / erf, 5, 5)

# GELU's error is the tail's times a, and near 0 it is the tail's relative error that counts.
a = nodes(0, 6)
tail = np.array([math.erfc(value / math.sqrt(2)) / 2 for value in a])
weight = np.log(2) * tail * np.maximum(a, 2)
fit("log2 of the normal tail", a, np.log2(tail), weight, 6, constant=-1)
