"""Checks the code's includes between folders, cycles of calls, names of types, and kernels' macros.

usage: structure.py OBJECT...      from the top of the checkout, with the objects built from src/
"""

import re
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# What each folder of src/ may include, besides itself and base. All but base may include model.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "model": set(),
    "config": set(),
    "store": set(),
    "source": set(),
    "video": {"source"},
    "gpu": set(),
    "ops": {"gpu", "cl"},
    "metric": {"gpu", "ops", "cl"},
    "pipeline": {"gpu", "ops", "metric"},
    "analyzer": {"store", "render"},
    "camera": {"source", "pipeline", "analyzer", "gpu", "metric", "store"},
    "report": set(),
    "render": set(),
    "ledger": {"report", "store"},
    "history": {"ledger", "store"},
    "mqtt": {"report", "render", "ledger", "store"},
    "actions": {"report", "ledger"},
    "web": {"report", "render"},
}
MAY_INCLUDE["daemon"] = set(MAY_INCLUDE)
MAY_INCLUDE["cli"] = set(MAY_INCLUDE)

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", re.S)
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")


def code_files(root: Path, *folders: str) -> list[Path]:
    found = (path for folder in folders for path in (root / folder).rglob("*"))
    return sorted(path.relative_to(root) for path in found if path.suffix in (".c", ".h", ".cl"))


def check_includes(root: Path) -> Iterator[str]:
    for path in code_files(root, "src"):
        folder = path.parts[1]
        if folder not in MAY_INCLUDE:
            yield f"{path}: src/{folder} has no row in MAY_INCLUDE, in tests/lint/structure.py"
            continue
        allowed = (
            MAY_INCLUDE[folder] | {folder, "base"} | ({"model"} if folder != "base" else set())
        )
        for number, line in enumerate((root / path).read_text().splitlines(), 1):
            if not (include := INCLUDE.match(line)):
                continue
            quote, header = include.groups()
            target = header.split("/")[0]
            if target in ("CL", "OpenCL"):
                if folder != "gpu":
                    yield f"{path}:{number}: only gpu may include OpenCL's {header}"
            elif (quote == '"' or target in MAY_INCLUDE) and (
                target not in allowed or ".." in header
            ):
                choices = ", ".join(sorted(allowed))
                yield f"{path}:{number}: {folder} may not include {header}, only from {choices}"


def read_uses(objects: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each object, the others whose functions or data it uses, with one such symbol of each."""
    command = ["nm", "--extern-only", "--portability", "--print-file-name", *objects]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    symbols = re.findall(r"(?m)^(.+): (\S+) (\w)", listing)
    homes = {symbol: file for file, symbol, kind in symbols if kind not in "Uwv"}
    uses: dict[str, dict[str, str]] = defaultdict(dict)
    for file, symbol, kind in symbols:
        if kind in "Uwv" and symbol in homes:
            uses[file].setdefault(homes[symbol], symbol)
    return uses


def shortest_cycle(uses: Mapping[str, Mapping[str, str]], start: str) -> list[str]:
    """The files on the shortest way from `start` back to it; empty if there is no way."""
    ways = deque([[start]])
    seen = {start}
    while ways:
        way = ways.popleft()
        for used in uses.get(way[-1], {}):
            if used == start:
                return way
            if used not in seen:
                seen.add(used)
                ways.append([*way, used])
    return []


def check_calls(objects: Iterable[str]) -> Iterator[str]:
    uses = read_uses(objects)
    reported: set[str] = set()
    for start in sorted(uses):
        if start not in reported and (cycle := shortest_cycle(uses, start)):
            reported.update(cycle)
            pairs = zip(cycle, [*cycle[1:], start], strict=True)
            steps = "".join(f"\n    {a} uses {uses[a][b]} of {b}" for a, b in pairs)
            yield f"these files call each other:{steps}"


def type_names(code: str) -> set[str]:
    """The tags and typedefs that a file defines. Branches of an #if may each define the same."""
    code = ATTRIBUTE.sub(" ", COMMENT_OR_LITERAL.sub(" ", code))
    names = set(re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", code))
    for typedef in re.finditer(r"\btypedef\b", code):
        rest = code[typedef.end() :]
        while "{" in rest.split(";")[0] and (body := re.search(r"\{[^{}]*\}", rest)):
            rest = rest[: body.start()] + " " + rest[body.end() :]
        declaration = rest.split(";")[0]
        pointer = re.search(r"\(\s*\*\s*(\w+)\s*\)", declaration)
        if name := pointer or re.search(r"(\w+)\s*(?:\[.*\]|\(.*\))?\s*$", declaration, re.S):
            names.add(name[1])
    return names


def check_types(root: Path) -> Iterator[str]:
    places = defaultdict(list)
    for path in code_files(root, "src", "cl"):
        for name in type_names((root / path).read_text()):
            places[name].append(str(path))
    for name, paths in sorted(places.items()):
        if len(paths) > 1:
            yield f"more than one type is named {name}: {', '.join(paths)}"


def check_macros(root: Path) -> Iterator[str]:
    """PoCL and Mesa take variadic macros, so only a GPU whose compiler refuses them would tell."""
    for path in code_files(root, "cl"):
        if path.parent.name == "arch":
            continue
        for name in re.findall(r"#define (\w+)\([^)]*\.\.\.\)", (root / path).read_text()):
            yield f"{path}: {name} is variadic, which OpenCL C 1.2 does not allow"


def main() -> int:
    root = Path()
    problems = [*check_includes(root), *check_calls(sys.argv[1:]), *check_types(root)]
    problems += check_macros(root)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
