"""Outlines, polygons and overlays. No peer has the font."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw
from skimage import color, draw
from torchvision.utils import draw_segmentation_masks

from .harness import Array, Check
from .masks import blobs
from .pictures import noise, photo


def outlined(image: Array, boxes: Array, colors: Array, thickness: int) -> Array:
    canvas = Image.fromarray(image)
    for box, ink in zip(boxes[::-1].tolist(), colors[::-1].tolist(), strict=True):
        ImageDraw.Draw(canvas).rectangle(box, outline=tuple(ink), width=thickness)
    return np.asarray(canvas)


def polygons(
    image: Array, sets: Array, colors: Array, thickness: int, closed: bool, filled: bool
) -> Array:
    """OpenCV's thin lines, widened by a square, and scikit-image's insides."""
    canvas = image.copy()
    for points, ink in zip(sets[::-1], colors[::-1], strict=True):
        mask = cv2.polylines(np.zeros(image.shape[:2], np.uint8), [points], closed or filled, (1,))
        mask = cv2.dilate(mask, np.ones((thickness, thickness), np.uint8))
        if filled:
            mask[draw.polygon(points[:, 1], points[:, 0])] = 1
        canvas[mask > 0] = ink
    return canvas


def tinted_by_torchvision(image: Array, masks: Array, colors: Array) -> Array:
    planes = torch.from_numpy(image).permute(2, 0, 1)
    inks = [tuple(ink) for ink in colors.tolist()]
    return np.asarray(
        draw_segmentation_masks(planes, torch.from_numpy(masks), 0.4, inks).permute(1, 2, 0)
    )


def tinted_by_skimage(image: Array, labels: Array, colors: Array) -> Array:
    tinted = color.label2rgb(labels, image, colors, alpha=0.4, bg_color=None, saturation=1)
    return np.asarray(tinted, np.float32)


def checks() -> Iterator[Check]:
    image = photo(200, 301)
    count = 30
    colors = noise(count, 3)
    # The command takes inputs by position, so those before the colours are given too.
    items: list[Array] = [np.arange(count), np.zeros(count, np.int32), colors]
    corners = noise(count, 2, dtype=np.float32) * np.array([280, 180], np.float32)
    boxes = np.hstack([corners, corners + 12 + 90 * noise(count, 2, dtype=np.float32, seed=1)])
    sets = (noise(count, 5, 2, dtype=np.float32) * [301, 200]).astype(np.int32)
    for thickness in 1, 2, 5:
        yield Check(
            f"draw_detections {thickness}",
            "draw_detections",
            [image, boxes, np.ones(count), *items],
            {"thickness": thickness, "show_labels": False},
            partial(outlined, image, boxes, colors, thickness),
        )
        for closed, filled in (True, False), (False, False), (True, True):
            yield Check(
                f"draw_polygons {thickness} closed={closed} filled={filled}",
                "draw_polygons",
                [image, sets.reshape(-1, 2), 5 * np.arange(count + 1), *items],
                {"thickness": thickness, "closed": closed, "filled": filled},
                partial(polygons, image, sets, colors, thickness, closed, filled),
            )

    labels = cv2.connectedComponents(blobs(200, 301, 12))[1]
    masks = labels == np.arange(1, count + 1)[:, None, None]
    yield Check(
        "overlay_masks",
        "overlay_masks",
        [image, masks, *items],
        {"opacity": 0.4},
        partial(tinted_by_torchvision, image, masks, colors),
        1,  # torchvision truncates.
    )
    unit_image, unit_colors = (np.divide(x, 255, dtype=np.float32) for x in (image, colors[:7]))
    yield Check(
        "overlay_labels",
        "overlay_labels",
        [unit_image, labels, unit_colors],
        {"opacity": 0.4},
        partial(tinted_by_skimage, unit_image, labels, unit_colors),
        1e-6,
    )
