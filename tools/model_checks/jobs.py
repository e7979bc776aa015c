"""Runs the examples on trained models and real photos, and compares them with job_pipelines.py."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import job_models
import job_pipelines as reference
import numpy as np
import skimage
from check import REPOSITORY, Array

CACHE = REPOSITORY / "build/job_checks"
# The two resizes may differ by one grey level, which the networks then carry to their outputs.
MAX_PIXELS_APART = 1.0
MAX_SCORES_APART = 0.01

# What was compared, how far apart the two are, and how far they may be.
Difference = tuple[str, float, float]
Comparison = Callable[[str, reference.Network, bytes, Path], Iterator[Difference]]


def photo_file(name: str) -> Path:
    """One of scikit-image's photos as a JPEG. `page@20` is that photo turned by 20 degrees."""
    stem, _, angle = name.partition("@")
    photo = cv2.imread(str(Path(skimage.__file__).parent / f"data/{stem}.png"))
    if angle:
        photo = cv2.copyMakeBorder(photo, 80, 80, 40, 40, cv2.BORDER_CONSTANT, value=(200,) * 3)
        size = reference.size_of(photo)
        turn = cv2.getRotationMatrix2D(size / 2, float(angle), 1)
        photo = cv2.warpAffine(photo, turn, size, borderValue=(200,) * 3)
    file = CACHE / f"{name}.jpg"
    cv2.imwrite(str(file), photo)
    return file


def apart(a: Any, b: Any) -> float:
    first, second = np.array(a, float), np.array(b, float)
    if first.shape != second.shape or first.size == 0:
        return np.inf
    return float(np.abs(first - second).max())


def field_apart(key: str, found: list[Any], expected: list[Any]) -> float:
    return apart([record[key] for record in found], [record[key] for record in expected])


def read_picture(file: Path) -> Array:
    return np.asarray(cv2.imread(str(file), cv2.IMREAD_UNCHANGED))


def compare_detections(
    job: str, network: reference.Network, file: bytes, out: Path
) -> Iterator[Difference]:
    def by_place(record: reference.Record) -> Any:
        """Scores that are nearly equal may come in either order."""
        return record["class"], sum(record["box"])

    expected = sorted(getattr(reference, job)(network, file), key=by_place)
    found = sorted(json.loads((out / "detections.json").read_text()), key=by_place)
    yield f"classes of {len(expected)}", field_apart("class", found, expected), 0
    yield "scores", field_apart("score", found, expected), MAX_SCORES_APART
    yield "boxes", field_apart("box", found, expected), MAX_PIXELS_APART


def compare_text(
    _job: str, network: reference.Network, file: bytes, out: Path
) -> Iterator[Difference]:
    expected = reference.text(network, file)
    found = json.loads((out / "text.json").read_text())
    yield f"scores of {len(expected)}", field_apart("score", found, expected), MAX_SCORES_APART
    yield "corners", field_apart("corners", found, expected), MAX_PIXELS_APART
    photo = reference.decode(file)
    crops = [reference.straightened(photo, np.array(line["corners"], np.float32)) for line in found]
    written = [read_picture(out / line["crop"]) for line in found]
    # OpenCV may round a place to 1/32 of a pixel on each axis, across an edge of 255 levels.
    yield "crops", max(map(apart, crops, written), default=np.inf), 2 * 255 / 64 + 1


def compare_cutout(
    _job: str, network: reference.Network, file: bytes, out: Path
) -> Iterator[Difference]:
    expected, picture = reference.cutout(network, file)
    found = json.loads((out / "cutout.json").read_text())
    written = read_picture(out / "cutout.png")
    yield "area", abs(found["area"] / expected["area"] - 1), MAX_SCORES_APART
    yield "box", apart(found["box"], expected["box"]), MAX_PIXELS_APART
    yield "colours", apart(written[..., :3], picture[..., :3]), 1
    yield "mean alpha", float(cv2.absdiff(written, picture)[..., 3].mean()), 1


JOBS: dict[str, tuple[list[str], Comparison, list[str]]] = {
    "yolo": (["DetectObjects", "yolo"], compare_detections, ["page", "astronaut"]),
    "detr": (["DetectObjects", "detr"], compare_detections, ["coffee", "motorcycle_left"]),
    "text": (["FindTextKt"], compare_text, ["page", "page@20"]),
    "cutout": (["CutOut"], compare_cutout, ["astronaut", "coffee"]),
}


def check(job: str, model: Path, java: list[str]) -> Iterator[bool]:
    example, compare, photos = JOBS[job]
    network = reference.Network(model)
    for name in photos:
        photo, out = photo_file(name), model.parent / name
        shutil.rmtree(out, ignore_errors=True)
        subprocess.run([*java, *example, model, photo, out], check=True)
        differences = list(compare(job, network, photo.read_bytes(), out))
        passes = all(measured <= limit for _, measured, limit in differences)
        figures = ", ".join(f"{what} {x:.2g} of {limit:.2g}" for what, x, limit in differences)
        print(f"{'ok' if passes else 'FAILED':8}{out.relative_to(REPOSITORY)}: {figures}")
        yield passes


def time_detection(job: str, model: Path, java: list[str], threads: int, seconds: float) -> None:
    """The median from a JPEG's bytes to boxes, after a third of the time for warming up."""
    photo = photo_file(JOBS[job][2][0])
    words = [*java, "TimeDetection", job, str(model), str(photo), str(threads), str(seconds)]
    ours = float(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    cv2.setNumThreads(threads)
    network, file = reference.Network(model, threads), photo.read_bytes()
    times: list[float] = []
    began = time.perf_counter()
    while (start := time.perf_counter()) < began + seconds or not times:
        getattr(reference, job)(network, file)
        if start > began + seconds / 3:
            times.append(1000 * (time.perf_counter() - start))
    theirs = statistics.median(times)
    print(f"{job}, {threads} threads: ndops {ours:.1f} ms, OpenCV and ONNX Runtime {theirs:.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev check-jobs", description=__doc__)
    parser.add_argument("--class-path", required=True, help=argparse.SUPPRESS)
    parser.add_argument("jobs", nargs="*", metavar="NAME", help=f"of {', '.join(JOBS)}")
    parser.add_argument("--time", type=float, metavar="SECONDS", help="time detection instead")
    parser.add_argument("--threads", type=int, default=2, help="for --time")
    arguments = parser.parse_args()
    known = ["yolo", "detr"] if arguments.time else list(JOBS)
    if unknown := set(arguments.jobs) - set(known):
        parser.error(f"expected some of {', '.join(known)}, got {', '.join(unknown)}")
    java = ["java", "-cp", arguments.class_path]
    results: list[bool] = []
    for job in arguments.jobs or known:
        model = CACHE / job / "model.onnx"
        job_models.fetch(job, model)
        if arguments.time:
            time_detection(job, model, java, arguments.threads, arguments.time)
        else:
            results += check(job, model, java)
    if results:
        print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
