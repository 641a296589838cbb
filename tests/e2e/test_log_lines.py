"""Logs that the simulator cannot make: other times of the year, other errors, damage and excess.
The lines follow the format strings in OpenSM's source."""

import gzip
import json
import os
from datetime import datetime, timedelta

import pytest
from harness import FIXTURES, SNAPSHOT, report, run, write
from test_postmortem import NET, details, given, outline

LEAF1, LEAF2, SPINE1 = 0x0002C90200000030, 0x0002C90200000040, 0x0002C90200000010
MISS = "ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(SMInfo), attr_mod 0x0"
STANDBY, DISCOVERING, MASTER = (
    f"Entering {state} state" for state in ("STANDBY", "DISCOVERING", "MASTER")
)
UP = "SUBNET UP"


def log(path, *lines, dated="2026-12-01T00:00:00+00:00"):
    """A line is a stamp, or seconds into 1 March, and its messages."""
    text = ""
    for stamp, *messages in lines:
        if not isinstance(stamp, str):
            stamp = (datetime(2026, 3, 1) + timedelta(seconds=stamp)).strftime("%b %d %T %f")
        text += "".join(
            f"{stamp.ljust(16):0<22} [1A2B] 0x02 -> {message}\n" for message in messages
        )
    time = datetime.fromisoformat(dated).timestamp()
    os.utime(write(path, text), (time, time))
    return path


def tell(*arguments, zone="UTC", **options):
    return report(*arguments, env={**os.environ, "TZ": zone}, **options)


def times(result):
    return [row["time"][:19] for row in result["timeline"]]


def notice(guid, lid):
    sender = f"switch LID {lid}, GUID 0x{guid:016x}"
    return f'log_notice: Reporting Urgent Notice "Link state change" from {sender}'


def trap(number, lid, port=""):
    sender = f"Producer:2 (Switch) from LID:{lid}{port}"
    return f"log_trap_info: Received Generic Notice type:1 num:{number} (x) {sender} TID:0x1"


def need_zones():
    if not os.path.exists("/usr/share/zoneinfo/Europe/Berlin"):
        pytest.skip("tzdata is not installed")


def test_new_year(tmp_path):
    lines = (
        ("Dec 31 23:59:50", STANDBY),
        ("Dec 31 23:59:58", DISCOVERING),
        ("Jan 01 00:00:03", MASTER, UP),
    )
    path = log(tmp_path / "a", *lines, dated="2026-01-05T00:00:00+00:00")
    (incident,) = tell(*given(path))["incidents"]
    assert (incident["start"][:19], incident["no_master_seconds_min"]) == ("2025-12-31T23:59:58", 5)
    assert times(tell(*given(path), "--log-year", "2019"))[-1] == "2020-01-01T00:00:03"
    assert "begins in 2025 (by the file's date)" in run(*given(path)).stdout
    rotated = log(tmp_path / "b.1", *lines[:2]), log(tmp_path / "b", lines[2])
    assert (
        tell(*given(*rotated), "--log-year", "2025")["incidents"][0]["no_master_seconds_min"] == 5
    )


def test_a_leap_day_and_a_log_of_several_years(tmp_path):
    path = log(
        tmp_path / "a",
        ("Feb 29 10:00:00", STANDBY),
        ("Nov 01 10:00:00", STANDBY),
        ("Jun 01 10:00:00", STANDBY),
    )
    assert [time[:10] for time in times(tell(*given(path)))] == [
        "2024-02-29",
        "2024-11-01",
        "2025-06-01",
    ]


@pytest.mark.parametrize(
    "gave_up, took_over, utc",
    [
        ("Mar 29 01:59:58", "Mar 29 03:00:03", "2026-03-29T00:59:58"),
        ("Oct 25 02:59:58", "Oct 25 02:00:03", "2026-10-25T00:59:58"),
        ("Oct 25 01:59:58", "Oct 25 02:00:03", "2026-10-24T23:59:58"),
    ],
)
def test_summer_time(tmp_path, gave_up, took_over, utc):
    need_zones()
    path = log(tmp_path / "a", (gave_up, STANDBY, DISCOVERING), (took_over, MASTER, UP))
    for result in tell(*given(path), zone="Europe/Berlin"), tell(
        *given(path), "--log-zone", "Europe/Berlin"
    ):
        (incident,) = result["incidents"]
        assert (incident["start"][:19], incident["no_master_seconds_min"]) == (utc, 5)


