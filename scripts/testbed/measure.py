"""Timing programs, for the benchmark."""

from __future__ import annotations

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .simulator import tool


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    status: int
    output: Path


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise SystemExit(f"bench: {otherwise}")


def run_once(command: Sequence[str], directory: Path, env: Mapping[str, str] | None = None) -> Run:
    """GNU time reports the peak memory, because a child of Python would inherit Python's."""
    output = directory / f"{Path(command[0]).name}.out"
    memory = directory / "memory"
    with open(output, "wb") as file:
        start = time.perf_counter()
        status = subprocess.call(
            [tool("time"), "-q", "-f", "%M", "-o", str(memory), *command],
            cwd=directory,
            env=env,
            stdout=file,
            stderr=subprocess.DEVNULL,
        )
        seconds = time.perf_counter() - start
    return Run(seconds, int(memory.read_text().split()[-1]) * 1.024e-3, status, output)


def median_run(runs: Sequence[Run]) -> Run:
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, max(run.megabytes for run in runs), runs[-1].status, runs[-1].output)


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def drain(master: int, quiet: float) -> float:
    """Reads until the program has been quiet that long. Returns when it last wrote."""
    last = time.perf_counter()
    while select.select([master], [], [], quiet)[0]:
        os.read(master, 1 << 16)
        last = time.perf_counter()
    return last


def browser_figures(command: Sequence[str], keys: str) -> tuple[dict[str, float], float]:
    """Seconds from each key to the end of its redraw at 200x60, and the idle share of a core."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 200, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
    child = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=env)
    try:
        seen = b""
        while b"checked" not in seen:
            seen += os.read(master, 1 << 16)
        delays = {}
        for number, key in enumerate(keys):
            drain(master, 0.05)
            start = time.perf_counter()
            os.write(master, key.encode())
            delays[f"{number}:{key!r}"] = max(drain(master, 0.1) - start, 0)
        before = cpu_seconds(child.pid)
        time.sleep(5)
        return delays, (cpu_seconds(child.pid) - before) / 5
    finally:
        child.terminate()
        child.wait()
