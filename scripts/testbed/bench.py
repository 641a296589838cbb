"""What scripts/bench runs: python -m testbed.bench BUILD_DIR [M] [L] [limit] [plan] [logs]"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from . import nets, references
from .bench_actions import bench_actions
from .bench_jobs import bench_site, race_bandwidth, time_bandwidth
from .bench_logs import bench_logs
from .bench_partitions import race_partitions
from .bench_plan import bench_plan
from .bench_queries import bench_queries
from .measure import Run, browser_figures, median_run, require, run_once
from .simulator import Simulator, tool

ROUNDS = int(os.environ.get("ROUNDS", "5"))
SERVICE_SECONDS = 200e-6
HOST = "cn00001"
SAVE = ["--save", "out.fab", "--no-counters"]
BROWSER_KEYS = "2j j\rj\r3Gssssss\x06fcn1\r4sGs5llss/cn07777\rnm/cn00003\rm678sG\r1 jG?"


def say(work: str, result: str) -> None:
    print(f"| {work} | {result} |", flush=True)


def digest(routes: Iterable[tuple[int, int, int]]) -> tuple[int, int]:
    """The count and an order-free hash, since L's tables do not fit a set."""
    count = total = 0
    for route in routes:
        count, total = count + 1, total + hash(route)
    return count, total


class Offline:
    def __init__(self, build: Path, directory: Path) -> None:
        self.build, self.directory, self.fabscan = build, directory, str(build / "fabscan")

    def time(self, *arguments: str, rounds: int = ROUNDS) -> Run:
        run = median_run(
            [run_once([self.fabscan, *arguments], self.directory) for _ in range(rounds)]
        )
        require(run.status == 0, f"fabscan {' '.join(arguments)} exited {run.status}")
        return run

    def verify(self, name: str, snapshot: str, rounds: int = ROUNDS) -> Run:
        run = self.time("--load", snapshot, "--check=routes", "--summary", "--json", rounds=rounds)
        result = json.loads(run.output.read_text())
        entries = result["summary"]["switches"] * result["route_stats"]["lids"]
        say(
            f"`--check=routes`, {name}, from a snapshot",
            f"{run.seconds:.3f} s, {run.megabytes:.0f} MB; "
            f"{entries:,} entries, {run.seconds / entries * 1e9:.1f} ns each",
        )
        return run


class Live(Offline):
    def __init__(self, build: Path, simulator: Simulator, net: nets.Net) -> None:
        super().__init__(build, simulator.directory)
        self.simulator, self.net, self.host = simulator, net, net[HOST].id

    def environment(self, shim: bool, modelled: bool = False) -> dict[str, str]:
        env = self.simulator.environment(self.host, [str(self.build / "tests/libshim.so")] * shim)
        env["SHIM_REPORT"] = str(self.directory / "report.json")
        if modelled:
            env["SHIM_MODEL"] = str(self.directory / "wiring")
        return env

    def counts(self, command: Sequence[str], modelled: bool = False) -> Any:
        run_once(command, self.directory, self.environment(True, modelled))
        return json.loads((self.directory / "report.json").read_text())

    def write_wiring(self) -> None:
        run = run_once(
            [self.fabscan, "--list", "lids", "--json"], self.directory, self.environment(False)
        )
        lids = {
            int(row["guid"], 16): row["lid"] for row in json.loads(run.output.read_text())["lids"]
        }
        nodes = sorted(self.net.nodes.values(), key=lambda node: node.id != self.host)
        lines = {node: number + 1 for number, node in enumerate(nodes)}
        with open(self.directory / "wiring", "w") as file:
            for node in nodes:
                ports = range(1, node.port_count + 1)
                peers = [lines[node.cables[n][0]] if n in node.cables else 0 for n in ports]
                print(lids[node.guid], node.port_count, *peers, file=file)

    def race(
        self,
        work: str,
        arguments: list[str],
        peer: list[str],
        window: int = 0,
        rounds: int = ROUNDS,
    ) -> tuple[Run, Run]:
        """The two take turns. With a window, they run under the model."""
        commands = [[self.fabscan, *arguments], [tool(peer[0]), *peer[1:]]]
        our_mads, their_mads = (self.counts(command, window > 0)["sent"] for command in commands)
        env = self.environment(window > 0, window > 0)
        turns = [
            [run_once(command, self.directory, env) for command in commands] for _ in range(rounds)
        ]
        ours, theirs = (median_run(runs) for runs in zip(*turns))
        require(all(run.status == 0 for run, _ in turns), f"{work}: fabscan failed")
        ratio = statistics.median(other.seconds / run.seconds for run, other in turns)
        limit = (
            f"; {ours.seconds * window / our_mads / SERVICE_SECONDS:.2f}× the model's limit"
            if window
            else ""
        )
        say(
            work,
            f"**{ratio:.1f}×**: {ours.seconds:.2f} s, {our_mads:,} MADs, "
            f"{ours.megabytes:.0f} MB{limit}."
            f" `{' '.join(peer)}`: {theirs.seconds:.2f} s, {their_mads:,} MADs, "
            f"{theirs.megabytes:.0f} MB",
        )
        return ours, theirs

    def race_save(self, work: str, window: int = 0, rounds: int = ROUNDS) -> None:
        _, theirs = self.race(
            work, SAVE + ["-o", str(window)] * (window > 8), ["dump_fts", "-n"], window, rounds
        )
        with subprocess.Popen(
            [self.fabscan, "--load", "out.fab", "--export", "lfts"],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            text=True,
        ) as export, open(theirs.output) as dump:
            assert export.stdout
            ours = digest(references.dump_fts_routes(export.stdout))
            require(
                ours == digest(references.dump_fts_routes(dump)) and ours[0] > 0,
                "the tables differ",
            )


