"""warp_affine, warp_perspective, perspective_transform and crop_quads."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import cv2
import numpy as np

from .harness import Array, Check, Mismatch, require_close, require_same_type
from .pictures import noise, photo

METHODS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}
BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "reflect": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT,
    "edge": cv2.BORDER_REPLICATE,
    "wrap": cv2.BORDER_WRAP,
}
FILL = 90


def corners(height: int, width: int) -> Array:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)


def matrices(height: int, width: int) -> dict[str, Array]:
    moved = np.array([[-0.1, 0.13], [0.93, -0.07], [1.09, 1.02], [0.11, 0.87]]) * (width, height)
    return {
        "warp_affine": cv2.getRotationMatrix2D((width / 2, height / 2), 17, 1.1),
        "warp_perspective": cv2.getPerspectiveTransform(
            corners(height, width), moved.astype(np.float32)
        ),
    }


def warped(image: Array, matrix: Array, size: tuple[int, int], method: str, border: str) -> Array:
    warp = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    return np.asarray(
        warp(image, matrix, size[::-1], None, METHODS[method], BORDERS[border], (FILL,) * 4)
    )


def nearly_all_equal(got: list[Array], expected: list[Array]) -> None:
    """Where a place is within float32's rounding of halfway, either neighbour is nearest.

    That is 2^-12 at 2048, to either side and along two axes: one pixel in a thousand.
    """
    require_same_type(got[0], expected[0])
    if (share := np.mean(got[0] != expected[0])) > 1e-3:
        raise Mismatch(f"{share:.2%} of the samples differ")


def warp_check(
    op: str, image: Array, size: tuple[int, int], method: str, border: str, timed: bool = False
) -> Check:
    matrix = matrices(*image.shape[:2])[op]
    return Check(
        f"{op} {image.dtype}{list(image.shape)} {method} {border}",
        op,
        [image, matrix],
        {"size": size, "method": method, "border": border, "fill": FILL},
        partial(warped, image, matrix, size, method, border),
        1 if image.dtype == np.uint8 else 0.05,
        nearly_all_equal if method == "nearest" else None,
        timed=timed,
    )


def opencv_crops(image: Array, quads: Array, size: tuple[int, int]) -> Array:
    transforms = (cv2.getPerspectiveTransform(quad, corners(*size)) for quad in quads)
    return np.stack([warped(image, matrix, size, "linear", "edge") for matrix in transforms])


def move_alike(quads: Array, got: list[Array], expected: list[Array]) -> None:
    """OpenCV multiplies the points in float32, so only the maps' effects can be compared."""
    require_same_type(got[0], expected[0])
    for quad, ours, theirs in zip(quads.astype(np.float64), got[0], expected[0], strict=True):
        moved = (cv2.perspectiveTransform(quad[None], matrix) for matrix in (ours, theirs))
        require_close(next(moved), next(moved), 0.01)
        require_close(ours[2, 2], theirs[2, 2])


def checks() -> Iterator[Check]:
    images = [photo(97, 131, channels) for channels in (1, 3, 4)]
    images.append(photo(97, 131).astype(np.float32))
    for op in "warp_affine", "warp_perspective":
        for image, method, border in product(images, METHODS, BORDERS):
            yield warp_check(op, image, (110, 150), method, border)
        for method in METHODS:
            yield warp_check(op, photo(), (1080, 1920), method, "constant", timed=True)
    for image in photo(channels=1), photo(channels=4), photo().astype(np.float32):
        yield warp_check("warp_affine", image, (1080, 1920), "linear", "constant", timed=True)
    yield warp_check("warp_affine", photo(), (1080, 1920), "linear", "reflect", timed=True)

    jitter = 16 * noise(40, 4, 2, dtype=np.float32)
    places = noise(40, 1, 2, dtype=np.float32, seed=1) * np.array([1700, 1050], np.float32)
    quads = corners(40, 260) + jitter + places
    yield Check(
        "perspective_transform",
        "perspective_transform",
        [quads, corners(48, 320)],
        {},
        lambda: np.stack([cv2.getPerspectiveTransform(quad, corners(48, 320)) for quad in quads]),
        compare=partial(move_alike, quads),
    )
    yield Check(
        "crop_quads 40 of 48x320",
        "crop_quads",
        [photo(), quads],
        {"size": (48, 320)},
        partial(opencv_crops, photo(), quads, (48, 320)),
        1,
        timed=True,
    )
