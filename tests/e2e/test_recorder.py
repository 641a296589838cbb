"""The recorder beside two real OpenSMs."""

import contextlib
import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess

import pytest
from harness import FABSCAN, FIXTURES, PLAN, report, run, write
from testbed.simulator import FAST_FAILOVER, wait_for

CACHE = (FIXTURES / "demo.guid2lid").read_text()
STORY = {
    "sm-master-lost",
    "sm-master-elected",
    "routes-broken",
    "routes-converged",
    "recording-gap",
}


class Recorder:
    def __init__(self, live, *arguments, directory=None, shim=None, stdout=None):
        self.directory = directory or live.directory / "recording"
        self.printed = live.directory / f"printed{len(live.children)}"
        known = self.snapshots()
        options = live.options(shim)
        del options["cwd"]
        with open(self.printed, "wb") as printed:
            self.process = live.spawn(
                [FABSCAN, "--record", str(self.directory), "--interval", "0.1", *arguments],
                stdout=stdout or printed,
                **options,
            )
        wait_for(lambda: set(self.snapshots()) - set(known), "the first snapshot")

    def snapshots(self):
        return sorted(self.directory.glob("*.fab"))

    def events(self):
        try:
            lines = (self.directory / "journal.jsonl").read_text().splitlines(keepends=True)
        except FileNotFoundError:
            return []
        return [json.loads(line) for line in lines if line.endswith("\n")]

    def wait(self, kind, count=1, detail=""):
        wait_for(
            lambda: sum(row["event"] == kind and detail in row["detail"] for row in self.events())
            >= count,
            kind,
        )

    def stop(self, *arguments):
        self.process.terminate()
        assert self.process.wait(60) == 0
        return report("--postmortem", self.directory, *arguments)


def story(result):
    """A scan in the middle of a sweep may or may not catch broken routes again."""
    events = [row["event"] for row in result["timeline"] if row["event"] in STORY]
    return [
        event
        for number, event in enumerate(events)
        if event != "routes-broken" or event not in events[:number]
    ]


@pytest.fixture
def live(simulate):
    fabric = simulate((FIXTURES / "demo.net").read_text())
    fabric.master = fabric.start_master(fabric.ids["mgmt1"], guid2lid=CACHE)
    return fabric


def test_a_clean_takeover(live):
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live)
    live.master.kill()
    recorder.wait("routes-converged")
    assert "sm-master-elected" in recorder.printed.read_text()
    assert story(report("--postmortem", recorder.directory)) == [
        "sm-master-lost",
        "sm-master-elected",
        "routes-converged",
    ]
    (incident,) = recorder.stop()["incidents"]
    assert (
        incident["kind"],
        incident["cause"],
        incident["old_master"],
        incident["new_master"],
    ) == ("failover", "exited", "mgmt1 HCA-1", "mgmt2 HCA-1")
    assert (
        incident["master_last_seen"]
        < incident["master_first_missed"]
        < incident["master_elected"]
        <= incident["routes_converged"]
    )
    assert 0 <= incident["no_master_seconds_min"] < incident["no_master_seconds_max"]
    assert (incident["host_pairs_cut"], incident["lids_changed"]) == (0, [])
    assert [
        report("--load", incident[side])["summary"]["master"] for side in ("before", "after")
    ] == ["mgmt1 HCA-1", "mgmt2 HCA-1"]


def test_a_takeover_with_routes_out_of_step(live):
    standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live)
    standby.process.send_signal(signal.SIGSTOP)
    live.master.kill()
    live.command("Unlink {leaf2}[13]")
    recorder.wait("routes-broken")
    cut = live.report("--check=routes", status=1)["route_stats"]["host_pairs_cut"]
    standby.process.send_signal(signal.SIGCONT)
    recorder.wait("routes-converged")
    result = recorder.stop()
    assert story(result) == [
        "sm-master-lost",
        "routes-broken",
        "sm-master-elected",
        "routes-converged",
    ]
    assert result["incidents"][0]["host_pairs_cut"] == cut > 0
    text = run("--postmortem", recorder.directory).stdout
    assert (
        "leaf2:13 is down" in text
        and f"for up to {cut} host pairs" in text
        and "not a handover" in text
    )


