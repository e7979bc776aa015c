"""What the examples do, written with OpenCV and ONNX Runtime. Pictures are BGR."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from check import Array
from photos import IMAGENET_DEVIATION, IMAGENET_MEAN

Record = dict[str, Any]
MARGIN = (114, 114, 114)


class Network:
    def __init__(self, model: Path, threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        first = self._session.get_inputs()[0]
        self._input = first.name
        self.size = (first.shape[3], first.shape[2])

    def __call__(self, pixels: Array, count: int = 1) -> list[Array]:
        names = [output.name for output in self._session.get_outputs()[:count]]
        return list(self._session.run(names, {self._input: pixels}))


def decode(file: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR))


def size_of(picture: Array) -> Array:
    return np.array([picture.shape[1], picture.shape[0]])


def fitted(photo: Array, size: tuple[int, int]) -> Array:
    new_size = np.rint(size_of(photo) * min(size / size_of(photo))).astype(int)
    return np.asarray(cv2.resize(photo, new_size))


def detections(boxes: Array, scores: Array, classes: Array, photo: Array) -> list[Record]:
    """From boxes as the centre and the size, in the photo's pixels."""
    corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
    corners = corners.clip(0, np.tile(size_of(photo), 2))
    return [
        {"class": int(classes[i]), "score": float(scores[i]), "box": corners[i].tolist()}
        for i in np.argsort(-scores)
    ]


def yolo(network: Network, file: bytes) -> list[Record]:
    photo = decode(file)
    small = fitted(photo, network.size)
    left, top = (network.size - size_of(small)) // 2
    right, bottom = network.size - size_of(small) - (left, top)
    canvas = cv2.copyMakeBorder(small, top, bottom, left, right, cv2.BORDER_CONSTANT, value=MARGIN)
    output = network(cv2.dnn.blobFromImage(canvas, 1 / 255, swapRB=True))[0][0]
    rows = output[:, output[4:].max(axis=0) > 0.25].T
    scores, classes = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
    from_corner = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
    kept = np.array(cv2.dnn.NMSBoxesBatched(from_corner, scores, classes, 0.25, 0.45), int)
    boxes = (rows[kept, :4] - (left, top, 0, 0)) * np.tile(size_of(photo) / size_of(small), 2)
    return detections(boxes, scores[kept], classes[kept], photo)


def detr(network: Network, file: bytes) -> list[Record]:
    photo = decode(file)
    pixels = cv2.dnn.blobFromImage(cv2.resize(photo, network.size), 1 / 255, swapRB=True)
    pixels -= np.array(IMAGENET_MEAN, np.float32)[:, None, None]
    pixels /= np.array(IMAGENET_DEVIATION, np.float32)[:, None, None]
    logits, boxes = (output[0] for output in network(pixels, 2))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    scores = (odds / odds.sum(axis=1, keepdims=True))[:, :-1]
    kept = scores.max(axis=1) > 0.7
    in_pixels = boxes[kept] * np.tile(size_of(photo), 2)
    return detections(in_pixels, scores[kept].max(axis=1), scores[kept].argmax(axis=1), photo)


def clockwise(corners: Array) -> Array:
    """Starting with the side that runs most nearly to the right."""
    offsets = corners - corners.mean(axis=0)
    ring = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    sides = np.roll(ring, -1, axis=0) - ring
    return np.roll(ring, -np.argmax(sides[:, 0] / np.hypot(*sides.T)), axis=0)


def text(network: Network, file: bytes) -> list[Record]:
    photo = decode(file)
    small = fitted(photo, (960, 960))
    right, bottom = -size_of(small) % 32
    canvas = cv2.copyMakeBorder(small, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=MARGIN)
    probabilities = network(cv2.dnn.blobFromImage(canvas, 1 / 127.5, mean=(127.5,) * 3))[0][0, 0]
    count, labels = cv2.connectedComponents((probabilities > 0.3).astype(np.uint8), connectivity=8)
    lines = []
    for region in sorted((labels == label for label in range(1, count)), key=np.argmax):
        score = float(probabilities[region].mean())
        if region.sum() < 16 or score <= 0.6:
            continue
        centre, (width, height), angle = cv2.minAreaRect(cv2.findNonZero(region.astype(np.uint8)))
        growth = 1.6 * width * height / (width + height)
        corners = clockwise(cv2.boxPoints((centre, (width + growth, height + growth), angle)))
        corners = (corners * size_of(photo) / size_of(small)).clip(0, size_of(photo))
        lines.append({"score": score, "corners": corners.tolist()})
    return lines


def straightened(photo: Array, corners: Array) -> Array:
    width, height = (max(1, round(float(np.hypot(*(corners[i] - corners[0]))))) for i in (1, 3))
    target = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    matrix = cv2.getPerspectiveTransform(corners, target)
    size = (width, height)
    return np.asarray(cv2.warpPerspective(photo, matrix, size, borderMode=cv2.BORDER_REPLICATE))


def cutout(network: Network, file: bytes) -> tuple[Record, Array]:
    photo = decode(file)
    small = cv2.resize(photo, network.size)
    mask = network(cv2.dnn.blobFromImage(small, 1 / 255, mean=(127.5,) * 3, swapRB=True))[0][0, 0]
    soft = cv2.resize(mask, size_of(photo))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((soft > 0.5).astype(np.uint8))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    near = cv2.dilate((labels == largest).astype(np.uint8), np.ones((15, 15), np.uint8))
    left, top, width, height, area = stats[largest].tolist()
    alpha = np.rint(soft * 255 * near).astype(np.uint8)
    return {"area": area, "box": [left, top, left + width, top + height]}, np.dstack([photo, alpha])
