"""Box formats, overlaps, suppression and CTC decoding."""

import itertools
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import torch
from torchvision import ops

from .harness import Array, Check

CANDIDATES = 25_000


def candidates(count: int, objects: int, classes: int) -> tuple[Array, Array, Array]:
    """Boxes that crowd round some objects in 640 by 640 pixels, with distinct scores."""
    random = np.random.default_rng(count + objects)
    owners = random.integers(0, objects, count)
    sizes = random.uniform(12, 120, (objects, 2))[owners] * random.uniform(0.8, 1.2, (count, 2))
    centres = random.uniform(0, 640, (objects, 2))[owners] + sizes * random.normal(
        0, 0.08, (count, 2)
    )
    boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).astype(np.float32)
    scores = ((random.permutation(count) + 1) / count).astype(np.float32)
    return boxes, scores, (owners % classes).astype(np.int32)


def converted(boxes: Array, source: str, target: str) -> Array:
    return np.asarray(ops.box_convert(torch.from_numpy(boxes), source, target))


def overlaps(boxes: Array, others: Array) -> Array:
    return np.asarray(ops.box_iou(torch.from_numpy(boxes), torch.from_numpy(others)))


def kept_by_torchvision(boxes: Array, scores: Array, groups: Array, threshold: float) -> Array:
    """A group at a time, since its batched_nms shifts small inputs apart and so rounds them."""
    kept = [np.empty(0, np.int64)]
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        picks = ops.nms(
            torch.from_numpy(boxes[members]), torch.from_numpy(scores[members]), threshold
        )
        kept.append(members[picks.numpy()])
    indices = np.concatenate(kept)
    return indices[np.argsort(-scores[indices], kind="stable")].astype(np.int32)


def kept_by_opencv(xywh: Array, scores: Array, classes: Array) -> Array:
    return np.asarray(cv2.dnn.NMSBoxesBatched(xywh, scores, classes, 0, 0.5), np.int32)


def detections(boxes: Array, scores: Array, multi_label: bool, iou: float) -> tuple[Array, ...]:
    parts = []
    for image, (own_boxes, own) in enumerate(zip(boxes, scores, strict=True)):
        allowed = multi_label | (own == own.max(axis=1, keepdims=True))
        rows, classes = np.nonzero(allowed & (own > 0.25))
        corners = converted(own_boxes[rows], "cxcywh", "xyxy")
        kept = kept_by_torchvision(corners, own[rows, classes], classes, iou)[:300]
        ids = np.array([classes[kept], np.full(len(kept), image), rows[kept]], np.int32)
        parts.append((corners[kept], own[rows, classes][kept], *ids))
    return tuple(np.concatenate(column) for column in zip(*parts, strict=True))


def decoded(scores: Array) -> tuple[Array, Array]:
    tokens = np.full(scores.shape[:2], -1, np.int32)
    for row, best in zip(tokens, torch.from_numpy(scores).argmax(2), strict=True):
        merged = torch.unique_consecutive(best).numpy()
        row[: np.count_nonzero(merged)] = merged[merged != 0]
    return tokens, (tokens >= 0).sum(axis=1, dtype=np.int32)


def measure_checks() -> Iterator[Check]:
    boxes, _, _ = candidates(700, 30, 1)
    for source, target in itertools.permutations(["xyxy", "xywh", "cxcywh"], 2):
        yield Check(
            f"convert_boxes {source} to {target}",
            "convert_boxes",
            [boxes],
            {"from_format": source, "to_format": target},
            partial(converted, boxes, source, target),
            # torchvision always goes by corners, and rounds them: up to 1,500 in float32.
            0 if "xyxy" in (source, target) else 2**-13,
        )
    yield Check("box_iou", "box_iou", [boxes, boxes[:99]], {}, partial(overlaps, boxes, boxes[:99]))


def suppression_checks() -> Iterator[Check]:
    for count, threshold in itertools.product((0, 1, 3000), (0.0, 0.45, 0.9)):
        boxes, scores, classes = candidates(count, 50, 7)
        images = np.arange(count) % 3
        yield Check(
            f"batched_nms of {count} at {threshold}",
            "batched_nms",
            [boxes, scores, classes, images],
            {"iou_threshold": threshold},
            partial(kept_by_torchvision, boxes, scores, classes * 3 + images, threshold),
        )
    for objects, class_count in (100, 80), (100, 1), (CANDIDATES, 80), (CANDIDATES, 1):
        boxes, scores, classes = candidates(CANDIDATES, objects, class_count)
        xywh = converted(boxes, "xyxy", "xywh")
        yield Check(
            f"batched_nms 25,000 round {objects}, {class_count} classes",
            "batched_nms",
            [xywh, scores, classes],
            {"format": "xywh"},
            partial(kept_by_opencv, xywh.astype(np.float64), scores, classes),
            timed=True,
        )


def checks() -> Iterator[Check]:
    yield from measure_checks()
    yield from suppression_checks()
    random = np.random.default_rng(1)
    boxes = converted(candidates(2 * 8400, 40, 1)[0], "xyxy", "cxcywh").reshape(2, -1, 4)
    scores = (random.random((2, 8400, 80)) ** 800).astype(np.float32)
    for multi_label, iou in itertools.product((False, True), (0.45, 1.0)):
        yield Check(
            f"select_detections multi_label={multi_label} at {iou}",
            "select_detections",
            [boxes, scores],
            {"format": "cxcywh", "multi_label": multi_label, "iou_threshold": iou},
            partial(detections, boxes, scores, multi_label, iou),
        )
    steps = random.random((6, 80, 4)).astype(np.float32)
    yield Check("ctc_greedy_decode", "ctc_greedy_decode", [steps], {}, partial(decoded, steps))
