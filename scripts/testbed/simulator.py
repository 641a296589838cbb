"""Runs ibsim and OpenSM. Whatever it starts, it ends by process id."""

from __future__ import annotations

import ctypes
import glob
import os
import re
import shutil
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
PR_SET_PDEATHSIG = 1
# Takeover then needs about a second, instead of a minute.
FAST_FAILOVER = "sminfo_polling_timeout 300\npolling_retry_number 3\nsweep_interval 1\n"


def wait_for(condition: Callable[[], T], what: str, timeout: float = 60) -> T:
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


def find_tool(name: str) -> str | None:
    """Several of the tools are in sbin, which an ordinary user's PATH lacks."""
    return shutil.which(name, path=os.environ.get("PATH", "") + ":/usr/sbin:/sbin")


def tool(name: str) -> str:
    path = find_tool(name)
    if not path:
        raise FileNotFoundError(f"{name} is not installed")
    return path


def simulator_library() -> str:
    """Without it a client would talk to real hardware, so its absence must be fatal."""
    for pattern in ("/usr/lib/*/umad2sim", "/usr/lib*/umad2sim", "/usr/local/lib*/umad2sim"):
        for path in glob.glob(f"{pattern}/libumad2sim.so"):
            return path
    raise FileNotFoundError("libumad2sim.so is not installed")


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class SubnetManager:
    def __init__(self, process: subprocess.Popen[bytes], directory: Path) -> None:
        self.process = process
        self.directory = directory

    def log(self) -> str:
        path = self.directory / "log"
        return path.read_text(errors="replace") if path.exists() else ""

    def wait_for_log(self, text: str, timeout: float = 60) -> None:
        wait_for(lambda: text in self.log(), f"'{text}' in OpenSM's log", timeout)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Simulator:
    """One ibsim. Hosts are named by their ids in the net file."""

    def __init__(self, net: str, directory: Path) -> None:
        self.directory = directory
        self.socket_name = f"fabscan-{uuid.uuid4().hex[:12]}"
        self.children: list[subprocess.Popen[Any]] = []
        self.commands = 0
        directory.mkdir(parents=True, exist_ok=True)
        (directory / "fabric.net").write_text(net)
        ports = [int(n) + 1 for n in re.findall(r"^(?:Switch|Ca|Rt)\s*(\d+)", net, re.M)]
        limits = ["-N", len(ports) + 8, "-S", net.count("Switch") + 8, "-P", sum(ports) + 64]
        with open(directory / "ibsim.log", "wb") as log:
            self.ibsim = self.spawn(
                [
                    "stdbuf",
                    "-oL",
                    tool("ibsim"),
                    "-s",
                    *map(str, limits),
                    "-L",
                    "49152",
                    "fabric.net",
                ],
                env={**os.environ, "IBSIM_SOCKNAME": self.socket_name},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.DEVNULL,
            )
        self.console()

    def __enter__(self) -> Simulator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for child in reversed(self.children):
            child.kill()
            child.wait()
        self.children.clear()

    def spawn(self, command: Sequence[str], **options: Any) -> subprocess.Popen[Any]:
        """In a session of its own, so that Ctrl-C reaches only the program in front."""
        options.setdefault("stdin", subprocess.DEVNULL)
        child = subprocess.Popen(
            command,
            cwd=self.directory,
            start_new_session=True,
            preexec_fn=die_with_parent,
            **options,
        )
        self.children.append(child)
        return child

    def console(self, *commands: str) -> None:
        """Returns once the commands are done: a last one with known output shows that."""
        assert self.ibsim.stdin
        self.commands += 1
        self.ibsim.stdin.write("".join(f"{line}\n" for line in (*commands, "Verbose")).encode())
        self.ibsim.stdin.flush()

        def answered() -> bool:
            log = (self.directory / "ibsim.log").read_text(errors="replace")
            if self.ibsim.poll() is not None:
                raise RuntimeError(f"ibsim ended:\n{log[-2000:]}")
            return log.count("verbose level") >= self.commands

        wait_for(answered, "ibsim's console", 300)

    def variables(self, host: str, preload: Sequence[str] = ()) -> dict[str, str]:
        """What puts a program on that host. `preload` goes before the simulator's library."""
        return {
            "IBSIM_SOCKNAME": self.socket_name,
            "SIM_HOST": host,
            "LD_PRELOAD": " ".join([*preload, simulator_library()]),
        }

    def environment(self, host: str, preload: Sequence[str] = ()) -> dict[str, str]:
        return {**os.environ, **self.variables(host, preload)}

    def run(self, host: str, name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [tool(name), *arguments],
            env=self.environment(host),
            cwd=self.directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )

    def start_sm(
        self, host: str, *arguments: str, guid2lid: str = "", config: str = ""
    ) -> SubnetManager:
        directory = self.directory / f"opensm-{len(self.children)}"
        directory.mkdir()
        (directory / "guid2lid").write_text(guid2lid)
        (directory / "conf").write_text(f"force_log_flush TRUE\n{config}")
        own = {"OSM_CACHE_DIR": str(directory), "OSM_TMP_DIR": str(directory)}
        files = [
            "-F",
            f"{directory}/conf",
            "-f",
            f"{directory}/log",
            "--dump_files_dir",
            str(directory),
        ]
        process = self.spawn(
            [tool("opensm"), *files, *arguments],
            env={**self.environment(host), **own},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        return SubnetManager(process, directory)

    def sweep(self, host: str, *arguments: str, guid2lid: str = "") -> SubnetManager:
        """Lets OpenSM configure the fabric once, and leave."""
        manager = self.start_sm(host, "-o", *arguments, guid2lid=guid2lid)
        manager.process.wait(timeout=900)
        if "SUBNET UP" not in manager.log():
            raise RuntimeError(f"OpenSM did not bring the subnet up:\n{manager.log()[-2000:]}")
        return manager

    def start_master(self, host: str, *arguments: str, guid2lid: str = "") -> SubnetManager:
        master = self.start_sm(
            host, "-p", "15", *arguments, guid2lid=guid2lid, config=FAST_FAILOVER
        )
        master.wait_for_log("SUBNET UP")
        return master

    def start_standby(self, host: str, *arguments: str, guid2lid: str = "") -> SubnetManager:
        standby = self.start_sm(
            host, "-p", "10", "-x", *arguments, guid2lid=guid2lid, config=FAST_FAILOVER
        )
        standby.wait_for_log("Entering STANDBY state")
        return standby
