"""What scripts/demo runs: python -m testbed.demo FABSCAN [SCENE] [ARGUMENT...]"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

from . import nets
from .simulator import Simulator, SubnetManager, wait_for

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"


@dataclass
class DemoFabric:
    simulator: Simulator
    master: SubnetManager
    standby: SubnetManager


def node_id(name: str) -> str:
    """The id in fixtures/demo.net of the node whose description starts so."""
    found = re.search(
        rf'^\w+\s+\d+ "(\S+)"\s+# "{name}\b', (FIXTURES / "demo.net").read_text(), re.M
    )
    assert found, name
    return found[1]


@contextlib.contextmanager
def demo_fabric(directory: Path) -> Iterator[DemoFabric]:
    cache = (FIXTURES / "demo.guid2lid").read_text()
    with Simulator((FIXTURES / "demo.net").read_text(), directory) as simulator:
        master = simulator.start_master(node_id("mgmt1"), guid2lid=cache)
        yield DemoFabric(
            simulator, master, simulator.start_standby(node_id("mgmt2"), guid2lid=cache)
        )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_in_front(simulator: Simulator, host: str, command: list[str]) -> int:
    """Runs in the user's directory and terminal. Ctrl-C is the program's to answer."""
    child = subprocess.Popen(command, env=simulator.environment(host))
    try:
        signal.signal(signal.SIGINT, lambda number, frame: child.send_signal(number))
        status = child.wait()
    finally:
        child.terminate()
        child.wait()
        shutil.rmtree(f"sys-{child.pid}", ignore_errors=True)  # the simulator's fake sysfs
    return status if status >= 0 else 128 - status


def stage_failover(fabric: DemoFabric, fabscan: str, arguments: list[str]) -> int:
    """The master dies, a cable fails, and the standby is slow to take over."""
    simulator = fabric.simulator
    recording = simulator.directory / "recording"
    journal = recording / "journal.jsonl"

    def wait_for_event(event: str) -> None:
        wait_for(lambda: journal.exists() and f'"{event}"' in journal.read_text(), event)

    recorder = simulator.spawn(
        [fabscan, "--record", str(recording), "--interval", "0.25"],
        env=simulator.environment(node_id("cn001")),
        stdout=subprocess.DEVNULL,
    )
    wait_for(lambda: list(recording.glob("*.fab")), "the first snapshot")
    say("Recording. Stalling the standby, killing the master and pulling an uplink of leaf2...")
    fabric.standby.process.send_signal(signal.SIGSTOP)
    fabric.master.kill()
    simulator.console(f'Unlink "{node_id("leaf2")}"[13]')
    wait_for_event("routes-broken")
    say("Routes are broken. Letting the standby take over...\n")
    fabric.standby.process.send_signal(signal.SIGCONT)
    wait_for_event("routes-converged")
    recorder.terminate()
    recorder.wait()
    plan = ["--plan", str(FIXTURES / "plan.conf")]
    return subprocess.call(
        [fabscan, "--postmortem", "recording", *plan, *arguments], cwd=simulator.directory
    )


def stage_dead_spine(fabric: DemoFabric, fabscan: str, arguments: list[str]) -> int:
    """A spine and a leaf lose power, and the master routes around them."""
    simulator, host = fabric.simulator, node_id("cn001")
    baseline = str(simulator.directory / "baseline.fab")
    run_in_front(simulator, host, [fabscan, "--save", baseline])
    say("Saved a baseline. Switching off spine2 and leaf2...\n")
    sweeps = fabric.master.log().count("SUBNET UP")
    simulator.console(*(f'Unlink "{node_id(name)}"' for name in ("spine2", "leaf2")))
    wait_for(lambda: fabric.master.log().count("SUBNET UP") > sweeps, "the master's sweep")
    return run_in_front(simulator, host, [fabscan, "--check", "--baseline", baseline, *arguments])


def stage_standby(directory: Path, fabscan: str, arguments: list[str]) -> int:
    """The standby's files date from before two hosts were swapped and one joined a partition."""
    cache = (FIXTURES / "demo.guid2lid").read_text()
    files = FIXTURES / "sm-files"
    with Simulator((FIXTURES / "demo.net").read_text(), directory) as simulator:
        simulator.start_master(
            node_id("mgmt1"), "-P", str(files / "mgmt1/partitions.conf"), guid2lid=cache
        )
        simulator.start_sm(
            node_id("mgmt2"),
            "-P",
            str(files / "mgmt2/partitions.conf"),
            guid2lid=(files / "mgmt2/guid2lid").read_text(),
            config=(files / "mgmt2/opensm.conf").read_text(),
        ).wait_for_log("Entering STANDBY state")
        say("mgmt1 is master, and mgmt2 has been its standby for months. Is a failover safe?\n")
        check = ["--check=failover", "--sm-files", f"mgmt2={os.path.relpath(files / 'mgmt2')}"]
        return run_in_front(simulator, node_id("cn001"), [fabscan, *check, *arguments])


def miscabled_cluster(fabscan: str, directory: Path) -> tuple[nets.Net, Path]:
    """A GPU cluster as its builders left it, and the plan that they had."""
    net = nets.rail_cluster(hosts=12, spines=4)
    design, plan = directory / "design.net", directory / "plan.csv"
    design.write_text(net.text())
    draft = subprocess.check_output([fabscan, "--load", design, "--export", "cabling"], text=True)
    heading, *rows = draft.splitlines()
    plan.write_text("\n".join([heading, *(f"{row}C{n:03}" for n, row in enumerate(rows, 1))]))
    net.swap("leaf0", 3, "leaf1", 3)
    net.plug("leaf3", 17, net.unplug("leaf2", 12))
    net.unplug("leaf1", 15)
    net.unplug("leaf3", 7)
    net.set_link_rate("leaf2", 5, "1xHDR")
    net.cable(net["spine1"], net["spine2"])
    net["gpu009/0"].name = "MT4123 ConnectX6 Mellanox Technologies"
    return net, plan


def stage_miscabling(directory: Path, fabscan: str, arguments: list[str]) -> int:
    net, plan = miscabled_cluster(fabscan, directory)
    host = net["gpu001/0"].id
    with Simulator(net.text(), directory) as simulator:
        simulator.sweep(host)
        say("A new cluster of 12 hosts on 4 rails, against its cabling plan:\n")
        return run_in_front(simulator, host, [fabscan, "--check-cabling", str(plan), *arguments])


def leave(number: int, frame: FrameType | None) -> None:
    sys.exit(128 + number)


def main(fabscan: str, arguments: list[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    with tempfile.TemporaryDirectory(prefix="fabscan-demo-") as directory:
        os.environ["FABSCAN_SITE_DIR"] = directory  # this machine's sites are of other fabrics
        own_fabric = {"miscabled": stage_miscabling, "standby": stage_standby}
        if arguments and arguments[0] in own_fabric:
            return own_fabric[arguments[0]](Path(directory), fabscan, arguments[1:])
        with demo_fabric(Path(directory)) as fabric:
            scenes = {"failover": stage_failover, "dead-spine": stage_dead_spine}
            if arguments and arguments[0] in scenes:
                return scenes[arguments[0]](fabric, fabscan, arguments[1:])
            return run_in_front(fabric.simulator, node_id("cn001"), [fabscan, *arguments])


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve()), sys.argv[2:]))
