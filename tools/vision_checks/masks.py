"""Masks for the checks of regions and drawing."""

import cv2
import numpy as np

from .harness import Array
from .pictures import noise


def blobs(height: int, width: int, grain: int, share: float = 0.4, seed: int = 0) -> Array:
    """A mask of 0 and 255, with features of about `grain` pixels that cover `share` of it."""
    coarse = noise(height // grain + 1, width // grain + 1, dtype=np.float32, seed=seed)
    smooth = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.where(smooth > np.quantile(smooth, 1 - share), 255, 0).astype(np.uint8)
