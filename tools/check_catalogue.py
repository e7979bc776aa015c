"""Checks that the ops cover libnd4j's: check_catalogue.py NDOPS REFERENCE_FOLDER."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

LEAST_NAMES = 326
OTHER_FAMILIES = {
    "backprop",
    "compression",
    "control",
    "internal/test",
    "list",
    "nlp",
    "tsne_knn",
    "updater",
}
COVERAGE_PAGE = Path(__file__).resolve().parents[1] / "docs" / "coverage.md"


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def op_names(ndops: str) -> dict[str, str]:
    """Each name and alias, and the op that it stands for."""
    listing = subprocess.run([ndops, "ops", "--json"], capture_output=True, check=True).stdout
    return {name: op["name"] for op in json.loads(listing) for name in [op["name"], *op["aliases"]]}


def custom_op_faults(rows: list[dict[str, str]], names: dict[str, str], page: str) -> list[str]:
    forward = [row for row in rows if row["family"] not in OTHER_FAMILIES]
    missing = {row["name"] for row in forward} - names.keys()
    excused = set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE))
    faults = [f"{name} is no op, and has no reason" for name in sorted(missing - excused)]
    faults += [f"{name} is wrongly listed as left out" for name in sorted(excused - missing)]
    faults += [
        f"{synonym} is no alias of {row['name']}"
        for row in forward
        for synonym in row["synonyms"].split(",")
        if synonym and names.get(synonym) != names.get(row["name"])
    ]
    covered = len(forward) - len(missing)
    print(f"libnd4j's forward ops: {covered} of {len(forward)}")
    return faults if covered >= LEAST_NAMES else [*faults, f"fewer than {LEAST_NAMES} names"]


def legacy_op_faults(rows: list[dict[str, str]], names: dict[str, str], page: str) -> list[str]:
    faults = []
    for row in rows:
        is_transform = row["opTypeName"].startswith("TRANSFORM")
        is_reduction = re.search("REDUCE|SUMMARY", row["opTypeName"])
        if not (is_transform or is_reduction) or re.search("Derivative|Benchmark", row["name"]):
            continue
        if f"`{'unary' if is_transform else 'reduce'} {row['name']}`" not in page:
            faults.append(f"the legacy op {row['name']} has no import rule")
        if row["java_opName"] and row["java_opName"] not in names:
            faults.append(f"the legacy name {row['java_opName']} is no op")
    return faults


def main() -> None:
    names, reference = op_names(sys.argv[1]), Path(sys.argv[2])
    page = COVERAGE_PAGE.read_text()
    faults = custom_op_faults(read_table(reference / "libnd4j-ops.tsv"), names, page)
    faults += legacy_op_faults(read_table(reference / "samediff-legacy-ops.tsv"), names, page)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
