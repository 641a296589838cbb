"""Post-mortems from the logs of real OpenSMs, alone and beside a recording."""

import csv
import gzip
import re
import shutil
import signal
from types import SimpleNamespace

import pytest
from harness import FIXTURES, Live, report, run, write
from test_recorder import CACHE, Recorder, story
from testbed.simulator import FAST_FAILOVER, wait_for

NET = FIXTURES / "demo.net"


def given(*paths):
    return [word for path in paths for word in ("--postmortem", path)]


def details(result, kind):
    return [row["detail"] for row in result["timeline"] if row["event"] == kind]


def outline(result):
    return [
        (row["kind"], row["cause"], row["old_master"], row["new_master"])
        for row in result["incidents"]
    ]


def wait_until_idle(live, manager):
    def is_quiet():
        before = manager.log()
        for _ in range(3):
            live.fabscan("--list", "routes", status=None)
        return manager.log() == before

    wait_for(is_quiet, "the end of its sweeps")


class MissedChange(Exception):
    """OpenSM did not sweep."""


def change(live, manager, *commands):
    sweeps = manager.log().count("SUBNET UP")
    live.command(*commands)
    if commands[0].startswith("Error"):
        manager.process.send_signal(signal.SIGHUP)
    try:
        wait_for(lambda: manager.log().count("SUBNET UP") > sweeps, "a sweep", 30)
    except TimeoutError as timeout:
        raise MissedChange(manager.log()[-2000:]) from timeout
    wait_until_idle(live, manager)


@pytest.fixture(scope="module")
def outage(tmp_path_factory):
    """Under ibsim, OpenSM may miss a trap or a handover, or stall in a discovery."""
    for _ in range(8):
        try:
            staged = stage_outage(tmp_path_factory.mktemp("outage"))
        except (MissedChange, TimeoutError):
            continue
        if staged.logs[2].read_text().count("Entering DISCOVERING") == 1:
            return staged
    pytest.fail("OpenSM never played the whole outage")


def stage_outage(directory):
    """Trouble under mgmt1, which is then killed; mgmt2 takes over, and later hands back."""
    net = NET.read_text()
    with Live(net, directory / "fabric") as live:
        master = live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
        standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
        wait_until_idle(live, master)
        change(live, master, "Unlink {leaf2}[14]")
        live.fabscan("--save", directory / "one-cable.fab")
        for _ in range(3):
            change(live, master, "Unlink {leaf2}[13]")
            change(live, master, "ReLink {leaf2}[13]")
        for _ in range(2):
            change(live, master, "Unlink {cn007}[1]")
            change(live, master, "ReLink {cn007}[1]")
        for _ in range(3):
            change(live, master, "Error {cn009}[1] 100")
        change(live, master, "Error {cn009}[1] 0")
        master.wait_for_log("of node: cn009")
        recorder = Recorder(live, "--snapshot-interval", "0.2")
        change(live, master, "Unlink {cn003}[1]")
        recorder.wait("node-removed")
        wait_for(lambda: len(recorder.events()) > 1 and idle(recorder), "calm")
        master.kill()
        recorder.wait("sm-master-lost")
        live.command("Unlink {spine2}")
        standby.wait_for_log("SUBNET UP", 20)
        wait_for(
            lambda: "sm-master-elected" in recorder.printed.read_text() and idle(recorder), "calm"
        )
        recorder.stop()
        back = live.start_sm(
            live.ids["mgmt1"], "-p", "15", "-x", guid2lid=CACHE, config=FAST_FAILOVER
        )
        back.wait_for_log("Entering MASTER")
        wait_for(lambda: standby.log().count("Entering STANDBY") == 2, "the handover")
        logs = [
            write(directory / f"{name}.log", sm.log())
            for name, sm in (("mgmt1", master), ("mgmt2", standby), ("back", back))
        ]
    # After a handover OpenSM does not always sweep, so its log is cut there.
    write(logs[2], "".join(logs[2].read_text().partition("Entering MASTER state\n")[:2]))
    return SimpleNamespace(logs=logs, recording=recorder.directory, directory=directory)


def idle(recorder):
    kinds = [row["event"] for row in recorder.events()]
    return kinds.count("incident-opened") == kinds.count("incident-closed")


