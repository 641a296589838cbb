"""The recorder beside two real OpenSMs."""

import contextlib
import json
import os
import resource
import signal
import subprocess

import pytest
from harness import FABSCAN, FIXTURES, PLAN, report, run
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
    def __init__(self, live, *arguments, directory=None, shim=None):
        self.directory = directory or live.directory / "recording"
        self.printed = live.directory / f"printed{len(live.children)}"
        known = self.snapshots()
        options = live.options(shim)
        del options["cwd"]
        with open(self.printed, "wb") as printed:
            self.process = live.spawn(
                [FABSCAN, "--record", str(self.directory), "--interval", "0.1", *arguments],
                stdout=printed,
                **options,
            )
        wait_for(lambda: set(self.snapshots()) - set(known), "the first snapshot")

    def snapshots(self):
        return sorted(self.directory.glob("*.fab"))

    def events(self):
        lines = (self.directory / "journal.jsonl").read_text().splitlines(keepends=True)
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
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    recorder = Recorder(live)
    live.master.kill()
    recorder.wait("incident-closed")
    back = live.start_sm(live.ids["mgmt1"], "-p", "15", "-x", guid2lid=CACHE, config=FAST_FAILOVER)
    # OpenSM may skip its first sweep as master when the handover reaches it during discovery.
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
    recorder.wait("incident-closed")
    assert "sm-master-lost" not in story(recorder.stop())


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
    assert sent["not_gets"] == 0 and 0 < sent["sent"] - scan <= 21 * 3 + 37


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
    assert "torn" in run("--postmortem", recorder.directory).stderr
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


def test_a_full_disk_loses_nothing(live, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64k", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("a small file system cannot be mounted")
    try:

        def fill():
            with contextlib.suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
                while True:
                    filler.write(bytes(512))

        lose_master_while_writes_fail(
            live, Recorder(live, directory=disk / "recording"), fill, (disk / "filler").unlink
        )
    finally:
        subprocess.run(["umount", "-l", disk], check=True)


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
    oldest = recorder.snapshots()[0]
    wait_for(lambda: not oldest.exists(), "pruning")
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
