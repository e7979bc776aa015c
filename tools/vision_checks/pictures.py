"""Inputs for the checks."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from skimage import data

from .harness import Array


@cache
def photo(height: int = 1080, width: int = 1920, channels: int = 3) -> Array:
    """scikit-image's astronaut (NASA, public domain) as uint8: [H, W] for one channel."""
    rgb: Array = cv2.resize(data.astronaut(), (width, height), interpolation=cv2.INTER_CUBIC)
    if channels == 3:
        return rgb
    gray: Array = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return gray if channels == 1 else np.dstack([rgb, gray[::-1]])


def noise(*shape: int, dtype: Any = np.uint8, seed: int = 0) -> Array:
    """Uniform over an integer dtype's range, or from 0 to 1."""
    random = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return np.asarray(random.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    return random.random(shape).astype(dtype)
