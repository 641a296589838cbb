"""What scripts/demo runs: python -m testbed.demo FABSCAN [failover] [ARGUMENT...]"""

from __future__ import annotations

import contextlib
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


def run_in_front(fabric: DemoFabric, command: list[str]) -> int:
    """Runs in the user's directory and terminal. Ctrl-C is the program's to answer."""
    child = subprocess.Popen(command, env=fabric.simulator.environment(node_id("cn001")))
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


def leave(number: int, frame: FrameType | None) -> None:
    sys.exit(128 + number)


def main(fabscan: str, arguments: list[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    with tempfile.TemporaryDirectory(prefix="fabscan-demo-") as directory:
        with demo_fabric(Path(directory)) as fabric:
            if arguments[:1] == ["failover"]:
                return stage_failover(fabric, fabscan, arguments[1:])
            return run_in_front(fabric, [fabscan, *arguments])


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve()), sys.argv[2:]))