def test_the_repeated_hour_is_settled_by_the_files_date_or_is_called_doubtful(tmp_path):
    need_zones()
    options = [*given(tmp_path / "a"), "--log-zone", "Europe/Berlin"]
    log(tmp_path / "a", ("Oct 25 02:30:00", MASTER), dated="2026-10-25T01:30:00+00:00")
    assert times(report(*options)) == ["2026-10-25T01:30:00"] and run(*options).stderr == ""
    log(tmp_path / "a", ("Oct 25 02:30:00", MASTER))
    assert "may be an hour later" in run(*options).stderr


def test_clocks_that_differ_show_in_a_handover_and_can_be_corrected(tmp_path):
    old = log(tmp_path / "old.log", (0, UP), (1000, STANDBY))
    for skew in 90, -90:
        new = log(tmp_path / "new.log", (0, STANDBY), (1000 + skew, MASTER, UP))
        assert f"can add {-skew:+}.0 s to {new}" in run(*given(old, new)).stderr
        assert [row[0] for row in outline(tell(*given(old, new)))] == ["handover"]
        assert run(*given(old, new), "--log-shift", f"new.*={-skew}").stderr == ""
    assert times(tell(*given(new), "--log-zone", "+05:30"))[0] == "2026-02-28T18:30:00"


@pytest.mark.parametrize(
    "head",
    [
        "Mar  1 02:00:00 sm1 OpenSM[1]:",
        "2026-03-01T03:00:00.000001+01:00 sm1 OpenSM[1]:",
        "2026-02-28T21:00:00-0500 sm1 opensm[1]:",
        "<14>1 2026-03-01T02:00:00Z sm1 OpenSM 1 - -",
    ],
)
def test_the_forms_of_syslog(tmp_path, head):
    path = write(tmp_path / "messages", f"{head} {MASTER}\n")
    (row,) = tell(*given(path), "--log-year", "2026")["timeline"]
    assert (row["time"], row["detail"]) == ("2026-03-01T02:00:00.000Z", "sm1 is master")


def test_a_syslogs_lines_of_one_second_keep_their_order(tmp_path):
    lines = [
        ("a", MASTER),
        ("b", STANDBY),
        ("b", DISCOVERING),
        ("b", MASTER),
        ("a", "OpenSM 3.3.23"),
        ("b", STANDBY),
        ("a", MASTER),
    ]
    text = "".join(f"Mar  1 02:00:00 {host} OpenSM[1]: {message}\n" for host, message in lines)
    assert outline(tell(*given(write(tmp_path / "messages", text)))) == [
        ("failover", "exited", "a", "b"),
        ("handover", "handover", "b", "a"),
    ]


def test_a_directorys_logs_are_known_by_their_content(tmp_path):
    logs = [log(tmp_path / name, (0, MASTER)) for name in ("sm1", "sm2.txt")]
    write(tmp_path / "notes", "Mar  1 02:00:00 sm1 cron[1]: x\n")
    os.mkfifo(tmp_path / "opensm.log")
    assert [row["path"] for row in tell(*given(tmp_path))["sources"]] == list(map(str, logs))