BOTH_WAYS = [
    ("failover", "exited", "mgmt1 HCA-1", "mgmt2 HCA-1"),
    ("handover", "handover", "mgmt2 HCA-1", "mgmt1 HCA-1"),
]


def logged_at(log, words):
    line = next(line for line in log.read_text().splitlines() if words in line)
    return f"{line[13:15]}.{line[16:19]}Z"


def test_who_was_master_when(outage):
    result = report(*given(*outage.logs), "--load", NET)
    assert outline(result) == BOTH_WAYS
    assert [row["name"][:5] for row in result["masters"]] == ["mgmt1", "mgmt2", "mgmt1"]
    lost, elected, up = "sm-master-lost", "sm-master-elected", "routes-converged"
    assert story(result) == [elected, up, lost, elected, up, lost, elected]
    failover, standby = result["incidents"][0], outage.logs[1]
    assert failover["master_elected"].endswith(logged_at(standby, "Entering MASTER"))
    assert failover["subnet_up"].endswith(logged_at(standby, "SUBNET UP"))
    assert failover["polls_missed"] >= 1 and failover["host_pairs_cut"] is None
    assert failover["hardware"][0].startswith("spine2 was found gone")
    assert [row["unknown_lines"] for row in result["sources"]] == [0, 0, 0]
    assert {row["source"] for row in result["timeline"]} == set(map(str, outage.logs))
    assert report(*given(*reversed(outage.logs)), "--load", NET)["incidents"] == result["incidents"]


def test_the_standbys_log_alone_names_the_master_by_its_path(outage):
    assert outline(report(*given(outage.logs[1]), "--load", NET)) == [
        ("failover", "unknown", "mgmt1 HCA-1", "mgmt2 HCA-1"),
        ("handover", "handover", "mgmt2 HCA-1", None),
    ]
    assert outline(report(*given(outage.logs[1])))[0][2:] == (None, "0x0002c90300000251")


def test_a_port_leaves_once_although_two_logs_tell_it(outage):
    assert all("of node:cn003" in log.read_text() for log in outage.logs[:2])
    result = report(*given(*outage.logs), "--load", NET)
    left = [detail.split()[0] for detail in details(result, "node-removed")]
    assert left == ["cn007", "cn007", "cn009", "cn003", "spine2"]
    assert details(result, "node-added")[0].startswith("cn007 HCA-1 (on leaf1:7) came back after")


@pytest.mark.parametrize(
    "names, cable, host",
    [
        ("one-cable.fab", "spine1:3 to leaf2:13", "cn007 HCA-1 (on leaf1:7)"),
        (NET, "spine1 to leaf2", "cn007 HCA-1 (on leaf1:7)"),
        (None, "0x0002c90200000010 to 0x0002c90200000040", "cn007 HCA-1 (0x0002c903000000d1)"),
    ],
)
def test_flapping_links_are_ranked(outage, names, cable, host):
    result = report(*given(*outage.logs), *(["--load", outage.directory / names] if names else []))
    ranked = [(row["name"], row["downs"]) for row in result["flapping"]]
    # Whether a line names the leaf depends on the errors that OpenSM happened to meet.
    named_by_log = cable.replace("0x0002c90200000040", "leaf2")
    assert ranked in ([(cable, 4), (host, 2)], [(named_by_log, 4), (host, 2)])


def test_a_storm_is_one_line_with_its_node(outage):
    result = report(*given(outage.logs[0]), "--load", NET)
    storms = [row for row in result["timeline"] if "ERR 3113" in row["detail"]]
    assert sum(row["count"] for row in storms) == outage.logs[0].read_text().count("ERR 3113")
    (storm,) = [row for row in storms if row["name"] == "cn009 HCA-1"]
    assert storm["event"] == "sm-error" and storm["count"] >= 3
    assert "got no answer" in storm["detail"] and "ERR 5411" not in str(result)


