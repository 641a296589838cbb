"""Runs the built program, on files or on a simulated fabric."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from testbed.simulator import Simulator, find_tool

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
PLAN = FIXTURES / "plan.conf"
SNAPSHOT = FIXTURES / "format-1.fab"
BUILD = Path(os.environ.get("FABSCAN_BUILD", ROOT / "build"))
FABSCAN = str(BUILD / "fabscan")
SHIM = str(BUILD / "tests/libshim.so")
SANITIZER_STATUS = 99

# ibsim's shim reads past its own buffer, and leaks.
os.environ[
    "ASAN_OPTIONS"
] = f"exitcode={SANITIZER_STATUS}:suppressions={Path(__file__).with_name('sanitizers.supp')}"
os.environ["FABSCAN_SITE_DIR"] = str(BUILD / "no-sites")  # not those of this machine
os.environ.pop("FABSCAN_SITE", None)
os.environ["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}"
os.environ["TSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:ignore_noninstrumented_modules=1"


@functools.cache
def sanitizer_runtime():
    """It must be loaded before the simulator's library."""
    return re.findall(
        r"=> (\S*lib[at]san\S*)", subprocess.check_output(["ldd", FABSCAN], text=True)
    )


def need(*tools):
    for name in tools:
        if not find_tool(name):
            pytest.skip(f"{name} is not installed")


def run(*arguments, status=0, **options):
    """`status` may be None for any of the documented ones."""
    result = subprocess.run(
        [FABSCAN, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )
    allowed = (0, 1, 2, 3) if status is None else (status,)
    assert result.returncode in allowed, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def findings(result):
    return sorted((row["rule"], row["name"], row["port"]) for row in result["findings"])


def rules(result):
    return sorted(row["rule"] for row in result["findings"])


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Live(Simulator):
    """A simulated fabric whose nodes go by name. fabscan runs on `host`."""

    def __init__(self, net, directory, host="cn001"):
        need("ibsim", "opensm")
        text = net if isinstance(net, str) else net.text()
        super().__init__(text, directory)
        nodes = re.findall(r'^(?:Switch|Ca|Rt)\s+\d+ "(\S+)"\s+# "([^" ]*)', text, re.M)
        self.ids = {name: node_id for node_id, name in nodes}
        self.host = self.ids.get(host, host)

    def command(self, *lines):
        """Console commands, with {name} for a node."""
        self.console(
            *(
                line.format_map({name: f'"{node}"' for name, node in self.ids.items()})
                for line in lines
            )
        )

    def fabscan_variables(self, shim=None):
        variables = self.variables(self.host, sanitizer_runtime() + [SHIM] * (shim is not None))
        return {**variables, **(shim or {})}

    def options(self, shim=None):
        return {"env": {**os.environ, **self.fabscan_variables(shim)}, "cwd": self.directory}

    def fabscan(self, *arguments, status=0, shim=None):
        return run(*arguments, status=status, **self.options(shim))

    def report(self, *arguments, status=0, shim=None):
        return report(*arguments, status=status, **self.options(shim))

    def traffic(self, *arguments, status=0, **shim):
        """What the run sent, as the shim counted it."""
        self.fabscan(*arguments, status=status, shim={"SHIM_REPORT": "shim.json", **shim})
        return json.loads((self.directory / "shim.json").read_text())

    def tool(self, name, *arguments):
        need(name)
        return self.run(self.host, name, *arguments).stdout

    def configure(self, *arguments, guid2lid=""):
        return self.sweep(self.host, *arguments, guid2lid=guid2lid)

    def lids(self):
        return {row["name"].split()[0]: row["lid"] for row in self.report("--list", "lids")["lids"]}

    def edit_routes(self, edits):
        """Has OpenSM reload the tables, with {(switch, destination): port or None}."""
        lids = self.lids()
        changes = {
            (switch, lids[destination]): port for (switch, destination), port in edits.items()
        }
        lines, switch = [], None
        for line in self.tool("dump_fts").splitlines():
            if line.startswith("Unicast"):
                switch = re.search(r"\((\S+)\):", line)[1]
            port = changes.get((switch, int(line[:6], 16)), "") if line.startswith("0x") else ""
            if port is not None:
                lines.append(line if port == "" else f"{line[:7]}{port:03}{line[10:]}")
        path = write(self.directory / "edited.lfts", "\n".join(lines) + "\n")
        return self.configure("-R", "file", "-U", str(path), "-D", "0x43")
