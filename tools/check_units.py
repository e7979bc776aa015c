"""Checks that no source's private name can capture another source's use of it.

usage: check_units.py BUILD_FOLDER

Sources that are compiled as one unit share their unnamed namespace. The compiler refuses most
clashes there, but not an overload, nor a name that hides one from a header.
"""

import re
import sys
from functools import cache
from pathlib import Path

from tidy import ROOT, project_files_by_object

UNNAMED_NAMESPACE = re.compile(r"^namespace \{\n.*?^\}  // namespace\n", re.DOTALL | re.MULTILINE)
# clang-format starts a line with what is declared in a namespace, and nothing else but macros.
DECLARATION = re.compile(
    r"^(?!namespace|template|static_assert|using namespace|[A-Z_]+\()[\w\[][^=(\n{]*?"
    r"(?<![:\w])(?!__)(\w+)(?:\(| = | ?\{| : | final)",
    re.MULTILINE,
)


@cache
def text_of(file: Path) -> str:
    return re.sub(r'//.*|"(?:[^"\\\n]|\\.)*"', "", file.read_text())


@cache
def declared_in(file: Path) -> set[str]:
    return set(DECLARATION.findall(text_of(file)))


@cache
def mentioned_in(file: Path) -> set[str]:
    """Without members and qualified names."""
    return set(re.findall(r"(?<![\w.>:])\w+", text_of(file)))


def clashes(unit: Path, included: set[Path]) -> set[str]:
    names = re.findall(r'#include "(.*)"', unit.read_text())
    sources = [(unit.parent / name).resolve() for name in names]
    found = set()
    for place, source in enumerate(sources):
        private = "".join(UNNAMED_NAMESPACE.findall(source.read_text()))
        for name in DECLARATION.findall(private):
            rivals = [file for file in included - {source} if name in declared_in(file)]
            if rivals and any(name in mentioned_in(later) for later in sources[place + 1 :]):
                here, there = source.relative_to(ROOT), min(rivals).relative_to(ROOT)
                found.add(f"{here}: rename {name}, which {there} declares too")
    return found


def main(build: Path) -> int:
    found: set[str] = set()
    for name, included in project_files_by_object(build).items():
        unit = build / "units" / Path(name).stem
        if unit in included:
            found |= clashes(unit, included)
    print(*sorted(found), sep="\n", end="\n" * bool(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