def test_a_standby_that_finds_gone_what_was_recorded_long_before_adds_nothing(tmp_path):
    gone = f"Removed port with GUID:0x{SPINE1:x} LID range [3, 3] of node:spine1"
    standby = log(tmp_path / "a", (0, STANDBY), (900, DISCOVERING, gone, MASTER))
    for kinds, told in (["node-removed"], 1), (["node-removed", "node-added"], 2):
        rows = [
            {"time": f"2026-03-01T00:0{n}:00.000Z", "event": kind, "guid": hex(SPINE1)}
            for n, kind in enumerate(kinds)
        ]
        write(tmp_path / "journal.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        assert len(details(tell(*given(tmp_path, standby)), "node-removed")) == told


def test_a_standby_that_only_leaves_standby_proves_no_loss(tmp_path):
    master = log(tmp_path / "master", (0, UP))
    result = tell(*given(master, log(tmp_path / "a", (1, STANDBY), (100, DISCOVERING))))
    assert result["incidents"] == [] and "left standby" in details(result, "sm-slow")[0]
    standby = log(tmp_path / "a", (1, STANDBY), (80, MISS), (90, MISS), (100, DISCOVERING))
    assert [row[0] for row in outline(tell(*given(master, standby)))] == ["master-lost"]
    assert tell(*given(log(tmp_path / "later", (0, UP), (200, UP)), standby))["incidents"] == []
    for stopped, incidents in ("00:05", 0), ("00:01", 1):
        rows = ("00:00", "recording-started"), (stopped, "recording-stopped")
        lines = (
            json.dumps({"time": f"2026-03-01T{at}:00.000Z", "event": kind}) for at, kind in rows
        )
        write(tmp_path / "journal.jsonl", "\n".join(lines) + "\n")
        assert len(tell(*given(tmp_path, master, standby))["incidents"]) == incidents


def test_ports_have_not_left_when_the_sms_own_cable_is_pulled_during_a_sweep(tmp_path):
    first, second = (f"Removed port with GUID:0x{guid:x}" for guid in (LEAF1, LEAF2))
    path = log(tmp_path / "a", (0, UP), (5, first, UP), (9, second), (10, "SM port is down"))
    assert details(tell(*given(path), "--load", NET), "node-removed") == ["leaf1 left the fabric"]


def test_misses_that_led_to_nothing_are_not_part_of_the_failover(tmp_path):
    misses = [(second, MISS) for second in (100, 110, 500, 560, 570, 580, 590)]
    result = tell(
        *given(log(tmp_path / "a", (0, STANDBY), *misses, (600, DISCOVERING), (601, MASTER)))
    )
    (incident,) = result["incidents"]
    assert (
        incident["polls_missed"],
        incident["no_master_seconds_min"],
        incident["no_master_seconds_max"],
    ) == (4, 41, 52)
    assert ["did not take over" in detail for detail in details(result, "sm-slow")] == [
        True,
        True,
        False,
    ]
    assert (
        tell(
            *given(log(tmp_path / "a", (0, STANDBY), *misses, (600, DISCOVERING), (601, STANDBY)))
        )["incidents"]
        == []
    )


def test_a_lid_is_named_only_if_it_then_belonged_to_the_port(tmp_path):
    switches = {row["name"]: row for row in report("--load", SNAPSHOT, "--list", "lids")["lids"]}
    leaf1, leaf2, spine1 = (switches[name] for name in ("leaf1", "leaf2", "spine1"))
    fault = trap(129, leaf1["lid"], " Port 3")

    def owns(row, lid=None):
        return notice(int(row["guid"], 16), lid or row["lid"])

    def named(*lines):
        result = tell(*given(log(tmp_path / "a", *enumerate(lines))), "--load", SNAPSHOT)
        return [row["name"] for row in result["timeline"] if row["event"] == "sm-error"]

    bare = [f"LID 0x{leaf1['lid']:04X} port 3"]
    assert named(fault) == bare
    assert named(fault, owns(leaf1)) == named(owns(leaf2), fault, owns(spine1)) == ["leaf1:3"]
    assert named(owns(leaf2, leaf1["lid"]), fault) == ["leaf2:3"]
    assert named(owns(leaf2), owns(spine1), owns(leaf2, 999), fault) == bare
    assert named(owns(leaf1), MASTER, UP, fault) == named(fault, MASTER, UP, owns(leaf1)) == bare
    came = "Discovered new port with GUID:{guid} LID range [{lid},{lid}]".format_map(leaf1)
    assert named(fault, came) == bare


def test_traps_of_two_leaves_are_no_link_and_a_dying_spine_is_no_flap(tmp_path):
    leaves = [(second, notice(LEAF1, 1), notice(LEAF2, 2)) for second in (0, 10, 20)]
    result = tell(*given(log(tmp_path / "a", *leaves)), "--load", NET)
    assert [row["name"] for row in result["flapping"]] == ["a port of leaf1", "a port of leaf2"]
    traps = [(second, notice(LEAF1, 1), notice(SPINE1, 3)) for second in (0, 1, 2)]
    came = f"Discovered new port with GUID:0x{SPINE1:x} LID range [3,3] of node: spine1"
    for names in [], ["--load", NET]:
        result = tell(*given(log(tmp_path / "a", *traps, (3, came, UP))), *names)
        assert [row["event"] for row in result["timeline"]] == ["node-added"]


def test_a_line_that_gives_the_port_names_one_of_parallel_cables(tmp_path):
    def end(guid, port, states):
        switch = f"Switch 0x{guid:x} MF0;x:MQM8700/U1"
        return f"osm_spst_rcv_process: {switch} port {port} changed state from {states}"

    states = ["ACTIVE to DOWN", "DOWN to INIT", "INIT to ACTIVE"] * 2
    lines = [
        (n * 5, notice(LEAF2, 1), notice(SPINE1, 2))[: 1 if "INIT to" in state else 3]
        + (end(LEAF2, 14, state), end(SPINE1, 4, state), UP)
        for n, state in enumerate(states)
    ]
    result = tell(*given(log(tmp_path / "a", *lines)), "--load", NET)
    assert [(row["name"], row["downs"]) for row in result["flapping"]] == [
        ("spine1:4 to leaf2:14", 2)
    ]


def test_errors_known_and_unknown(tmp_path):
    join = "site: mcmr_rcv_join_mgrp: ERR 1B11: Port 0x0002c903000000d1 (cn007) failed to join"
    strange = "f: ERR 9999: \x1b[2Jnever seen, from node 0x0002c90200000030 port 7, M_Key 0x1234"
    path = log(tmp_path / "a", (0, join, join, strange), (30, join), (4000, join))
    assert details(tell(*given(path), "--load", NET), "sm-error") == [
        "ERR 1B11 at cn007 HCA-1 (on leaf1:7), 3 times in 30.0 s: "
        "a port asked to join a multicast group that does not exist",
        "ERR 9999 at leaf1:7 to cn007 HCA-1, once: "
        'OpenSM says "never seen, from node 0x0002c90200000030 port 7, M_Key"',
        "ERR 1B11 at cn007 HCA-1 (on leaf1:7), once: "
        "a port asked to join a multicast group that does not exist",
    ]
    path = log(tmp_path / "a", *((n, trap(130, n + 1)) for n in range(100)))
    assert [row["count"] for row in tell(*given(path))["timeline"]] == [1] * 20 + [80]


def test_a_nodes_description_is_not_a_message(tmp_path):
    line = f"nd_rcv_process_nd: Node 0x1, Description = x: {MASTER}"
    result = tell(*given(log(tmp_path / "a", (0, line))))
    assert result["timeline"] == [] and result["sources"][0]["routine_messages"] == 1


def test_damage_is_counted_and_what_is_no_log_is_refused(tmp_path):
    real = FIXTURES / "opensm-logs/mgmt2.log"
    text = real.read_bytes()
    damaged = write(
        tmp_path / "a",
        b"\xff junk\n"
        + text.replace(b"Dec 25 09:19:48 340", bytes(99) + b"Dec 25 09:19:48 340")
        + b"Dec 25 09:1",
    )
    result = tell(*given(damaged), "--log-year", "2026")
    assert result["sources"][0]["unknown_lines"] == 2
    assert times(result) == times(tell(*given(real), "--log-year", "2026"))
    cut = run(*given(write(tmp_path / "b", gzip.compress(text * 100)[:-50])), status=3)
    assert "truncated" in cut.stderr and "failover" in cut.stdout
    for path in (
        NET,
        SNAPSHOT,
        write(tmp_path / "c", ""),
        write(tmp_path / "d", "Mar  1 02:00:00 sm1 cron[1]: x\n"),
    ):
        assert (
            f"{path}: not a recording, and no line in it is OpenSM's"
            in run(*given(path), status=2).stderr
        )
    assert "xz -dc" in run(*given(write(tmp_path / "e", b"\xfd7zXZ\0")), status=2).stderr


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--since yesterday", "is not a time like"),
        ("--until 2026-02-30", "is not a time like"),
        ("--since 2026-03-02 --until 2026-03-01", "--since is after --until"),
        ("--log-zone Mars/Olympus", "is not a zone"),
        ("--log-year 26", "is not a year"),
        ("--log-shift nan", "is not a number of seconds"),
        ("--log-shift other.log=5", "no such log"),
        ("--table incident", "did you mean 'incidents'"),
    ],
)
def test_bad_options(options, complaint):
    assert (
        complaint
        in run(*given(FIXTURES / "opensm-logs/mgmt2.log"), *options.split(), status=2).stderr
    )


def test_limits(tmp_path):
    def departures(count):
        lines = (
            f"Mar 01 00:00:{n * 60 // count:02} 000000 [1] 0x02 -> "
            f"Removed port with GUID:0x{n + 1:x}\n"
            for n in range(count)
        )
        return given(write(tmp_path / "a", "".join(lines)))

    assert "limit of 200,000 distinct messages" in run(*departures(200001), status=2).stderr
    options = [*departures(120000), "--log-year", "2026", "--log-zone", "UTC"]
    assert "some from 2026-03-01T00:00:40.000Z on are left out" in run(*options, status=3).stderr
    assert len(report(*options, "--since", "2026-03-01 00:00:59")["timeline"]) == 2000