def test_beside_a_recording_all_is_told_once(outage):
    result = report(*given(outage.recording, *outage.logs))
    assert [row for row in outline(result) if row[2]] == BOTH_WAYS
    assert (
        story(result).count("sm-master-lost") == 2 and story(result).count("sm-master-elected") == 3
    )
    left = [detail.split()[0] for detail in details(result, "node-removed")]
    assert left.count("cn003") == left.count("spine2") == 1
    (failover,) = [row for row in result["incidents"] if row["kind"] == "failover"]
    assert failover["hardware"] == ["spine2 is gone, with 8 cables"]
    assert failover["polls_missed"] and failover["subnet_up"] and failover["host_pairs_cut"]
    # A poll that was sent just before the log's line may already have found the new master.
    elected, logged = failover["master_elected"], logged_at(outage.logs[1], "Entering MASTER")
    assert (float(logged[-7:-1]) - float(elected[-7:-1])) % 60 < 0.1
    assert all(row["until"] for row in result["outages"] if row["reason"] == "unreachable")


def test_a_recordings_incidents_in_csv_under_a_name_map(outage, tmp_path):
    names = write(tmp_path / "map", '0x0002c90200000020 "core-b"\n0x0002c90300000240 "boss"\n')
    options = [*given(outage.recording), "--node-name-map", names]
    rows = csv.DictReader(
        run(*options, "--table", "incidents", "--format", "csv").stdout.splitlines()
    )
    (failover,) = [row for row in rows if row["kind"] == "failover"]
    assert (failover["old_master"], failover["new_master"]) == ("boss", "mgmt2 HCA-1")
    assert failover["hardware"] == "core-b is gone, with 8 cables"
    text = run(*options, "-v").stdout
    assert "spine2" not in text and "mgmt1" not in text and "spine1" in text
    assert run(*options, "--format", "csv").stdout.startswith(
        "time,event,guid,name,detail,since,snapshot,"
    )


def test_hardware_that_came_back_within_the_incident_is_named(simulate):
    live = simulate(NET.read_text())
    master = live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
    recorder = Recorder(live)
    master.kill()
    live.command("Unlink {spine2}")
    recorder.wait("node-removed")
    live.command("ReLink {spine2}")
    recorder.wait("node-added")
    live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
    recorder.wait("incident-closed")
    assert (
        "spine2 is gone, with 8 cables (only for a while)"
        in recorder.stop()["incidents"][0]["hardware"]
    )


def without_sources(result):
    return [{**row, "source": None} for row in result["timeline"]]


