"""Writes the inputs that the fuzzers start from, a folder a target.

usage: fuzz_seeds.py NDOPS CORPUS_FOLDER [SUITES_FOLDER]

The conformance suites, where they exist, give a small model for nearly every importer rule.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath

TESTS = Path(__file__).resolve().parents[1] / "tests_cpu"
TARGETS = {
    ".onnx": "onnx",
    ".pb": "tensorflow",
    ".fb": "samediff",
    ".ndg": "ndg",
    ".npy": "npy",
    **dict.fromkeys((".png", ".jpg", ".jpeg"), "picture"),
}
TEXTS = (
    "size=3x3 stride=2x2 pad=1_1x0_-1 lhs_dilate=1x2 rhs_dilate=2x2 rhs_reversal=0x1",
    *("1_1x0_-1_2", "1,-2,3", "0.5,inf,1e-9", "true", "bfloat16", "cuda:1"),
)
# Mutations of a larger file mostly hit its weights or pixels.
LARGEST_BYTES = 12_000
# One model in so many is converted to .ndg too.
CONVERTED = 5


def files(suites: list[Path]) -> Iterator[tuple[str, bytes]]:
    for file in TESTS.glob("stored/*/*.ndg"):
        yield "ndg", file.read_bytes()
    for suite in suites:
        with zipfile.ZipFile(suite) as archive:
            for name in archive.namelist():
                target = TARGETS.get(PurePath(name).suffix.lower())
                if target and (target != "npy" or suite.stem == "files"):
                    yield target, archive.read(name)


def as_ndg(ndops: str, model: bytes) -> bytes:
    """Nothing if the model is refused."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "model"), Path(folder, "model.ndg")
        source.write_bytes(model)
        subprocess.run([ndops, "convert", source, target], check=False, capture_output=True)
        return target.read_bytes() if target.exists() else b""


def main(ndops: str, corpus: Path, suites: list[Path]) -> None:
    def write(target: str, content: bytes) -> None:
        (corpus / target).mkdir(parents=True, exist_ok=True)
        (corpus / target / hashlib.sha1(content).hexdigest()).write_bytes(content)

    for text in TEXTS:
        write("text", text.encode())
    small = (file for file in files(suites) if len(file[1]) <= LARGEST_BYTES)
    for number, (target, content) in enumerate(small):
        write(target, content)
        if target in ("onnx", "tensorflow") and number % CONVERTED == 0:
            write("ndg", as_ndg(ndops, content))


if __name__ == "__main__":
    archives = [file for folder in sys.argv[3:] for file in sorted(Path(folder).glob("*.zip"))]
    main(sys.argv[1], Path(sys.argv[2]), archives)