def test_a_standby_that_renumbers(live):
    live.start_standby(live.ids["mgmt2"], "-r")
    recorder = Recorder(live)
    live.master.kill()
    recorder.wait("routes-converged")
    result = recorder.stop("--plan", PLAN)
    assert [event for event in story(result) if event != "routes-broken"] == [
        "sm-master-lost",
        "sm-master-elected",
        "routes-converged",
    ]
    (incident,) = result["incidents"]
    assert len(incident["lids_changed"]) > 30 and "lid-changed" in {
        row["event"] for row in result["timeline"]
    }
    assert len(incident["left_range"]) == 13 and any(
        line.startswith("oss1 HCA-1 (on leaf4:1) now has") for line in incident["left_range"]
    )


def test_failback_is_a_planned_handover(live):
    standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live)
    live.master.kill()
    recorder.wait("incident-closed")
    back = live.start_sm(live.ids["mgmt1"], "-p", "15", "-x", guid2lid=CACHE, config=FAST_FAILOVER)
    # OpenSM may miss a handover that reaches it during discovery, or skip its first sweep then.
    try:
        back.wait_for_log("Entering MASTER", 10)
    except TimeoutError:
        standby.process.send_signal(signal.SIGHUP)
        back.wait_for_log("Entering MASTER")
    back.process.send_signal(signal.SIGHUP)
    recorder.wait("routes-converged", 2)
    result = recorder.stop()
    assert story(result) == ["sm-master-lost", "sm-master-elected", "routes-converged"] * 2
    assert [
        (row["kind"], row["new_master"]) for row in result["incidents"] if row["kind"] != "other"
    ] == [("failover", "mgmt2 HCA-1"), ("handover", "mgmt1 HCA-1")]


def test_the_masters_host_leaves_the_fabric(live):
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live)
    live.command("Unlink {mgmt1}[1]")
    recorder.wait("routes-converged")
    assert recorder.stop()["incidents"][0]["cause"] == "unreachable"


def test_a_cable_on_the_way_to_the_master_is_not_a_lost_master(live):
    recorder = Recorder(live)
    live.command("Unlink {leaf1}[13]", "Unlink {leaf1}[14]")
    recorder.wait("link-removed", 2)
    recorder.wait("routes-changed")

    def has_settled():
        """No incident opens if the master has mended the routes before the scan reads them."""
        rows = recorder.events()
        kinds = [row["event"] for row in rows]
        slow = [row["detail"] for row in rows if row["event"] == "sm-slow"]
        closed = kinds.count("incident-opened") == kinds.count("incident-closed")
        return closed and (not slow or "answers again" in slow[-1])

    wait_for(has_settled, "the master to answer again")
    assert "sm-master-lost" not in story(recorder.stop())


def test_the_journal_names_the_hosts_of_a_lost_switch(live):
    recorder = Recorder(live, "--snapshot-interval", "0.3")
    live.command("Unlink {leaf2}")
    recorder.wait("node-removed", detail="leaf2")
    hosts = [row["hosts"] for row in recorder.stop()["timeline"] if row["name"] == "leaf2"]
    assert [f"cn{number:03}" for number in range(9, 17)] in hosts
    lines = (recorder.directory / "journal.jsonl").read_text().splitlines()
    removed = [row for row in map(json.loads, lines) if row["event"] == "node-removed"]
    assert [row["name"] for row in removed if not row.get("consequence")] == ["leaf2"]
    assert len(removed) == 9


def test_it_survives_its_own_port_going_down_and_notices_new_sms(live):
    recorder = Recorder(live, "--snapshot-interval", "0.3")
    live.command("Unlink {cn001}[1]")
    recorder.wait("port-state", detail="to Down")
    live.command("ReLink {cn001}[1]")
    recorder.wait("incident-closed")
    live.start_standby(live.ids["oss1"])
    recorder.wait("sm-changed", detail="the SM on oss1 HCA-1 is standby")
    assert "sm-master-lost" not in story(recorder.stop())


def test_it_starts_without_an_sm(simulate):
    live = simulate((FIXTURES / "demo.net").read_text())
    recorder = Recorder(live)
    recorder.wait("incident-opened", detail="no master")
    live.start_master(live.ids["mgmt1"])
    recorder.wait("routes-converged")
    events = [event for event in story(recorder.stop()) if event != "routes-broken"]
    assert events == ["sm-master-elected", "routes-converged"]


