"""Checks that the code depends one way: python -m testbed.layers SOURCE_DIR BUILD_DIR

A module is a .c file with its header. One uses another if it includes its header or, by the object
files, needs one of its symbols; so a shared header of declarations cannot hide a circle.
No modules may use each other in a circle, and no folders; a subfolder is a folder of its own.
"""

from __future__ import annotations

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Uses = dict[str, set[str]]
# The top folders, lowest first.
LAYERS = ["base", "topo", "mad", "io", "analysis", "report", "ui", "src"]
# The program says something before base/ gives up, by defining this in its place.
OVERRIDDEN = {"out_of_memory"}


def module_of(path: str) -> str:
    return path.rsplit(".", 1)[0]


def folder_of(module: str) -> str:
    return module.rsplit("/", 1)[0] + "/"


def uses_by_include(root: Path) -> Uses:
    uses: Uses = defaultdict(set)
    for top in LAYERS:
        for path in (root / top).rglob("*.[ch]"):
            headers = re.findall(r'^#include "([^"]+)"', path.read_text(), re.M)
            uses[module_of(str(path.relative_to(root)))].update(map(module_of, headers))
    return uses


def add_uses_by_symbol(build: Path, uses: Uses) -> None:
    homes: dict[str, str] = {}
    needs: list[tuple[str, str]] = []
    for path in build.glob("CMakeFiles/*.dir/**/*.c.o"):
        module = str(path).split(".dir/", 1)[1].removesuffix(".c.o")
        if module not in uses:
            continue  # left from a file that has been moved
        for line in subprocess.check_output(["nm", "-gP", path], text=True).splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                needs.append((module, symbol))
            elif symbol not in OVERRIDDEN:
                homes[symbol] = module
    for module, symbol in needs:
        if symbol in homes:
            uses[module].add(homes[symbol])


def find_circle(uses: Uses) -> list[str]:
    try:
        graphlib.TopologicalSorter({key: used - {key} for key, used in uses.items()}).prepare()
    except graphlib.CycleError as error:
        return ["these use each other in a circle: " + " > ".join(reversed(error.args[1]))]
    return []


def find_faults(uses: Uses) -> list[str]:
    faults = []
    folders: Uses = defaultdict(set)
    for module, used in sorted(uses.items()):
        rank = LAYERS.index(module.split("/")[0])
        higher = [other for other in sorted(used) if other.split("/")[0] in LAYERS[rank + 1 :]]
        faults += [f"{module} uses {other}, which is in a higher layer" for other in higher]
        folders[folder_of(module)].update(map(folder_of, used))
    return faults + find_circle(uses) + find_circle(folders)


def main(root: Path, build: Path) -> int:
    uses = uses_by_include(root)
    add_uses_by_symbol(build, uses)
    faults = find_faults(uses)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
