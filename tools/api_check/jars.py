"""The public classes of a JVM module and their members, as javap shows them."""

import re
from pathlib import Path

from .command import output_of

PACKAGE = re.compile(r"\b(?:[a-z]\w*\.)+")
SYNTHETIC = re.compile(r"access\$|\$default\(")


def members(classes: Path) -> set[str]:
    files = [file for file in sorted(classes.rglob("*.class")) if file.stem != "module-info"]
    lines: set[str] = set()
    owner = ""
    for line in output_of("javap", "-protected", *files).splitlines():
        text = PACKAGE.sub("", line).strip().removesuffix(";").removesuffix(" {")
        if line.endswith("{"):
            name = re.findall(r"(?:class|interface) ([\w$]+)", text)[0]
            # Lambdas and anonymous classes are numbered, and no program names them.
            is_public = text.startswith("public") and not re.search(r"\$(\d|\$)", name)
            owner = name if is_public else ""
            if owner:
                lines.add(f"{owner} is {text.removeprefix('public ')}")
        elif owner and line.startswith(" ") and not SYNTHETIC.search(text):
            lines.add(f"{owner}: {re.sub('^public |synchronized ', '', text)}")
    return lines
