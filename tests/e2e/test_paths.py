"""Every option that takes a path, given what is not an ordinary file."""

import os
import re
import subprocess

import pytest
from harness import FABSCAN, FIXTURES, PLAN, SNAPSHOT, run, write

LOGS = FIXTURES / "opensm-logs"
LOADED = ["--load", SNAPSHOT]
# For each option: the other arguments that make it read its path.
READERS = {
    "--load": [],
    "--check-lid-plan": LOADED,
    "--check-cabling": LOADED,
    "--check-partitions": LOADED,
    "--diff": LOADED,
    "--postmortem": [],
    "--trend": [],
    "--replay": [],
    "--plan": LOADED,
    "--baseline": [*LOADED, "--check"],
    "--guid2lid": [*LOADED, "--check-lid-plan", PLAN],
    "--node-name-map": LOADED,
    "--threshold-file": [*LOADED, "--check"],
    "--config": ["--explain", "all"],
    "--site": LOADED,
}
WRITERS = {
    "--capture": ["--replay", FIXTURES / "captures/demo.pcap.zst"],
    "--save": LOADED,
    "--record": ["--duration", "0.1", "--ca", "no-such-device"],
}
# An empty one of these is valid, and has this exit status.
EMPTY_IS_VALID = {
    "--check-partitions": 3,
    "--guid2lid": 1,
    "--node-name-map": 0,
    "--threshold-file": 0,
    "--config": 0,
    "--site": 0,
}


def in_shell(command, *arguments):
    words = ["bash", "-c", command, FABSCAN, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


def test_every_option_with_a_path_is_covered():
    found = re.findall(r"(--[\w-]+) (?:NAME\|)?(?:PATH|FILE|PLAN|OLD|DIR)\s", run("--help").stdout)
    assert set(found) == {*READERS, *WRITERS, "--init-site"}


@pytest.mark.parametrize("option", READERS)
def test_a_missing_file_and_a_directory_are_named(option, tmp_path):
    for path in (tmp_path / "nope", tmp_path):
        assert str(path) in run(*READERS[option], option, path, status=2).stderr


@pytest.mark.parametrize("option", READERS)
def test_an_empty_file_and_an_empty_pipe(option, tmp_path):
    status, empty = EMPTY_IS_VALID.get(option, 2), write(tmp_path / "empty", "")
    result = run(*READERS[option], option, empty, status=status)
    assert status != 2 or str(empty) in result.stderr
    piped = in_shell(f'"$0" "$@" {option} <(true)', *READERS[option])
    assert piped.returncode == status and (status != 2 or "/dev/fd/" in piped.stderr)


@pytest.mark.parametrize("option", WRITERS)
def test_where_nothing_can_be_written(option, tmp_path):
    path = write(tmp_path / "file", "") / "below"
    result = run(*WRITERS[option], option, path, status=None)
    assert result.returncode in (2, 3) and result.stderr


def test_saving_to_a_directory_an_empty_file_and_a_pipe(tmp_path):
    assert str(tmp_path) in run(*LOADED, "--save", tmp_path, status=2).stderr
    run(*LOADED, "--save", write(tmp_path / "empty", ""))
    piped = in_shell('"$0" "$@" --save /dev/fd/3 3>&1 >&2 | "$0" --load -', *LOADED)
    assert piped.stdout == run("--load", tmp_path / "empty").stdout != ""


def test_two_piped_logs():
    result = in_shell('"$0" --postmortem <(cat "$1") --postmortem <(cat "$2")', *LOGS.iterdir())
    assert result.returncode == 0 and "failover from" in result.stdout


@pytest.mark.parametrize("name, status", [("opensm.log.1.gz", 2), ("other", 0)])
def test_a_directory_with_a_log_that_cannot_be_opened(tmp_path, name, status):
    write(tmp_path / "opensm.log", (LOGS / "mgmt2.log").read_bytes())
    os.truncate(write(tmp_path / name, ""), 17 << 30)  # above the limit; root can open any file
    result = run("--postmortem", tmp_path, status=status)
    assert not status or name in result.stderr
