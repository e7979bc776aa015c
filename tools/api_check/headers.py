"""The public declarations and macros of the C and C++ headers, from Clang's syntax tree."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

SCOPES = {"NamespaceDecl", "CXXRecordDecl", "EnumDecl", "ClassTemplatePartialSpecializationDecl"}
TEMPLATES = {"ClassTemplateDecl", "FunctionTemplateDecl", "VarTemplateDecl"}
MEMBERS = {
    *("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"),
    *("FieldDecl", "VarDecl", "EnumConstantDecl", "TypedefDecl", "TypeAliasDecl"),
}
INTERNAL_NAMESPACES = {"detail", "graph"}


def value_of(node: Node) -> str:
    """Of an enumerator that states one."""
    return node.get("value") or next(filter(None, map(value_of, node.get("inner", []))), "")


def walk(node: Node, scope: str) -> Iterator[str]:
    kind, name, inner = node.get("kind"), node.get("name", ""), node.get("inner", [])
    if node.get("isImplicit") or (kind == "NamespaceDecl" and name in INTERNAL_NAMESPACES):
        return
    if kind in TEMPLATES or kind == "FriendDecl":
        # Instantiations follow the declaration.
        for declaration in [each for each in inner if each.get("kind") in SCOPES | MEMBERS][:1]:
            yield from walk(declaration, scope)
    elif kind in SCOPES:
        is_public, fields = node.get("tagUsed") != "class", 0
        for member in inner:
            if member.get("kind") == "AccessSpecDecl":
                is_public = member["access"] == "public"
            elif is_public:
                # Programs initialise fields by their order.
                place = f", field {fields}" if member.get("kind") == "FieldDecl" else ""
                fields += bool(place)
                yield from (line + place for line in walk(member, f"{scope}{name}::" * bool(name)))
    elif kind == "EnumConstantDecl":
        yield f"{scope}{name} = {value_of(node)}".removesuffix(" = ")
    elif kind in MEMBERS:
        yield f"{scope}{name}: {node['type']['qualType']}"


def roots(clang: str, include: Path, source: str, word: str) -> Iterator[Node]:
    """The outermost declarations that have `word` in their names."""
    command = [clang, "-std=c++20", "-fsyntax-only", f"-I{include}", "-xc++", "-"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={word}"]
    text = subprocess.run(command, input=source, check=True, capture_output=True, text=True).stdout
    for root in re.findall(r"^\{$.*?^\}$", text, re.MULTILINE | re.DOTALL):
        yield json.loads(root)


def declarations(clang: str, include: Path) -> set[str]:
    files = sorted(include.glob("ndops/*.h"))
    lines = {f"#include <ndops/{file.name}>" for file in files}
    source = "\n".join(sorted(lines))
    for word in ("ndops", "NDOPS"):
        lines.update(
            line for root in roots(clang, include, source, word) for line in walk(root, "")
        )
    for file in files:
        lines.update(
            re.findall(r"^#define (?!\w+_H$)\w+(?:\(.*?\))?", file.read_text(), re.MULTILINE)
        )
    return lines
