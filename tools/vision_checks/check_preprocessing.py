"""letterbox, its inverses and normalize_image."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageOps

from .harness import Array, Check
from .pictures import noise, photo

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
PILLOW_CUBIC = {"like": "pillow", "method": "cubic"}


def opencv_letterbox(image: Array, side: int, stride: int, centered: bool) -> tuple[Array, Array]:
    height, width = image.shape[:2]
    scale = side / max(height, width)
    rows, columns = round(height * scale), round(width * scale)
    spare = [-length % stride if stride else side - length for length in (rows, columns)]
    top, left = (amount // 2 if centered else 0 for amount in spare)
    result = cv2.copyMakeBorder(
        cv2.resize(image, (columns, rows)),
        *(top, spare[0] - top, left, spare[1] - left),
        cv2.BORDER_CONSTANT,
        value=(114,) * 4,
    )
    return result, np.array([columns / width, rows / height, left, top, width, height], np.float32)


def pillow_letterbox(image: Array) -> Array:
    picture = Image.fromarray(image)
    return np.asarray(
        ImageOps.pad(picture, (96, 64), Image.Resampling.BICUBIC, (1, 2, 3), centering=(0, 0))
    )


def opencv_inverse(points: Array, transform: Array) -> Array:
    scale_x, scale_y, left, top = map(float, transform[:4])
    matrix = cv2.invertAffineTransform(np.array([[scale_x, 0, left], [0, scale_y, top]]))
    moved = cv2.transform(points.reshape(-1, 1, 2), matrix)
    return np.asarray(np.clip(moved, 0, transform[4:]).reshape(points.shape))


def opencv_blob(image: Array, reverse: bool) -> Array:
    return np.asarray(cv2.dnn.blobFromImage(image, 1 / 58, None, (124, 116, 104), reverse))


def plain_normalization(images: Array) -> Array:
    return np.asarray((images / 255 - MEAN) / STD, np.float32)


def checks() -> Iterator[Check]:
    for shape in (1080, 1920, 3), (333, 217, 3), (45, 700, 1), (501, 500, 4):
        for stride, centered in (0, True), (32, True), (0, False):
            image = photo(*shape)
            yield Check(
                f"letterbox {shape} stride {stride} centered {centered}",
                "letterbox",
                [image],
                {"size": (640, 640), "stride": stride, "centered": centered},
                partial(opencv_letterbox, image, 640, stride, centered),
                1,
                timed=shape[0] == 1080 and centered,
            )
    for image in photo(333, 217), photo(30, 71):
        yield Check(
            f"letterbox {image.shape} like pillow",
            "letterbox",
            [image],
            {"size": (64, 96), "fill": (1, 2, 3), "centered": False} | PILLOW_CUBIC,
            partial(pillow_letterbox, image),
        )
    transform = opencv_letterbox(photo(333, 217), 640, 0, True)[1]
    for op, columns in ("unletterbox_boxes", 4), ("unletterbox_points", 2):
        points = 640 * noise(300, columns, dtype=np.float32)
        peer = partial(opencv_inverse, points, transform)
        yield Check(op, op, [points, transform], {}, peer, 1e-3)
    for size, reverse in ((640, 640), False), ((224, 224), True), ((1080, 1920), True):
        yield Check(
            f"normalize_image {size} reversed {reverse}",
            "normalize_image",
            [photo(*size)],
            {"scale": 1, "mean": (124, 116, 104), "std": 58, "reverse_channels": reverse},
            partial(opencv_blob, photo(*size), reverse),
            1e-6,
            timed=True,
        )
    batch = noise(2, 31, 45, 3)
    yield Check(
        "normalize_image channels last",
        "normalize_image",
        [batch],
        {"mean": MEAN, "std": STD, "data_format": "channels_last"},
        partial(plain_normalization, batch),
        1e-6,
    )
