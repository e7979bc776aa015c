"""What the ndops command shows of the ops and of itself."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def facts_of(op: dict[str, Any]) -> Iterator[str]:
    """What may grow, such as a set of dtypes, gives a fact for each member."""
    yield from (f"alias {alias}" for alias in op["aliases"])
    yield from (f"runs on {device}" for device in op["devices"])
    # A new input or attribute must be optional, and a new output would change what calls return.
    needed = [port["name"] for port in op["inputs"] if port["arity"] != "optional"]
    needed += [each["name"] for each in op["attributes"] if each.get("default") is None]
    yield f"needs ({', '.join(needed)}) and gives ({', '.join(p['name'] for p in op['outputs'])})"
    for side in ("inputs", "outputs"):
        for place, port in enumerate(op[side]):
            yield f"{side}[{place}] {port['name']} {port['arity']}"
            yield from (f"{port['name']} takes {group}" for group in grouped(port["dtypes"]))
    for attribute in op["attributes"]:
        name = attribute["name"]
        yield f"{name}: {attribute['type']} = {json.dumps(attribute.get('default'))}"
        yield from (f"{name} may be {choice}" for choice in attribute["choices"])


def grouped(dtypes: list[str]) -> list[str]:
    """Whole families go by one name, to keep the list short."""
    families = {
        "floats": {"float16", "bfloat16", "float32", "float64"},
        "integers": {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    }
    whole = {name: members for name, members in families.items() if members <= set(dtypes)}
    return [*whole, *set(dtypes).difference(*whole.values())]


def ops(ndops: Path) -> set[str]:
    catalog = json.loads(output_of(ndops, "ops", "--json"))
    return {f"{op['name']} {fact}" for op in catalog for fact in facts_of(op)}


def flags(ndops: Path) -> set[str]:
    def words(help_text: str) -> list[str]:
        return re.findall(r"^  (?:-\w,)?([-\w]+)", help_text, re.MULTILINE)

    top = words(output_of(ndops, "--help"))
    commands = [word for word in top if not word.startswith("-")]
    return set(top) | {
        f"{name} {word}" for name in commands for word in words(output_of(ndops, name, "--help"))
    }
