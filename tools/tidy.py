"""Runs clang-tidy on every compiled source, skipping those that passed before.

usage: tidy.py CLANG_TIDY BUILD_FOLDER [PATH_PREFIX]...

A pass is remembered, as ccache would, under a hash of the tool's version and settings, the compile
command, and each of the project's files that the source includes. Ninja knows those after a build.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ndops" / "tidy"
# Highway would compile each kernel once a target; one is enough to lint it. Warnings are the
# compiler's job, and the build has already made them errors.
EXTRA_FLAGS = ["-DHWY_COMPILE_ONLY_STATIC", "-w"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def project_files_by_object(build: Path) -> dict[str, set[Path]]:
    files: dict[str, set[Path]] = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n"):
        head, *lines = record.splitlines()
        paths = [(build / line.strip()).resolve() for line in lines if " /usr/" not in line]
        files[head.partition(":")[0]] = {path for path in paths if path.is_relative_to(ROOT)}
    return files


def main(tool: str, build: Path, prefixes: tuple[str, ...]) -> int:
    settings = [output_of(tool, "--version").split("Host CPU")[0], digest(ROOT / ".clang-tidy")]
    included = project_files_by_object(build)
    CACHE.mkdir(parents=True, exist_ok=True)

    def passes(entry: dict[str, str]) -> bool:
        words = entry["command"].split()
        files = included[words[words.index("-o") + 1]]
        key = [*settings, *EXTRA_FLAGS, entry["command"].replace(str(ROOT), "")]
        key += sorted(digest(file) for file in files)
        stamp = CACHE / hashlib.sha256("\n".join(key).encode()).hexdigest()
        if stamp.exists():
            return True
        flags = [f"--extra-arg={flag}" for flag in EXTRA_FLAGS]
        command = [tool, "--quiet", "-p", str(build), *flags, entry["file"]]
        result = subprocess.run(command, check=False, capture_output=True, text=True)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    entries = json.loads((build / "compile_commands.json").read_text())
    wanted = tuple(str(ROOT / prefix) for prefix in prefixes or ("",))
    by_file = {entry["file"]: entry for entry in entries if entry["file"].startswith(wanted)}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, by_file.values())).count(False)
    print(f"clang-tidy: {failures} of {len(by_file)} files have findings")
    return 1 if failures or not by_file else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), tuple(sys.argv[3:])))
