"""Writes the folder of one check, which CheckModels.java runs. See docs/model-checks.md."""

import math
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"

UNIT_ROUNDOFF = 2.0**-24
# Unless the expected outputs of two inputs differ by this many tolerances, a result that hardly
# depends on the input could pass.
MIN_CONTRAST = 100


def rounding_tolerance(depth: int, terms: int) -> float:
    """How far apart two float32 evaluations may be, as a share of the largest output.

    A sum of `terms` products gathers about sqrt(terms) roundoffs. Each of `depth` layers in a row
    adds that much, and so does each of the two evaluations.
    """
    return 2 * depth * math.sqrt(terms) * UNIT_ROUNDOFF


class Check:
    """A model file, runs of it with their expected outputs, and what its plan must hold."""

    def __init__(self, folder: Path, model_name: str, tolerance: float) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        self.folder = folder
        self.model = folder / model_name
        self._tolerance = tolerance
        self._lines = [f"model\t{model_name}", f"tolerance\t{tolerance:.3g}"]
        self._has_contrast = False

    def add_run(self, title: str, inputs: Arrays, expected: Arrays) -> None:
        self._lines.append(f"run\t{title}")
        for kind, arrays in (("input", inputs), ("expect", expected)):
            for name, array in arrays.items():
                file = f"{len(self._lines)}.npy"
                np.save(self.folder / file, np.ascontiguousarray(array))
                self._lines.append(f"{kind}\t{name}\t{file}")
        self._has_contrast |= all(
            np.ptp(batch, axis=0).max() > MIN_CONTRAST * self._tolerance * np.abs(batch).max()
            for batch in expected.values()
        )

    def expect_plan(self, op_counts: Mapping[str, int], *, exhaustive: bool = False) -> None:
        """Each run's plan has so many of these ops, and if `exhaustive`, only views besides."""
        self._lines += [f"op\t{op}\t{count}" for op, count in op_counts.items()]
        if exhaustive:
            self._lines.append("no-other-ops")

    def finish(self) -> None:
        if not self._has_contrast:
            raise ValueError(f"{self.folder}: the outputs are too alike to tell inputs apart")
        (self.folder / "check.tsv").write_text("\n".join(self._lines) + "\n")


def main(makers: Mapping[str, Callable[[Path], None]]) -> None:
    """Makes the checks whose folders are the arguments. A folder's name says which it is."""
    for folder in map(Path, sys.argv[1:]):
        makers[folder.name](folder)
