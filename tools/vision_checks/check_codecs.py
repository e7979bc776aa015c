"""The JPEG settings that match OpenCV's."""

from collections.abc import Iterator
from functools import partial

import cv2

from .harness import Array, Check, require_close
from .pictures import photo

SAMPLINGS = {
    "half": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420,
    "full": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
}


def encoded(bgr: Array, chroma: str) -> Array:
    settings = [cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, SAMPLINGS[chroma]]
    file: Array = cv2.imencode(".jpg", bgr, settings)[1]
    return file


def decoded_gray(file: Array) -> Array:
    image: Array = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)[..., None]
    return image


def decode_alike(got: list[Array], expected: list[Array]) -> None:
    ours, theirs = (cv2.imdecode(files[0], cv2.IMREAD_UNCHANGED) for files in (got, expected))
    require_close(ours, theirs)


def checks() -> Iterator[Check]:
    for shape in (1080, 1920, 3), (1001, 333, 3), (1001, 333, 1), (30, 41, 3):
        image = photo(*shape)
        bgr = image[..., ::-1].copy() if image.ndim == 3 else image
        for chroma in SAMPLINGS:
            yield Check(
                f"encode_image JPEG {shape} chroma {chroma}",
                "encode_image",
                [image],
                {"format": "jpeg", "chroma": chroma},
                partial(encoded, bgr, chroma),
                compare=decode_alike,
                timed=shape[0] == 1080,
            )
        file = encoded(bgr, "half")
        yield Check(
            f"decode_image JPEG {shape} stored_gray",
            "decode_image",
            [file],
            {"channels": 1, "stored_gray": True},
            partial(decoded_gray, file),
            timed=shape[0] == 1080,
        )
