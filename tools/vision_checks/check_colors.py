"""convert_color, alpha_composite and join_alpha."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image
from skimage import color

from .harness import Array, Check, require_close, require_same_type
from .pictures import noise, photo

NAMES = {"gray": "GRAY", "hsv": "HSV", "ycrcb": "YCrCb", "lab": "Lab"}
# The largest differences from OpenCV for uint8 and float32; None where near_true_lab judges.
CONVERSIONS: dict[tuple[str, str], tuple[float | None, float | None]] = {
    ("rgb", "bgr"): (0, 0),
    ("rgb", "bgra"): (0, 0),
    ("rgba", "bgra"): (0, 0),
    ("bgra", "rgb"): (0, 0),
    ("gray", "rgb"): (0, 0),
    ("gray", "rgba"): (0, 0),
    ("rgb", "gray"): (0, 1e-6),
    ("bgra", "gray"): (0, 1e-6),
    ("rgb", "hsv"): (0, 0.01),
    ("bgr", "hsv"): (0, 0.01),
    ("hsv", "rgb"): (1, 1e-5),
    ("rgb", "ycrcb"): (0, 1e-6),
    ("ycrcb", "bgr"): (0, 1e-6),
    ("rgb", "lab"): (None, None),
    ("lab", "rgb"): (None, 1e-4),
}


def converted(image: Array, source: str, target: str) -> Array:
    if source == target:
        return image
    names = (NAMES.get(space, space.upper()) for space in (source, target))
    return np.atleast_3d(cv2.cvtColor(image, getattr(cv2, "COLOR_" + "2".join(names))))


def near_true_lab(image: Array, target: str, got: list[Array], opencv: list[Array]) -> None:
    """OpenCV's tables are off by up to 3, so scikit-image's float64 is the reference."""
    require_same_type(got[0], opencv[0])
    if image.dtype != np.uint8:
        # Its white differs in the fifth digit.
        require_close(got[0].astype(float), color.rgb2lab(image.astype(float)), 0.01)
        return
    scale, neutral = np.array([2.55, 1, 1]), np.array([0, 128, 128])
    if target == "lab":
        exact = color.rgb2lab(image) * scale + neutral
    else:
        exact = 255 * color.lab2rgb((image - neutral) / scale)
    require_close(got[0].astype(float), exact, 1)


def pillow_composite(background: Array, foreground: Array) -> Array:
    back, front = Image.fromarray(background).copy(), Image.fromarray(foreground)
    if back.mode == "RGBA":
        return np.asarray(Image.alpha_composite(back, front))
    back.paste(front, mask=front)
    return np.asarray(back)


def pillow_cut_out(image: Array, mask: Array) -> Array:
    picture = Image.fromarray(image).convert("RGBA")
    picture.putalpha(Image.fromarray(mask).convert("L"))
    return np.asarray(picture)


def conversion_checks(rgb: Array, label: str, timed: bool) -> Iterator[Check]:
    for (source, target), tolerances in CONVERSIONS.items():
        tolerance = tolerances[rgb.dtype != np.uint8]
        image = converted(rgb, "rgb", source)
        yield Check(
            f"convert_color {label} {source} to {target}",
            "convert_color",
            [image],
            {"source": source, "target": target},
            partial(converted, image, source, target),
            tolerance or 0,
            partial(near_true_lab, image, target) if tolerance is None else None,
            timed=timed,
        )


def checks() -> Iterator[Check]:
    floats = (noise(301, 401, 3) / 255).astype(np.float32)
    yield from conversion_checks(noise(601, 801, 3), "noise", timed=False)
    yield from conversion_checks(floats, "float32", timed=False)
    yield from conversion_checks(photo(), "1080p", timed=True)
    rgb = noise(301, 401, 3)
    yield Check(
        "convert_color rgb to ycbcr, beside Pillow, which rounds down",
        "convert_color",
        [rgb],
        {"target": "ycbcr"},
        lambda: np.asarray(Image.fromarray(rgb).convert("YCbCr")),
        1,
    )

    front = noise(301, 401, 4, seed=1)
    for back, tolerance in (rgb, 0), (noise(301, 401, 4), 1):
        yield Check(
            f"alpha_composite over {back.shape[2]} channels",
            "alpha_composite",
            [back, front],
            {},
            partial(pillow_composite, back, front),
            tolerance,
        )
    for image, mask in (rgb, front[..., 0]), (rgb[..., 0], front[..., 0] > 99):
        peer = partial(pillow_cut_out, image, mask)
        yield Check(f"join_alpha {image.shape} {mask.dtype}", "join_alpha", [image, mask], {}, peer)
    planes = [photo(), photo(channels=1)]
    yield Check("join_alpha 1080p", "join_alpha", planes, {}, lambda: cv2.merge(planes), timed=True)
