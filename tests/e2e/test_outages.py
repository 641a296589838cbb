"""What the recorder and its report say of lost switches, affected hosts and a second master."""

import json
import re

import pytest
from harness import FIXTURES, Live, report, run, write
from test_postmortem import NET, change, given, idle
from test_recorder import CACHE, Recorder
from testbed.simulator import FAST_FAILOVER, wait_for

ON_LEAF2 = [f"cn{number:03}" for number in range(9, 17)]


@pytest.fixture
def live(simulate):
    fabric = simulate(NET.read_text())
    fabric.master = fabric.start_master(fabric.ids["mgmt1"], guid2lid=CACHE)
    return fabric


@pytest.fixture(scope="module")
def lost_leaf(tmp_path_factory):
    """No routine snapshot falls within it."""
    with Live(NET.read_text(), tmp_path_factory.mktemp("leaf") / "fabric") as live:
        master = live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
        recorder = Recorder(live, "--snapshot-interval", "3600")
        live.command("Unlink {leaf2}")
        recorder.wait("incident-closed")
        master.wait_for_log("of node:leaf2")
        live.command("ReLink {leaf2}")
        recorder.wait("node-added", detail="leaf2 is back")
        wait_for(lambda: idle(recorder), "calm")
        recorder.stop()
        write(recorder.directory.parent / "opensm.log", master.log())
    return recorder.directory


def test_a_lost_leaf_is_an_incident_until_it_is_back(lost_leaf):
    result = report(*given(lost_leaf))
    incident = result["incidents"][0]
    back = next(row for row in result["timeline"] if row["detail"].startswith("leaf2 is back"))
    assert incident["kind"] == "switch-lost" and incident["end"] >= back["time"]
    assert set(ON_LEAF2) <= set(incident["hosts"])
    (outage,) = [row for row in result["outages"] if row["reason"] == "link-lost"]
    assert (outage["hosts"], outage["until"]) == (ON_LEAF2, back["time"])
    assert 0 <= outage["seconds_min"] < outage["seconds_max"]
    text = run(*given(lost_leaf)).stdout
    assert "cn[009-016] lost a link for" in text and "is new" not in text
    assert "(on leaf2:1) is gone" not in text
    assert "(on leaf2:1) is gone" in run(*given(lost_leaf), "--verbose").stdout


@pytest.mark.parametrize("shift", [None, "0", "-1", "1"])
def test_a_lost_leaf_is_one_incident_also_in_the_log(lost_leaf, shift):
    sources = given(lost_leaf.parent / "opensm.log")
    if shift:
        sources += [*given(lost_leaf), f"--log-shift={shift}"]
    result = report(*sources)
    (incident,) = [row for row in result["incidents"] if row["kind"] != "broken-routes"]
    assert incident["kind"] == "switch-lost" and incident["end"]
    assert set(ON_LEAF2) <= set(incident["hosts"]) and "leaf2" not in incident["hosts"]


def test_a_query_chooses_events_and_their_incidents(lost_leaf):
    def chosen(*query):
        result = report(*given(lost_leaf), *query)
        return [row["event"] for row in result["timeline"]], len(result["incidents"])

    events, incidents = chosen("--match", "cn009", "--where", "event=node-removed")
    assert (events, incidents) == (["node-removed"] * 2, 1)
    assert chosen("--match", "guid:0x0002c90200000040", "--where", "event=node-added")[0] == [
        "node-added"
    ]
    assert chosen("--match", "nobody") == ([], 0)
    assert run(*given(lost_leaf), "--match", "nobody").stdout.startswith("0 of ")
    lost = report(*given(lost_leaf), "--table", "incidents", "--where", "kind=switch-lost")
    assert len(lost["incidents"]) == 1
    assert "'evnt'" in run(*given(lost_leaf), "--where", "evnt=x", status=2).stderr


