"""Dumps of real fabrics. They belong to their publishers, and are not part of the project."""

import pytest
from harness import report, run, sample, write

COUNTS = {
    "loginoff.topo": (8, 144, 192, {"4xQDR": 145, "4xFDR10": 47}),
    "selene-compute.topo": (666, 4341, 12852, {"4xHDR": 12852}),
    "ufm-small.topo": (2, 13, 16, {"4xFDR10": 1, "4xFDR": 12, "4xEDR": 2, "4xHDR": 1}),
    "ufm-director.topo": (400, 2328, 8723, {"4xHDR": 8719, "4xEDR": 4}),
    "topograph-example.topo": (40, 582, 1114, {"4xNDR": 1114}),
    "plafrim": (9, 125, 201, {"4xQDR": 163, "4xDDR": 32, "4xSDR": 6}),
    "plafrim2-0000": (7, 96, 155, {"4xQDR": 155}),
    "ibdm": (62, 3, 172, {"4x": 172}),
}


def counts(result):
    return tuple(result["summary"][key] for key in ("switches", "cas", "links", "rates"))


@pytest.mark.parametrize("name", COUNTS)
def test_loaded(name, tmp_path):
    assert counts(report("--load", sample(name))) == COUNTS[name]
    plan = write(tmp_path / "plan", run("--load", sample(name), "--export", "lid-plan").stdout)
    run("--load", sample(name), "--check-lid-plan", plan, "--strict", "--ignore", "lid-unassigned")


@pytest.mark.parametrize("name", ["loginoff.topo", "ufm-small.topo", "selene-compute.topo"])
def test_under_ibsim_and_opensm(simulate, name):
    text = sample(name).read_text()
    live = simulate(text, "H-" + text.split("Initiated from node ")[1].split()[0])
    live.configure()
    result = live.report("--summary", "--check=links,lids,routes")
    assert counts(result) == COUNTS[name] and result["route_stats"]["host_pairs_cut"] == 0


@pytest.mark.parametrize("name, walks", [("plafrim", 1206), ("ibdm", 4030)])
def test_every_walk_arrives(name, walks):
    result = report("--load", sample(name), "--summary", "--check=routes")
    stats = result["route_stats"]
    assert (
        stats["lids"] * result["summary"]["switches"] == walks
        and stats["switch_gaps"] == 0
        and result["check"]["errors"] == 0
    )


def test_a_damaged_file_is_not_a_routing_fault():
    result = report("--load", sample("plafrim2-0000"), "--check=routes", status=3)
    assert (
        result["findings"] == []
        and "ibroute-60.txt:65: LID 0x003F is repeated" in result["unread"][0]["message"]
    )


def test_unassigned_lids_are_not_duplicates():
    result = report("--load", sample("ufm-director.topo"), "--check=lids", status=1)
    assert [row["rule"] for row in result["findings"]] == ["lid-unassigned"] * 632