def test_rotated_and_compressed_logs_and_copies_read_as_one(outage, tmp_path):
    whole = report(*given(*outage.logs[:2]), "--load", NET)
    text = outage.logs[0].read_text()
    first, second = (text.index("SUBNET UP\n", len(text) * n // 3) + 10 for n in (1, 2))
    write(tmp_path / "opensm.log.2.gz", gzip.compress(text[:first].encode()))
    write(tmp_path / "opensm.log.1", text[first:second].replace("\n", "\r\n"))
    write(tmp_path / "opensm.log", text[second:].encode("utf-16"))
    write(tmp_path / "opensm.log.3.gz", gzip.compress(b""))
    copy = shutil.copy(outage.logs[1], tmp_path / "copy")
    pieces = report(*given(tmp_path, copy, outage.logs[1], outage.logs[1]), "--load", NET)
    assert without_sources(pieces) == without_sources(whole)
    joined = report(*given("-"), "--load", NET, input=text + outage.logs[1].read_text())
    assert outline(joined) == outline(whole)


def test_logs_whose_start_was_rotated_away_are_known_by_their_paths(outage, tmp_path):
    logs = [
        write(
            tmp_path / log.name,
            re.split("Entering (?:MASTER|STANDBY) state\n", log.read_text(), 1)[1],
        )
        for log in outage.logs[:2]
    ]
    result = report(*given(*logs), "--load", outage.directory / "one-cable.fab")
    assert outline(result)[0] == ("failover", "unknown", "mgmt1 HCA-1", "mgmt2 HCA-1")
    assert "ERR 3113 at cn009 HCA-1" in str(details(result, "sm-error"))


def as_syslog(logs):
    """Level 0x80 is what OpenSM sends there."""
    lines = [
        (line[:22], f"{line[:15]} {host} OpenSM[7]: {line.split(' -> ')[1]}#012\n")
        for host, log in zip(("mgmt1", "mgmt2", "mgmt1"), logs)
        for line in log.read_text().splitlines()
        if "0x80 -> " in line
    ]
    return "".join(
        f"{line}{line[:15]} cn001 sshd[9]: Entering MASTER state\n" for _, line in sorted(lines)
    )


def test_syslog_alone_and_beside_the_logs(outage, tmp_path):
    syslog = write(tmp_path / "messages", as_syslog(outage.logs))
    alone = report(*given(syslog))
    assert [(row[0], *row[2:]) for row in outline(alone)] == [
        ("failover", "mgmt1", "mgmt2"),
        ("handover", "mgmt2", "mgmt1"),
    ]
    assert alone["sources"][0]["unknown_lines"] * 2 == alone["sources"][0]["lines"]
    logs = report(*given(*outage.logs), "--load", NET)
    assert report(*given(syslog, *outage.logs), "--load", NET)["timeline"] == logs["timeline"]


def test_since_and_until(outage):
    options = [*given(*outage.logs), "--load", NET]
    whole = report(*options)
    start = whole["incidents"][1]["start"]
    later = report(*options, "--since", start)
    assert outline(later) == BOTH_WAYS[1:] and later["flapping"] == []
    assert later["timeline"] == [row for row in whole["timeline"] if row["time"] >= start]
    assert outline(report(*options, "--until", whole["incidents"][0]["start"])) == BOTH_WAYS[:1]
    assert report(*options, "--since", "1h") == whole
    assert "Nothing is known of that time" in run(*options, "--until", "2020-01-01").stdout


def test_a_master_that_is_stopped_or_unplugged(simulate):
    live = simulate(NET.read_text())
    master = live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
    standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    # ibsim gives no timeout for a poll that a busy master has yet to answer, and OpenSM then hangs.
    wait_for(lambda: master.log().count("SUBNET UP") > 1, "the sweep for the standby")
    wait_until_idle(live, master)
    live.command("Unlink {mgmt1}[1]")
    master.wait_for_log("SM port is down")
    standby.wait_for_log("SUBNET UP")
    standby.process.terminate()
    standby.wait_for_log("Exiting SM")
    result = report(*given(master.directory / "log", standby.directory / "log"), "--load", NET)
    assert outline(result) == [
        ("failover", "unreachable", "mgmt1 HCA-1", "mgmt2 HCA-1"),
        ("master-lost", "exited", "mgmt2 HCA-1", None),
    ]
    assert [detail.split()[0] for detail in details(result, "node-removed")] == ["mgmt1"]


def test_a_log_at_full_verbosity_tells_the_same(simulate):
    live = simulate(NET.read_text())
    live.command("Error {cn009}[1] 100")
    told = []
    for level in "0x03", "0xff":
        manager = live.sweep(live.ids["mgmt1"], "-D", level, guid2lid=CACHE)
        result = report(*given(manager.directory / "log"), "--load", NET)
        told.append([(row["event"], row["name"], row["count"]) for row in result["timeline"]])
        assert result["sources"][0]["unknown_lines"] == 0
    assert told[0] == told[1] and ("sm-error", "cn009 HCA-1", 1) in told[0]


def test_a_leaf_that_dies_before_the_master_is_unplugged(simulate):
    live = simulate(NET.read_text())
    master = live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
    recorder = Recorder(live)
    change(live, master, "Unlink {leaf3}")
    live.command("Unlink {mgmt1}[1]")
    master.wait_for_log("SM port is down")
    recorder.wait("node-removed", detail="mgmt1")
    log = master.directory / "log"
    for result in recorder.stop(), report(*given(recorder.directory, log)):
        hardware = [line for row in result["incidents"] for line in row["hardware"]]
        assert sum(line.startswith("leaf3") for line in hardware) == 1
        assert result["incidents"][-1]["kind"] == "master-lost"
    text = run(*given(log), "--load", NET).stdout
    assert "leaf3 left the fabric, with cn[017-024]" in text and "(on leaf3" not in text
    assert "(on leaf3:1) left" in run(*given(log), "--load", NET, "-v").stdout
    assert "Errors outside" not in text and "just before it found its own port down" in text
