"""Compares the public surface with the lists in api/, to which --add appends what is new."""

import argparse
import sys
from pathlib import Path

from . import command, headers, jars

ROOT = Path(__file__).resolve().parents[2]
SHOWN = 20


def surfaces(clang: str) -> dict[str, set[str]]:
    ndops = ROOT / "build/bin/ndops"
    return {
        "ops": command.ops(ndops),
        "cli": command.flags(ndops),
        "native": headers.declarations(clang, ROOT / "include"),
        **{
            module: jars.members(ROOT / "jvm" / module / "target/classes")
            for module in ("java", "kotlin", "spark")
        },
    }


def report(lines: set[str], problem: str) -> bool:
    if lines:
        print(f"{len(lines)} {problem}", *sorted(lines)[:SHOWN], sep="\n  ", file=sys.stderr)
    return bool(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang", help="the compiler that reads the headers")
    parser.add_argument("--add", action="store_true")
    arguments = parser.parse_args()
    failed = False
    for name, present in surfaces(arguments.clang).items():
        file = ROOT / "api" / f"{name}.txt"
        promised = set(file.read_text().splitlines()) if file.exists() else set()
        failed |= report(promised - present, f"promises of api/{name}.txt are broken:")
        if arguments.add:
            file.write_text("".join(f"{line}\n" for line in sorted(promised | present)))
        else:
            failed |= report(present - promised, f"are new to api/{name}.txt; run ./dev generate:")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