def test_between_scans_it_sends_a_few_smps_an_interval(live):
    live.start_standby(live.ids["mgmt2"])
    scan = live.traffic("--save", "x.fab")["sent"]
    sent = live.traffic("--record", "r", "--interval", "0.1", "--duration", "2")
    # Two SMs, its own port and four switches; and a scan at each end.
    assert sent["not_gets"] == 0 and 0 < sent["sent"] - 2 * scan <= 22 * (3 + 4) + 2 * 37


def test_the_polls_go_on_during_a_scan(live):
    (live.directory / "wiring").write_text("1 0\n")
    slow = {"SHIM_MODEL": "wiring", "SHIM_SERVICE_US": "4000"}
    recorder = Recorder(live, "--snapshot-interval", "0.01", shim=slow)
    live.master.kill()
    recorder.wait("sm-master-lost")
    assert len(recorder.snapshots()) == 1


def test_kill_9_loses_nothing_and_the_gap_is_told(live):
    standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    for _ in range(3):
        recorder = Recorder(live, "--snapshot-interval", "0.01")
        assert (
            "another fabscan is recording"
            in live.fabscan("--record", recorder.directory, status=2).stderr
        )
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: list(recorder.directory.glob(".fabscan-tmp-*")), "a write", 3)
        recorder.process.kill()
        recorder.process.wait()
    before = recorder.events()
    with open(recorder.directory / "journal.jsonl", "a") as journal:
        journal.write('{"time":"2026-')
    assert "the last line is incomplete" in run("--postmortem", recorder.directory).stderr
    live.master.kill()
    standby.wait_for_log("SUBNET UP")

    recorder = Recorder(live)
    recorder.wait("routes-converged")
    result = recorder.stop()
    assert recorder.events()[: len(before)] == before and not list(
        recorder.directory.glob(".fabscan-tmp-*")
    )
    assert story(result) == ["recording-gap"] * 3 + [
        "sm-master-lost",
        "sm-master-elected",
        "routes-converged",
    ]
    for snapshot in recorder.snapshots():
        run("--load", snapshot, "--list", "routes")


def lose_master_while_writes_fail(live, recorder, fill, empty):
    before = (recorder.events(), recorder.snapshots())
    fill()
    live.master.kill()
    wait_for(
        lambda: all(
            word in recorder.printed.read_text() for word in ("sm-master-lost", "recording-fault")
        ),
        "the fault",
    )
    assert recorder.events()[: len(before[0])] == before[0] and recorder.snapshots() == before[1]
    empty()
    wait_for(lambda: len(recorder.snapshots()) > len(before[1]), "a new snapshot")
    assert story(recorder.stop()) == ["sm-master-lost"]
    for snapshot in recorder.snapshots():
        run("--load", snapshot, "--list", "routes")


@pytest.fixture
def disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64k", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("a small file system cannot be mounted")
    yield disk
    subprocess.run(["umount", "-l", disk], check=True)


def fill(disk):
    with contextlib.suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(512))


def test_a_full_disk_loses_nothing(live, disk):
    recorder = Recorder(live, directory=disk / "recording")
    lose_master_while_writes_fail(live, recorder, lambda: fill(disk), (disk / "filler").unlink)


def test_a_smaller_budget_frees_a_full_disk(live, disk):
    recorder = Recorder(live, "--snapshot-interval", "0.01", directory=disk / "recording")
    wait_for(lambda: "No space" in recorder.printed.read_text(), "a full disk")
    recorder.process.terminate()
    recorder.process.wait()
    Recorder(live, "--max-size", "24K", directory=recorder.directory).stop()


def test_a_journal_that_cannot_grow_stays_whole_and_catches_up(live):
    recorder = Recorder(live)
    recorder.wait("recording-started")

    def limit(size):
        resource.prlimit(
            recorder.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        )

    size = os.path.getsize(recorder.directory / "journal.jsonl")
    limit(size + 600)
    live.master.kill()
    wait_for(lambda: "recording-fault" in recorder.printed.read_text(), "the fault")
    limit(resource.RLIM_INFINITY)
    assert story(recorder.stop()) == ["sm-master-lost"]