def race_verifiers(live: Live, dumps: Path) -> None:
    files = [str(dumps / name) for name in ("opensm-subnet.lst", "opensm.fdbs", "opensm.mcfdbs")]
    command = [
        tool("stdbuf"),
        "-oL",
        tool("ibdmchk"),
        "-s",
        files[0],
        "-f",
        files[1],
        "-m",
        files[2],
    ]
    theirs = median_run([run_once(command, live.directory) for _ in range(ROUNDS)])
    require(
        references.ibdmchk_verdict(theirs.output.read_text()) == (True, False),
        "ibdmchk found a fault",
    )
    snapshot = live.verify("M", "out.fab")
    text = live.time("--load", files[0], "--load", files[1], "--check=routes", "--strict")
    say(
        "the same against `ibdmchk`",
        f"**{theirs.seconds / snapshot.seconds:.0f}×**. "
        f"`ibdmchk`: {theirs.seconds:.2f} s, {theirs.megabytes:.0f} MB",
    )
    say(
        "the same from ibdmchk's text files",
        f"**{theirs.seconds / text.seconds:.0f}×**: {text.seconds:.3f} s",
    )


def count_sparse_reads(live: Live) -> None:
    nodes = list(live.net.nodes.values())
    hosts = [node for node in nodes if node.kind == "H"]
    groups = {
        1: hosts[:-128],
        0x1000: hosts[-128:],
        0x2000: [node for node in nodes if node.kind == "S"],
    }
    lids = {
        node.port_guid(): base + n for base, group in groups.items() for n, node in enumerate(group)
    }
    live.simulator.sweep(live.host, guid2lid=nets.guid2lid_text(lids))
    needed, whole = (
        live.counts([live.fabscan, *arguments])["table_blocks"]
        for arguments in (["--check=routes"], SAVE)
    )
    require(
        needed == len({lid // 64 for lid in lids.values()}) * len(groups[0x2000]),
        "the blocks read differ",
    )
    say("`--check=routes`, M, sparse plan", f"{needed:,} table blocks of {whole:,}")


def bench_medium(build: Path, directory: Path) -> None:
    net = nets.three_level(24, 8)
    with Simulator(net.text(), directory) as simulator:
        live = Live(build, simulator, net)
        manager = simulator.sweep(live.host, "-D", "0x43")
        live.write_wiring()
        live.race_save("`--save --no-counters`, M")
        live.race_save("the same, modelled", 8)
        live.race_save("the same, modelled, `-o 32`", 32)
        ours, theirs = live.race(
            "`--list links`, M, modelled",
            ["--list", "links", "--json"],
            ["ibnetdiscover", "-o", "8"],
            8,
        )
        links = references.fabscan_links(json.loads(ours.output.read_text())["links"])
        require(
            links == references.ibnetdiscover_links(theirs.output.read_text()), "the links differ"
        )
        _, theirs = live.race(
            "`--check=counters`, M, modelled",
            ["--check=counters", "--strict"],
            ["ibqueryerrors", "--skip-sl"],
            8,
        )
        require(" 0 bad nodes" in theirs.output.read_text(), "ibqueryerrors found errors")
        for work, result in bench_queries(live).items():
            say(work, result)
        for work, result in bench_site(live, "M", ROUNDS).items():
            say(work, result)
        say("`--bandwidth`, M", race_bandwidth(live, manager.directory, ROUNDS))
        race_verifiers(live, manager.directory)
        count_sparse_reads(live)
        say(*race_partitions(live, HOST, ROUNDS, SERVICE_SECONDS))


def bench_large(build: Path, directory: Path) -> None:
    net = nets.three_level(40, 28)
    with Simulator(net.text(), directory) as simulator:
        live = Live(build, simulator, net)
        simulator.sweep(live.host)
        live.race_save("`--save --no-counters`, L", rounds=min(ROUNDS, 3))
        run_once([live.fabscan, "--save", "full.fab"], directory, live.environment(False))
        everything = [
            live.fabscan,
            "--save",
            "all.fab",
            "--with",
            "all",
            "--list",
            "scan",
            "--json",
        ]
        run = run_once(everything, directory, live.environment(False))
        queries = json.loads(run.output.read_text())["scan"][0]["queries"]
        say(
            "`--save --with all`, L",
            f"{run.seconds:.1f} s, {queries:,} MADs, {run.megabytes:.0f} MB",
        )
        for work, result in bench_site(live, "L", ROUNDS).items():
            say(work, result)
    live.verify("L", "out.fab")
    say("`--bandwidth`, L", time_bandwidth(live, "full.fab", ROUNDS))
    for work, result in bench_actions(live, "full.fab", ROUNDS).items():
        say(work, result)
    delays, idle = browser_figures(
        [live.fabscan, "--load", str(directory / "full.fab")], BROWSER_KEYS
    )
    slowest = max(delays, key=lambda key: delays[key])
    say(
        f"the browser on L at 200×60, {len(delays)} keys",
        f"median {statistics.median(delays.values()) * 1e3:.1f} ms, "
        f"slowest {delays[slowest] * 1e3:.1f} ms; idle, {idle:.2%} of a core",
    )


def bench_limit(build: Path, directory: Path) -> None:
    """Trees of one shape, up to 4,000 switches and 49,151 LIDs."""
    offline = Offline(build, directory)
    shapes = {
        "a quarter of the limit": (10, 70, 20, 5, 11288),
        "the protocol's limit": (40, 70, 20, 20, 45151),
    }
    for name, shape in shapes.items():
        subprocess.run(
            [build / "tests/make_fabric", "big.fab", *map(str, shape)], cwd=directory, check=True
        )
        offline.verify(name, "big.fab", rounds=1)
        with open(directory / "big.topo", "wb") as topology:
            subprocess.run(
                [offline.fabscan, "--load", "big.fab", "--export", "ibnetdiscover"],
                cwd=directory,
                stdout=topology,
                check=True,
            )
        run = offline.time("--load", "big.topo", "--check")
        size = (directory / "big.topo").stat().st_size / 1e6
        say(
            "`--check` on its ibnetdiscover dump",
            f"{size:.1f} MB of text: {run.seconds:.2f} s, {run.megabytes:.0f} MB",
        )


def main(build: Path, chosen: list[str]) -> None:
    os.environ["FABSCAN_SITE"] = "none"
    parts = {
        "M": bench_medium,
        "L": bench_large,
        "limit": bench_limit,
        "plan": bench_plan,
        "logs": bench_logs,
    }
    if not set(chosen) <= set(parts):
        sys.exit(f"bench: choose from {', '.join(parts)}")
    print("| Work | Result |\n|---|---|")
    for name in chosen or parts:
        with tempfile.TemporaryDirectory(prefix="fabscan-bench-") as directory:
            parts[name](build, Path(directory))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
