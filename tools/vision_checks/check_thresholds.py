"""threshold, threshold_otsu and threshold_adaptive."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import cv2
import numpy as np
from skimage import filters

from .harness import Array, Check, Mismatch, require_same_type
from .pictures import noise, photo

MODES = {
    "binary": cv2.THRESH_BINARY,
    "inverted": cv2.THRESH_BINARY_INV,
    "truncate": cv2.THRESH_TRUNC,
    "to_zero": cv2.THRESH_TOZERO,
    "to_zero_inverted": cv2.THRESH_TOZERO_INV,
}
METHODS = {"mean": cv2.ADAPTIVE_THRESH_MEAN_C, "gaussian": cv2.ADAPTIVE_THRESH_GAUSSIAN_C}


def fixed(image: Array, level: float, mode: str) -> Array:
    return np.asarray(cv2.threshold(image, level, 200, MODES[mode])[1])


def opencv_otsu(image: Array) -> tuple[Array, np.int32]:
    level, mask = cv2.threshold(image, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    return mask, np.int32(level)


def skimage_otsu(image: Array) -> tuple[Array, np.int32]:
    level = filters.threshold_otsu(image)
    return (image > level).astype(np.uint8) * 255, np.int32(level)


def equal_but_for_ties(image: Array, size: int, got: list[Array], expected: list[Array]) -> None:
    """A Gaussian mean within float32's rounding of a half may go either way."""
    require_same_type(got[0], expected[0])
    means = cv2.GaussianBlur(image.astype(float), (size, size), 0, borderType=cv2.BORDER_REPLICATE)
    if wrong := np.count_nonzero((got[0] != expected[0]) & (np.abs(means % 1 - 0.5) > 2e-4)):
        raise Mismatch(f"{wrong} samples differ")


def adaptive(
    image: Array, method: str, size: int, offset: float, inverted: bool, timed: bool = False
) -> Check:
    mode = MODES["inverted" if inverted else "binary"]
    return Check(
        f"threshold_adaptive {list(image.shape)} {method} {size} {offset}{' inverted' * inverted}",
        "threshold_adaptive",
        [image],
        {"size": size, "method": method, "offset": offset, "inverted": inverted},
        partial(cv2.adaptiveThreshold, image, 255, METHODS[method], mode, size, offset),
        compare=partial(equal_but_for_ties, image, size)
        if method == "gaussian" and size > 9
        else None,
        timed=timed,
    )


def checks() -> Iterator[Check]:
    gray = photo(channels=1)
    cases = [(noise(67, 83, 3), level) for level in (-3, 0, 127.5, 255)]
    cases += [(noise(67, 83, dtype=np.int16), -99.5), (noise(67, 83, dtype=np.uint16), 999)]
    cases += [(noise(67, 83, dtype=dtype), 0.3) for dtype in (np.float32, np.float64)]
    large = [(gray, 127.0), (gray.astype(np.float32), 127.0)]
    for (image, level), mode in [*product(cases, MODES), *product(large, ["binary"])]:
        yield Check(
            f"threshold {image.dtype}{list(image.shape)} {mode} {level}",
            "threshold",
            [image],
            {"level": level, "mode": mode, "max_value": 200},
            partial(fixed, image, level, mode),
            timed=image.size == gray.size,
        )
    for image, peer in product(
        (gray, noise(67, 83), gray[:200, :300]), (opencv_otsu, skimage_otsu)
    ):
        yield Check(
            f"threshold_otsu {list(image.shape)} {peer.__name__}",
            "threshold_otsu",
            [image],
            {},
            partial(peer, image),
            timed=image is gray and peer is opencv_otsu,
        )
    for method in METHODS:
        for size, (offset, inverted) in product(
            (3, 5, 7, 9, 11, 15, 31, 151), ((2, False), (-1.5, False), (2.5, True))
        ):
            yield adaptive(photo(97, 131, 1), method, size, offset, inverted)
        for size in 11, 51:
            yield adaptive(gray, method, size, 2, False, timed=True)
