"""Whatever a result leaves out, it says so."""

import re
import shutil

import pytest
from harness import FIXTURES, SNAPSHOT, report, run, write


def export(source, form="ibnetdiscover", status=0):
    return run("--load", source, "--export", form, status=status).stdout


@pytest.fixture
def without_lmc(tmp_path):
    return write(
        tmp_path / "ports",
        "CA 5 1 0x0002c90300000011 4x QDR - SW 2 3 0x0002c90200000010 ( 'cn1' - 'leaf' )\n"
        "SW 2 3 0x0002c90200000010 4x QDR - CA 5 1 0x0002c90300000011 ( 'leaf' - 'cn1' )\n",
    )


@pytest.mark.parametrize("lmc, status, skipped", [(0, 0, []), (2, 3, ["lmc"])])
def test_a_plans_lmc_on_a_dump_without_lmcs(tmp_path, without_lmc, lmc, status, skipped):
    plan = write(tmp_path / "plan", f"[plan]\nlmc = {lmc}\n[all]\nlids = 1-99\nmatch = *\n")
    for source in (without_lmc, write(tmp_path / "exported", export(without_lmc))):
        check = report("--load", source, "--check-lid-plan", plan, status=status)["check"]
        assert (check["checked"], check["skipped"]) == (["plan", "lids"], skipped)


def test_the_export_of_an_incomplete_fabric_stays_incomplete(tmp_path):
    cut = write(tmp_path / "cut", export(SNAPSHOT)[:3000])
    again = write(tmp_path / "again", export(cut, status=3))
    assert "partly read fabric" in run("--load", again, "--check", status=3).stdout
    assert report("--load", again, "--diff", SNAPSHOT, status=3)["changes"] == []


@pytest.mark.parametrize("lid", [0, 4], ids=["none", "duplicate"])
def test_routes_count_the_hosts_that_have_no_lid_of_their_own(tmp_path, lid):
    topology = write(tmp_path / "t", re.sub(r"lid 3\b", f"lid {lid}", export(SNAPSHOT)))
    lfts = re.sub(r"(?m)^(0x\w+ \d+).*", r"\1", export(SNAPSHOT, "lfts"))
    arguments = ["--load", topology, "--load", write(tmp_path / "r", lfts), "--check=routes"]
    status = run(*arguments, status=None).returncode
    assert report(*arguments, status=status)["route_stats"]["hosts_without_lid"] == 1
    assert "LID of their own: 1 host port" in run(*arguments, status=status).stdout


def test_rates_that_fabscan_does_not_know(tmp_path):
    topology = write(tmp_path / "t", export(SNAPSHOT).replace("4xHDR", "4xZDR"))
    count = report("--load", SNAPSHOT, "--summary")["summary"]["rates"]["4xHDR"]
    arguments = ["--load", topology, "--check=links"]
    assert report(*arguments, status=3)["check"]["links_without_rate"] == count
    assert f"the rate of {count} links" in run(*arguments, status=3).stdout
    run("--load", topology, "--check=lids")


def test_areas_that_an_option_leaves_out():
    arguments = ["--load", SNAPSHOT, "--check", "--no-counters"]
    assert report(*arguments)["check"]["skipped"] == ["counters"]
    assert "Skipped, as asked: counters." in run(*arguments).stdout


def test_json_names_the_part_that_the_source_lacks(without_lmc):
    result = report("--load", without_lmc, "--list", "routes", status=3)
    assert result["missing"] == ["forwarding tables"]


def test_a_waiver_for_one_port_leaves_the_others():
    def waived(port):
        result = report("--load", SNAPSHOT, "--check=counters", "--ignore", f"port-errors:{port}")
        return len(result["waived"])

    assert (waived("leaf2:14"), waived("leaf2:13")) == (1, 0)


def test_a_post_mortem_with_damaged_evidence(tmp_path):
    recording = shutil.copytree(FIXTURES / "recording-1", tmp_path / "recording")
    last = max(recording.glob("*.fab"))
    last.write_bytes(last.read_bytes()[:500])
    assert report("--postmortem", recording, status=3)["incidents"][0]["lids_changed"] is None

    journal = recording / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:5]))
    assert report("--postmortem", recording)["incidents"][0]["kind"] == "master-lost"
    journal.write_text("")
    assert "empty" in run("--postmortem", recording, status=3).stdout


def test_zeros_in_a_journal_cost_only_their_line(tmp_path):
    recording = shutil.copytree(FIXTURES / "recording-1", tmp_path / "recording")
    whole = report("--postmortem", recording)["timeline"]
    journal = recording / "journal.jsonl"
    first, *rest = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(first + bytes(100000) + b'"}\n' + b"".join(rest))
    assert report("--postmortem", recording, status=3)["timeline"] == whole
    assert "journal.jsonl:2: this line" in run("--postmortem", recording, status=3).stderr


def test_a_diff_cannot_compare_rates_that_it_does_not_know(tmp_path):
    topology = write(tmp_path / "t", export(SNAPSHOT).replace("4xHDR", "4xZDR"))
    for new, old in ((topology, SNAPSHOT), (SNAPSHOT, topology)):
        assert "not compared: the rate of" in run("--load", new, "--diff", old, status=3).stdout


def test_a_waiver_that_matches_nothing_is_named():
    def remarks(*waivers):
        ignored = [word for waiver in waivers for word in ("--ignore", waiver)]
        return report("--load", SNAPSHOT, "--check=links,counters", *ignored)["check"]["remarks"]

    assert remarks("port-errors", "port-errors:leaf2", "route-loop") == []
    assert remarks("link-inactive", "port-errors:leaf2,leaf1,laef2") == [
        "--ignore link-inactive matches no finding.",
        "--ignore port-errors:leaf1 matches no finding.",
        "--ignore port-errors:laef2 matches no finding, and no node or port either.",
    ]
