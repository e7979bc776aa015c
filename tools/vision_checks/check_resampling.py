"""resample in each of its presets and ranks, and gaussian_blur."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image

from .harness import Array, Check
from .pictures import photo

OPENCV_METHODS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "lanczos": cv2.INTER_LANCZOS4,
    "area": cv2.INTER_AREA,
}
PILLOW_METHODS = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
}


def resized(image: Array, size: tuple[int, int], method: str, like: str) -> Array:
    if image.ndim == 4:
        return np.stack([resized(one, size, method, like) for one in image])
    if like == "pillow":
        return np.asarray(Image.fromarray(image).resize(size[::-1], PILLOW_METHODS[method]))
    result: Array = cv2.resize(image, size[::-1], interpolation=OPENCV_METHODS[method])
    return result


def checks() -> Iterator[Check]:
    color = photo(97, 131)
    for image in photo(97, 131, 1), color, np.stack([color, color[::-1]]):
        for like, tolerance in ("pillow", 0), ("opencv", 1):
            for method in OPENCV_METHODS:
                for size in (40, 57), (150, 201):
                    yield Check(
                        f"resample {like} {method} rank {image.ndim} to {size}",
                        "resample",
                        [image],
                        {"size": size, "method": method, "like": like},
                        partial(resized, image, size, method, like),
                        tolerance,
                    )
    yield Check(
        "resample 1080p to 640x640",
        "resample",
        [photo()],
        {"size": (640, 640), "like": "opencv"},
        partial(resized, photo(), (640, 640), "linear", "opencv"),
        1,
        timed=True,
    )
    yield Check(
        "gaussian_blur 1080p 5x5",
        "gaussian_blur",
        [photo()],
        {"size": 5},
        partial(cv2.GaussianBlur, photo(), (5, 5), 0),
        1,
        timed=True,
    )
