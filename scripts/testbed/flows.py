"""References for --bandwidth: ibdmsh's flow counts, and a plain walk of every flow."""

from __future__ import annotations

import re
import subprocess
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path

from . import nets
from .simulator import tool

Link = tuple[nets.Node, int]  # the end that sends
Shares = dict[Link, Fraction]  # the share of one flow on each link
GBPS = {"HDR": 50, "EDR": 25}


def link_gbps(link: Link) -> int:
    node, port = link
    width, speed = node.cables[port][2].split("x")
    return int(width) * GBPS[speed]


def by_tables(source: nets.Node, target: nets.Node, exits: Mapping[tuple[int, int], int]) -> Shares:
    """`exits` has the port for each switch's GUID and target's GUID."""
    path, node = {}, source
    while node is not target:
        port = exits[node.guid, target.guid] if node.kind == "S" else 1
        path[node, port] = Fraction(1)
        node = node.cables[port][0]
    return path


def adaptively(source: nets.Node, target: nets.Node) -> Shares:
    distance, queue = {target: 0}, deque([target])
    while queue:
        node = queue.popleft()
        for peer, _, _ in node.cables.values():
            if peer not in distance:
                distance[peer] = distance[node] + 1
                queue.append(peer)
    path: Shares = {}

    def send(node: nets.Node, share: Fraction) -> None:
        ports = [port for port, cable in node.cables.items() if distance[cable[0]] < distance[node]]
        for port in ports:
            path[node, port] = path.get((node, port), Fraction(0)) + share / len(ports)
            send(node.cables[port][0], share / len(ports))

    send(source, Fraction(1))
    return path


def flow_rates(paths: Iterable[Shares]) -> list[float]:
    flows = list(paths)
    load: dict[Link, Fraction] = {}
    for path in flows:
        for link, share in path.items():
            load[link] = load.get(link, Fraction(0)) + share
    return [float(min(link_gbps(link) / load[link] for link in path)) for path in flows]


def ibdmsh_script(dumps: Path, lids: Iterable[int]) -> str:
    """An all-to-all, on the files that OpenSM writes with -D 0x43."""
    return f"""set f [new_IBFabric]
IBFabric_parseSubnetLinks $f {dumps}/opensm-subnet.lst
IBFabric_parseFdbFile $f {dumps}/opensm.fdbs
ibdmCongInit $f
set lids {{{" ".join(map(str, lids))}}}
foreach a $lids {{ foreach b $lids {{ if {{$a != $b}} {{ ibdmCongTrace $f $a $b }} }} }}
puts [ibdmCongDump $f]
"""


def ibdmsh_counts(text: str) -> Counter[str]:
    return Counter({port: int(count) for port, count in re.findall(r"PORT:(\S+) NUM:(\d+)", text)})


def run_ibdmsh(script: str, directory: Path) -> str:
    (directory / "flows.tcl").write_text(script)
    command = [tool("ibdmsh"), str(directory / "flows.tcl")]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
