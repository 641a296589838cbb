"""scripts/compatibility.py under ibsim."""

import os
import subprocess
import sys

import pytest
from harness import FABSCAN, ROOT, need, sanitizer_runtime, write
from testbed import nets

SCRIPT = ROOT / "scripts/compatibility.py"


@pytest.fixture
def live(simulate):
    need("ibnetdiscover")
    live = simulate(nets.two_level(3, 2, 3))
    live.start_master(live.ids["cn002"])
    live.command("PerformanceSet {leaf2}[1] PortCounters.SymbolErrorCounter=77")
    return live


def compare(live, status, **changes):
    """Each tool runs under the simulator, and its output may pass through a sed command."""
    folder = live.directory / "bin"
    folder.mkdir(exist_ok=True)
    for name in ("fabscan", "ibnetdiscover", "dump_fts", "sminfo", "perfquery"):
        ours = name == "fabscan"
        variables = live.variables(live.host, sanitizer_runtime() if ours else [])
        settings = " ".join(f"'{key}={value}'" for key, value in variables.items())
        program = FABSCAN if ours else f"/usr/sbin/{name}"
        script = f"""#!/bin/bash
set -o pipefail
echo {name} "$@" >> commands
env {settings} {program} "$@" | sed '{changes.get(name, "")}'
"""
        write(folder / name, script).chmod(0o755)
    result = subprocess.run(
        [sys.executable, SCRIPT],
        env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"},
        cwd=live.directory,
        capture_output=True,
        text=True,
    )
    assert result.returncode == status, result.stdout + result.stderr
    assert "leaf" not in result.stdout and "0x0002c9" not in result.stdout
    return result.stdout


def test_all_agrees_and_the_tools_only_read(live):
    text = compare(live, 0)
    assert text.count("all agree") == 4 and "ibnetdiscover: 30 link ends" in text
    for name, *words in map(str.split, (live.directory / "commands").read_text().splitlines()):
        options = {word for word in words if word.startswith("-")}
        assert name == "fabscan" or options <= {"-p", "-n", "-x"}
        assert name != "sminfo" or (len(words) <= 1 and not options)  # more would make it a Set


def test_each_kind_of_difference_is_noticed(live):
    text = compare(
        live,
        1,
        ibnetdiscover="1s/4x/1x/",
        dump_fts="0,/^0x0002 0/s//0x0002 1/",
        sminfo="s/MASTER/STANDBY/",
        perfquery="s/[.]77$/.78/",
    )
    assert text.count(" 1 DIFFER") == 4
    assert "fabscan has 77 and then 77, and the tool 78" in text


def test_a_tool_that_fails_is_no_agreement(live):
    assert "sminfo: skipped" in compare(live, 3, sminfo="q1")
