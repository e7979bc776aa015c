"""Cleaning masks, measuring regions, contours and labelling volumes."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from scipy import ndimage
from skimage import measure

from .harness import Array, Check, Mismatch, require_close
from .masks import blobs
from .pictures import noise


def cleaned(mask: Array, connectivity: int, min_area: int | None) -> Array:
    """Keeps the components of at least `min_area`, or else the largest."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    values = np.where(areas >= (min_area or areas.max()), 255, 0).astype(np.uint8)
    return np.asarray(values.take(labels))


def filled_by_scipy(mask: Array, connectivity: int) -> Array:
    structure = ndimage.generate_binary_structure(2, connectivity // 4)
    return np.asarray(ndimage.binary_fill_holes(mask, structure) * np.uint8(255))


def filled_by_opencv(mask: Array) -> Array:
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    cv2.floodFill(framed, None, (0, 0), 1)
    return np.asarray(cv2.compare(framed[1:-1, 1:-1], 1, cv2.CMP_NE))


def contours(mask: Array, outer_only: bool, simplify: bool) -> tuple[Array, Array, Array]:
    found, links = cv2.findContours(
        mask,
        cv2.RETR_EXTERNAL if outer_only else cv2.RETR_TREE,
        cv2.CHAIN_APPROX_SIMPLE if simplify else cv2.CHAIN_APPROX_NONE,
    )
    offsets = np.cumsum([0, *map(len, found)])
    return (
        np.concatenate(found).reshape(-1, 2),
        offsets,
        links.reshape(-1, 4)[:, 3].astype(np.int64),
    )


def rects_of(point_sets: list[Array]) -> tuple[Array, Array]:
    rects = [cv2.minAreaRect(points) for points in point_sets]
    rows = np.array([(*centre, *size, angle) for centre, size, angle in rects], np.float32)
    return rows, np.stack([cv2.boxPoints(rect) for rect in rects])


def compare_rects(point_sets: list[Array], got: list[Array], expected: list[Array]) -> None:
    """Several rectangles can share the least area, so ours must have it and hold the points."""
    areas, least = (rects[:, 2] * rects[:, 3] for rects in (got[0], expected[0]))
    require_close(areas / (least + 1), least / (least + 1), 1e-4)
    for points, rect, corners in zip(point_sets, got[0].tolist(), got[1], strict=True):
        # OpenCV lists the corners from the bottom left.
        require_close(corners, np.roll(cv2.boxPoints((rect[:2], rect[2:4], rect[4])), -1, 0), 1e-3)
        turn = cv2.getRotationMatrix2D((0, 0), rect[4], 1)[:, :2]
        if (np.abs((points - rect[:2]) @ turn.T) > np.array(rect[2:4]) / 2 + 1e-3).any():
            raise Mismatch(f"{rect} does not hold its points")


def means(labels: Array, values: Array) -> Array:
    table = measure.regionprops_table(labels, values.astype(np.float64), ["intensity_mean"])
    return np.asarray(table["intensity_mean"], np.float32)


def volume_labels(volume: Array, axes: int) -> Array:
    return np.asarray(measure.label(volume, connectivity=axes), np.int32)


def mask_checks(name: str, mask: Array, timed: bool) -> Iterator[Check]:
    for connectivity in 4, 8:
        attributes = {"connectivity": connectivity}
        for op, min_area in (
            ("filter_components", mask.shape[0] // 10),
            ("keep_largest_component", None),
        ):
            yield Check(
                f"{op} {name} {connectivity}",
                op,
                [mask],
                attributes | ({"min_area": min_area} if min_area else {}),
                partial(cleaned, mask, connectivity, min_area),
                timed=timed and connectivity == 8,
            )
        peer = partial(filled_by_scipy, mask, connectivity)
        yield Check(f"fill_holes {name} {connectivity}", "fill_holes", [mask], attributes, peer)
    peer = partial(filled_by_opencv, mask)
    yield Check(f"fill_holes {name}", "fill_holes", [mask], {}, peer, timed=timed)
    for outer_only in False, True:
        for simplify in False, True:
            yield Check(
                f"find_contours {name} outer={outer_only} simplify={simplify}",
                "find_contours",
                [mask],
                {"outer_only": outer_only, "simplify": simplify},
                partial(contours, mask, outer_only, simplify),
                timed=timed and simplify,
            )

    labels = measure.label(mask).astype(np.int32)
    pixels = [
        region.coords[:, ::-1].astype(np.int32, order="C") for region in measure.regionprops(labels)
    ]
    yield Check(
        f"min_area_rects {name}",
        "min_area_rects",
        [labels],
        {},
        partial(rects_of, pixels),
        compare=partial(compare_rects, pixels),
    )
    values = noise(*mask.shape, dtype=np.float32)
    peer = partial(means, labels, values)
    yield Check(f"component_means {name}", "component_means", [labels, values], {}, peer, 1e-7)


def checks() -> Iterator[Check]:
    yield from mask_checks("specks", blobs(90, 131, 1), False)
    yield from mask_checks("lace", blobs(120, 77, 1, 0.65), False)
    yield from mask_checks("blobs", blobs(200, 301, 5, 0.55), False)
    yield from mask_checks("1080p", blobs(1080, 1920, 24, 0.45), True)

    points = 100 * noise(300, 12, 2, dtype=np.float32)
    yield Check(
        "min_area_rects_of_points",
        "min_area_rects_of_points",
        [points],
        {},
        partial(rects_of, list(points)),
        compare=partial(compare_rects, list(points)),
    )
    for share in 0.12, 0.3, 0.9:
        volume = (noise(30, 41, 70) % 2 + 1) * (noise(30, 41, 70, dtype=np.float32, seed=1) < share)
        for axes, connectivity in enumerate((6, 18, 26), 1):
            yield Check(
                f"connected_components_3d {connectivity} at {share}",
                "connected_components_3d",
                [volume],
                {"connectivity": connectivity},
                partial(volume_labels, volume, axes),
            )