def test_pruning_keeps_the_evidence_of_incidents_longest(live):
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live, "--snapshot-interval", "0.05", "--max-size", "40K")
    early = set()  # the first of all stays, as the first of its day
    wait_for(
        lambda: early.update(recorder.snapshots()) or early - {*recorder.snapshots()}, "pruning"
    )
    live.master.kill()
    recorder.wait("incident-closed")
    seen = set()
    wait_for(lambda: seen.update(recorder.snapshots()) or len(seen) > 40, "more snapshots")
    (incident,) = recorder.stop()["incidents"]
    assert os.path.exists(incident["before"]) and os.path.exists(incident["after"])
    assert sum(path.stat().st_size for path in recorder.snapshots()) <= 40 * 1024


def test_a_start_that_failed_is_no_gap(live):
    live.fabscan("--record", live.directory / "recording", "-C", "nosuch", status=3)
    assert story(Recorder(live).stop()) == []


def test_it_prunes_although_it_cannot_save_and_then_does_not_exit_0(live):
    recorder = Recorder(live, "--snapshot-interval", "0.01")
    wait_for(lambda: len(recorder.snapshots()) > 6, "snapshots")
    recorder.stop()
    newest = recorder.snapshots()[-1]
    result = run(
        *("--record", recorder.directory, "--duration", "0.1", "--max-size", "1K"),
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500)),
        **live.options(),
    )
    assert "no snapshot was written: cannot write" in result.stderr
    assert recorder.snapshots() == [newest]


def test_a_recording_that_never_saw_the_fabric_exits_3(live):
    live.command("Unlink {cn001}[1]")
    result = live.fabscan("--record", "r", "--duration", "0.1", status=3)
    assert "no snapshot was written" in result.stderr


def test_a_busy_master_is_slow_and_not_lost(live):
    recorder = Recorder(live, "-t", "50")
    live.master.process.send_signal(signal.SIGSTOP)
    recorder.wait("sm-slow", detail="may only be busy")
    check = live.fabscan("--check=sm", "-t", "50", status=None).stdout
    assert "may be busy routing" in " ".join(check.split())
    assert "restart" not in (check + run("--explain", "sm-unresponsive").stdout).lower()
    live.master.process.send_signal(signal.SIGCONT)
    recorder.wait("sm-slow", detail="answers again")
    result = recorder.stop()
    assert result["incidents"] == [] and story(result) == []


def test_routes_are_watched_while_the_master_is_slow(live):
    recorder = Recorder(live, "-t", "50")
    live.master.process.send_signal(signal.SIGSTOP)
    recorder.wait("sm-slow")
    live.command("Unlink {leaf2}[13]")
    recorder.wait("routes-broken")
    live.master.process.send_signal(signal.SIGCONT)
    recorder.wait("routes-converged")
    assert [row["kind"] for row in recorder.stop()["incidents"]] == ["broken-routes"]


def test_a_slow_master_that_ends_is_lost_from_its_first_miss(live):
    recorder = Recorder(live, "-t", "50")
    live.master.process.send_signal(signal.SIGSTOP)
    recorder.wait("sm-slow")
    live.master.kill()
    recorder.wait("sm-master-lost")
    result = recorder.stop()
    (incident,) = result["incidents"]
    slow = next(row for row in result["timeline"] if row["event"] == "sm-slow")
    assert incident["cause"] == "exited" and incident["master_first_missed"] < slow["time"]
    assert report("--load", incident["before"])["summary"]["master"] == "mgmt1 HCA-1"


def test_outages_between_two_scans_show_in_link_downed(live):
    """ibsim does not count them itself."""
    recorder = Recorder(live)
    recorder.stop()
    for port, count in ("{leaf2}[13]", 3), ("{spine1}[3]", 3), ("{leaf1}[7]", 1):
        live.command(f"PerformanceSet {port} PortCounters.LinkDownedCounter={count}")
    flaps = [row for row in Recorder(live).stop()["timeline"] if row["event"] == "link-flapping"]
    assert [row["detail"].split(" between")[0] for row in flaps] == [
        "the cable spine1:3 to leaf2:13 went down and came back 3 times",
        "cn007 HCA-1 (on leaf1:7) left and came back once",
    ]


