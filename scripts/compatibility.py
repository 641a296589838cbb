#!/usr/bin/env python3
"""Compares fabscan with infiniband-diags on the live fabric. Run it as root.

It sends only Gets, and clears no counter. The report holds no names and no GUIDs.
Exit status: 0 if all agrees, 1 if something differs, 3 if something could not be compared."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from typing import Any, Callable, Dict, List, NamedTuple, Set, Tuple

SAMPLE = 32  # switches whose tables, and ports whose counters, are compared
SHOWN = 3
COUNTERS = {
    "SymbolErrorCounter": "symbol_errors",
    "LinkErrorRecoveryCounter": "link_recoveries",
    "LinkDownedCounter": "link_downed",
    "PortRcvErrors": "rcv_errors",
    "PortXmitDiscards": "xmit_discards",
    "PortXmitData": "xmit_bytes",
    "PortRcvPkts": "rcv_packets",
}

Row = Dict[str, Any]
Outcome = NamedTuple("Outcome", [("compared", int), ("differences", List[str])])


class Unavailable(Exception):
    """A tool is missing, or gave no result."""


class Fabric:
    """Runs both sides on one port. `snapshot` is fabscan's reading."""

    def __init__(self, program: str, port_options: List[str], snapshot: str) -> None:
        self.program, self.port_options, self.snapshot = program, port_options, snapshot

    def run(self, name: str, *arguments: str, statuses: Tuple[int, ...] = (0,)) -> str:
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin")
        if not path:
            raise Unavailable(f"{name} is not installed")
        result = subprocess.run(
            [path, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, check=False
        )
        if result.returncode not in statuses:
            sys.stderr.write(result.stderr.decode(errors="replace")[-1000:])
            raise Unavailable(f"{name} exited with status {result.returncode}")
        return result.stdout.decode(errors="replace")

    def tool(self, name: str, *arguments: str) -> str:
        return self.run(name, *self.port_options, *arguments)

    def fabscan(self, *arguments: str) -> Row:
        output = self.run(self.program, "--site", "none", "--json", *arguments, statuses=(0, 3))
        report: Row = json.loads(output)
        if "error" in report:
            raise Unavailable(report["error"])
        return report

    def rows(self, table: str, *arguments: str) -> List[Row]:
        rows: List[Row] = self.fabscan("--load", self.snapshot, "--list", table, *arguments)[table]
        return rows

    def lids(self) -> Callable[[Row], int]:
        """The LID that leads to a row's port: on a switch, that of port 0."""
        known = {(row["guid"], row["port"]): row["lid"] for row in self.rows("lids")}
        return lambda row: int(
            known.get((row["guid"], row["port"]), known.get((row["guid"], 0), 0))
        )


def compare(ours: Dict[Any, Any], theirs: Dict[Any, Any], name: Callable[[Any], str]) -> Outcome:
    keys = sorted({*ours, *theirs})
    return Outcome(
        len(keys),
        [
            f"{name(key)}: fabscan has {ours.get(key, 'none')}, "
            f"and the tool {theirs.get(key, 'none')}"
            for key in keys
            if ours.get(key) != theirs.get(key)
        ],
    )


def compare_links(fabric: Fabric) -> Outcome:
    numbers: Dict[int, int] = {}  # in place of GUIDs

    def node(guid: str) -> int:
        return numbers.setdefault(int(guid, 16), len(numbers) + 1)

    end = r"\w\w +(\d+) +(\d+) (0x\w+)"
    theirs = {
        (node(guid), int(port)): f"LID {lid}, {width}{speed} to node {node(far)} port {far_port}"
        for lid, port, guid, width, speed, _, far_port, far in re.findall(
            rf"^{end} +(\d+x) +(\S+) +- +{end}", fabric.tool("ibnetdiscover", "-p"), re.M
        )
    }
    ports = {(row["guid"], row["port"]): row for row in fabric.rows("ports")}
    lid_of = fabric.lids()

    def owner(guid: str, port: int) -> int:
        row = ports.get((guid, 0), ports.get((guid, port), {}))
        return node(row.get("port_guid") or guid)

    ours = {
        (owner(*key), row["port"]): f"LID {lid_of(row)}, {row['width']}{row['speed']} to node "
        f"{owner(row['peer_guid'], row['peer_port'])} port {row['peer_port']}"
        for key, row in ports.items()
        if row["peer_guid"]
    }
    return compare(ours, theirs, lambda key: f"node {key[0]} port {key[1]}")


def spread(items: List[Any], count: int) -> List[Any]:
    return items[:: len(items) // count + 1]


def compare_tables(fabric: Fabric) -> Outcome:
    switches = spread([r["guid"] for r in fabric.rows("nodes") if r["type"] == "switch"], SAMPLE)
    chosen = {int(guid, 16): number + 1 for number, guid in enumerate(switches)}
    matches = [word for guid in switches for word in ("--match", f"guid:{guid}")]
    rows = fabric.rows("routes", *matches, "--columns", "guid,lid,port") if switches else []
    ours = {(chosen[int(row["guid"], 16)], row["lid"]): f"port {row['port']}" for row in rows}
    theirs = {}
    for table in fabric.tool("dump_fts", "-n").split("Unicast lids")[1:]:
        guid = re.search(r"guid (0x\w+)", table)
        switch = chosen.get(int(guid.group(1), 16)) if guid else None
        for lid, port in re.findall(r"^(0x\w{4}) (\d+)", table, re.M) if switch else []:
            theirs[switch, int(lid, 16)] = f"port {int(port)}"
    return compare(ours, theirs, lambda key: f"switch {key[0]}, LID {key[1]}")


def compare_sms(fabric: Fabric) -> Outcome:
    sms = fabric.rows("sms")
    ours = {
        row[
            "lid"
        ]: f"{str(row['state']).replace('not-active', 'notact')}, priority {row['priority']}"
        for row in sms
    }
    theirs = {}
    # Without a LID, it asks the SM that the local port knows, which fabscan may have missed.
    targets: List[List[str]] = [[]]
    for arguments in targets + [[str(row["lid"])] for row in sms if row["lid"]]:
        found = re.search(
            r"sm lid (\d+) .* priority (\d+) state \d+ SMINFO_(\w+)",
            fabric.tool("sminfo", *arguments),
        )
        if found:
            lid = int(arguments[0] if arguments else found.group(1))
            theirs[lid] = f"{found.group(3).lower()}, priority {found.group(2)}"
    return compare(ours, theirs, lambda lid: f"the SM at LID {lid}")


def query_counters(fabric: Fabric, lid: int, port: int) -> Dict[str, int]:
    """The 64-bit counters where the port has them, as fabscan prefers those."""
    text = fabric.tool("perfquery", str(lid), str(port))
    text += fabric.run(
        "perfquery", *fabric.port_options, "-x", str(lid), str(port), statuses=(0, 1, 255)
    )
    return {
        COUNTERS[name]: int(value) * (4 if name == "PortXmitData" else 1)
        for name, value in re.findall(r"^(\w+):\.*(\d+)$", text, re.M)
        if name in COUNTERS
    }


def compare_counters(fabric: Fabric) -> Outcome:
    """Counters move, so perfquery's value must lie between two readings by fabscan."""
    lid_of = fabric.lids()
    rows = [row for row in fabric.rows("counters") if lid_of(row)]
    with_errors = [row for row in rows if row["symbol_errors"] or row["link_downed"]]
    chosen = {
        (row["guid"], row["port"]): row
        for row in spread(with_errors, SAMPLE // 2) + spread(rows, SAMPLE // 2)
    }
    theirs = {key: query_counters(fabric, lid_of(row), key[1]) for key, row in chosen.items()}
    guids: Set[str] = {guid for guid, _ in chosen}
    matches = [word for guid in sorted(guids) for word in ("--match", f"guid:{guid}")]
    later = fabric.fabscan(*fabric.port_options, "--list", "counters", *matches)["counters"]
    after = {(row["guid"], row["port"]): row for row in later}
    differences = []
    for key, values in theirs.items():
        for name, value in values.items():
            low, high = chosen[key][name], after.get(key, {}).get(name)
            if low is None or high is None or not low <= value <= high:
                differences.append(
                    f"LID {lid_of(chosen[key])} port {key[1]}, {name}: "
                    f"fabscan has {low} and then {high}, and the tool {value}"
                )
    return Outcome(sum(map(len, theirs.values())), differences)


def describe(fabric: Fabric, scan: Row) -> None:
    models = Counter(
        f"{row['type']} {row['vendor_id']}/{row['device_id']}" for row in fabric.rows("nodes")
    )
    print(fabric.run(fabric.program, "--version").strip())
    print("Devices: " + ", ".join(f"{count} x {model}" for model, count in models.most_common()))
    holes = Counter(f"{row['what']} ({row['cause']})" for row in scan.get("unread", []))
    print("Unread: " + (", ".join(f"{n} x {hole}" for hole, n in holes.most_common()) or "nothing"))


def report(fabric: Fabric) -> int:
    scan = fabric.fabscan(*fabric.port_options, "--save", fabric.snapshot)
    describe(fabric, scan)
    differs, is_incomplete = False, not scan["complete"]
    for tool, things, comparison in (
        ("ibnetdiscover", "link ends", compare_links),
        ("dump_fts", "table entries", compare_tables),
        ("sminfo", "subnet managers", compare_sms),
        ("perfquery", "counters", compare_counters),
    ):
        try:
            compared, differences = comparison(fabric)
            if not compared:
                raise Unavailable(f"there are no {things}")
        except Unavailable as cause:
            print(f"{tool}: skipped: {cause}")
            is_incomplete = True
            continue
        verdict = f"{len(differences)} DIFFER" if differences else "all agree"
        print(f"{tool}: {compared} {things}, {verdict}")
        for difference in differences[:SHOWN]:
            print(f"  {difference}")
        differs |= bool(differences)
    return 1 if differs else 3 if is_incomplete else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fabscan", default="fabscan", help="the program, if not in PATH")
    parser.add_argument("-C", metavar="CA", help="the local adapter")
    parser.add_argument("-P", metavar="PORT", help="its port")
    parser.add_argument("-y", metavar="M_KEY", help="the fabric's M_Key")
    given = vars(parser.parse_args())
    port_options = [word for key in "CPy" if given[key] for word in (f"-{key}", given[key])]
    with tempfile.TemporaryDirectory() as directory:
        try:
            return report(Fabric(given["fabscan"], port_options, f"{directory}/fabric.fab"))
        except Unavailable as cause:
            print(f"Nothing was compared: {cause}")
            return 3


if __name__ == "__main__":
    sys.exit(main())