def test_the_page_has_a_summary_a_timeline_and_the_hosts(lost_leaf):
    page = run(*given(lost_leaf), "--export", "html").stdout
    summary = re.search("<section id=summary>(.*?)</section>", page, re.S)[1]
    assert "leaf2 is gone, with cn[009-016]" in summary
    assert "A switch is gone</text>" in page and "Link lost: cn[009-016]</text>" in page
    assert "<td>cn[009-016]" in page
    page = run(*given(FIXTURES / "recording-1"), "--export", "html").stdout
    for lane in "Master: mgmt1 HCA-1", "Master: mgmt2 HCA-1", "No master", "Broken routes":
        assert f"{lane}</text>" in page
    run(*given(lost_leaf), "--export", "dot", status=2)
    run(*given(lost_leaf), "--export", "html", "--json", status=2)


def test_a_name_stays_text_in_the_page(tmp_path):
    journal = (FIXTURES / "recording-1" / "journal.jsonl").read_text()
    write(tmp_path / "journal.jsonl", journal.replace("mgmt1", "<img src=x>"))
    page = run(*given(tmp_path), "--export", "html").stdout
    assert "<img" not in page and "&#60;img" in page


def test_hosts_that_a_journal_lacks_come_from_its_snapshots_or_are_unknown(tmp_path):
    old = FIXTURES / "recording-1"
    assert "cn009" in report(*given(old))["incidents"][0]["hosts"]
    write(tmp_path / "journal.jsonl", (old / "journal.jsonl").read_text())
    assert report(*given(tmp_path))["incidents"][0]["hosts"] is None


def test_broken_routes_name_the_hosts_that_cannot_be_reached(live):
    recorder = Recorder(live, "--snapshot-interval", "0.2")
    live.master.kill()
    recorder.wait("sm-master-lost")
    live.command("Unlink {leaf2}[13]")
    recorder.wait("routes-broken")
    (outage,) = recorder.stop()["outages"]
    assert (outage["reason"], outage["until"]) == ("unreachable", None)
    assert set(outage["hosts"]) & set(ON_LEAF2)


def test_a_shortened_list_keeps_its_worst_rows(live):
    recorder = Recorder(live, "--snapshot-interval", "0.05")
    total = 0
    for growth in 2, 7, 31, 160, 700, 3100:
        total += growth
        live.command(f"PerformanceSet {{leaf1}}[13] PortCounters.SymbolErrorCounter={total}")
        recorder.wait("errors-grew", detail=f"+{growth}")
    recorder.stop()
    text = run(*given(recorder.directory)).stdout
    assert re.findall(r"\+(\d+)", text) == ["31", "160", "700", "3100"] and "and 2 more" in text


def test_stopping_takes_a_last_snapshot(live):
    recorder = Recorder(live, "--snapshot-interval", "3600")
    change(live, live.master, "Unlink {cn007}[1]")
    timeline = recorder.stop()["timeline"]
    assert [row["name"] for row in timeline if row["event"] == "node-removed"] == ["cn007 HCA-1"]
    assert len(recorder.snapshots()) == 2


def test_a_recording_is_not_continued_on_another_fabric(live, tmp_path):
    recorder = Recorder(live)
    recorder.stop()
    before = recorder.events(), recorder.snapshots()
    with Live(NET.read_text().replace("2c90", "7c70"), tmp_path / "other") as other:
        refusal = other.fabscan("--record", recorder.directory, "--duration", "1", status=2)
    assert "another fabric" in refusal.stderr
    assert (recorder.events(), recorder.snapshots()) == before
    live.command("Unlink {spine1}", "Unlink {spine2}")
    live.fabscan("--record", recorder.directory, "--duration", "0.1")


def test_a_second_master_is_no_failover(live):
    recorder = Recorder(live)
    live.start_sm(live.ids["mgmt2"], "-p", "10", config=FAST_FAILOVER + "sm_key 0x77\n")
    recorder.wait("two-masters")
    result = recorder.stop()
    assert [row["kind"] for row in result["incidents"]][-1] == "two-masters"
    assert "sm-master-lost" not in json.dumps(result)