def test_a_paused_pager_stops_nothing(live):
    reader, writer = os.pipe()
    backlog = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.write(writer, bytes(backlog))
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live, stdout=writer)
    os.close(writer)
    live.master.kill()
    recorder.wait("incident-closed")
    with open(reader, "rb") as pager:
        pager.read(backlog)
        expected = [row["event"] for row in recorder.events()]
        assert [pager.readline().split()[1].decode() for _ in expected] == expected
    assert story(recorder.stop()) == ["sm-master-lost", "sm-master-elected", "routes-converged"]


def test_a_signal_ends_it_under_a_pager_that_never_goes_on(live):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)))
    assert Recorder(live, stdout=writer).stop()["timeline"][-1]["event"] == "recording-stopped"
    os.close(reader)
    os.close(writer)


def test_a_stalled_disk_stops_no_poll(live, tmp_path):
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live, shim={"SHIM_STALL": str(tmp_path / "stall")})
    stall = write(tmp_path / "stall", "")
    live.master.kill()
    wait_for((tmp_path / "stall.waiting").exists, "a sync")
    wait_for(lambda: "sm-master-elected" in recorder.printed.read_text(), "the takeover")
    assert "sm-master-elected" not in [row["event"] for row in recorder.events()]
    stall.unlink()
    recorder.wait("incident-closed")
    assert story(recorder.stop()) == ["sm-master-lost", "sm-master-elected", "routes-converged"]


@pytest.mark.parametrize("victim", ["journal.jsonl", ""])
def test_it_starts_again_what_is_deleted_under_it(live, victim):
    recorder = Recorder(live)
    recorder.wait("recording-started")
    (recorder.directory / victim).rename(live.directory / "trash")
    recorder.wait("recording-fault", detail="the journal was deleted")
    wait_for(recorder.snapshots, "a snapshot")
    assert "another fabscan" in live.fabscan("--record", recorder.directory, status=2).stderr
    live.master.kill()
    recorder.wait("sm-master-lost")
    assert [row["kind"] for row in recorder.stop()["incidents"]] == ["master-lost"]


def test_a_recording_of_the_first_release_goes_on_within_its_budget(live):
    directory = shutil.copytree(FIXTURES / "recording-1", live.directory / "recording")
    journal = directory / "journal.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    noise = lines[0].replace("recording-started", "errors-grew")
    write(journal, noise * 2000 + "".join(lines))
    recorder = Recorder(live, "--max-size", "100K")
    result = recorder.stop()
    assert journal.stat().st_size <= 25 * 1024
    (pruned,) = [row for row in recorder.events() if row["event"] == "recording-pruned"]
    kept = sum(row["event"] == "errors-grew" for row in result["timeline"])
    assert pruned["count"] + kept == 2000 and "recording-gap" in story(result)
    old, *_ = result["incidents"]
    assert (old["new_master"], old["host_pairs_cut"]) == ("mgmt2 HCA-1", 94)


def test_after_the_clock_is_set_back_the_newest_is_still_the_newest(live, tmp_path):
    clock = write(tmp_path / "clock", "0")
    standby = live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live, shim={"SHIM_CLOCK": str(clock)})
    standby.process.send_signal(signal.SIGSTOP)
    live.master.kill()
    recorder.wait("sm-master-lost")
    write(tmp_path / "next", "-3600").replace(clock)
    recorder.wait("recording-gap", detail="the clock was set back by")
    standby.process.send_signal(signal.SIGCONT)
    recorder.wait("incident-closed")
    (incident,) = recorder.stop()["incidents"]
    assert incident["kind"] == "failover" and incident["end"] < incident["start"]
    loaded = run("--load", recorder.directory, "--json")
    assert json.loads(loaded.stdout)["summary"]["master"] == "mgmt2 HCA-1"
    assert "the recorder's clock was set back" in loaded.stderr


def test_the_first_releases_lock_shows_that_the_clock_was_set_back(tmp_path):
    directory = shutil.copytree(FIXTURES / "recording-1", tmp_path / "recording")
    stale, *_ = sorted(directory.glob("*.fab"))
    stale.rename(directory / "20270101T000000.000Z.fab")
    stopped = 1798174841  # when its journal ends
    os.utime(write(directory / "lock", ""), (stopped, stopped))
    loaded = run("--load", directory, "--json")
    assert json.loads(loaded.stdout)["summary"]["master"] == "mgmt2 HCA-1"
    assert "set back" in loaded.stderr
