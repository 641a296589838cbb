"""Reads the output of the reference tools, independently of fabscan's own importers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

End = tuple[int, int]
Link = tuple[frozenset[End], str]


def ibnetdiscover_links(text: str) -> set[Link]:
    links = set()
    node = 0
    for line in text.splitlines():
        if heading := re.match(r'(?:Switch|Ca|Rt)\s+\d+ "[SHR]-(\w+)"', line):
            node = int(heading[1], 16)
        elif port := re.match(r'\[(\d+)\].*?"[SHR]-(\w+)"\[(\d+)\].* (\d+x\w+)$', line):
            ends = frozenset({(node, int(port[1])), (int(port[2], 16), int(port[3]))})
            links.add((ends, port[4]))
    return links


def fabscan_links(rows: Iterable[dict[str, Any]]) -> set[Link]:
    return {
        (
            frozenset((int(row[f"{end}_guid"], 16), row[f"{end}_port"]) for end in "ab"),
            row["width"] + row["speed"],
        )
        for row in rows
    }


def dump_fts_routes(lines: Iterable[str]) -> Iterator[tuple[int, int, int]]:
    """Switch GUID, LID and port."""
    switch = 0
    for line in lines:
        if line.startswith("0x"):
            yield switch, int(line[:6], 16), int(line[7:10])
        elif heading := re.match(r"Unicast lids .* guid (0x\w+) \(", line):
            switch = int(heading[1], 16)


def ibdmchk_verdict(text: str) -> tuple[bool, bool]:
    """Whether every path between adapters arrives, and whether there is a credit loop."""
    if "CA to CA paths" not in text:
        raise RuntimeError(f"ibdmchk gave no verdict:\n{text[-2000:]}")
    return "Fail to find a path" not in text, "Found credit loop" in text
