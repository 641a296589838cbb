"""Dumps of real fabrics. They belong to their publishers, and are not part of the project."""

import os
from pathlib import Path

import pytest
from harness import report, rules, run, write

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


def sample(name):
    folder = os.environ.get("FABSCAN_SAMPLES")
    if not folder:
        pytest.skip("FABSCAN_SAMPLES does not name a folder of samples")
    return Path(folder) / name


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


@pytest.mark.parametrize(
    "name",
    ["selene-compute.topo", "ufm-director.topo", "topograph-example.topo", "plafrim", "ibdm"],
)
def test_a_real_fabric_is_its_own_baseline(name):
    arguments = ["--load", sample(name), "--check=topology", "--baseline", sample(name)]
    result = report(*arguments, status=3 if name == "ibdm" else 0)  # that has no speeds
    assert result["findings"] == report("--load", sample(name), "--check=topology")["findings"]


def test_the_published_result_for_a_real_plan():
    plans = [
        word
        for kind in ("switches", "hosts")
        for word in ("--check-cabling", sample(f"ufm-director-{kind}.ndt"))
    ]
    result = report("--load", sample("ufm-director.topo"), *plans, status=1)
    assert tuple(result["cabling"].values()) == (5418, 5414, 2, 2, 0, 107)


@pytest.mark.parametrize(
    "name, cables, unverified",
    [
        ("selene-compute.topo", 12186, 0),
        ("topograph-example.topo", 1074, 72),
        ("plafrim", 201, 0),
        ("ibdm", 4, 1),
    ],
)
def test_a_real_fabric_satisfies_its_own_draft(tmp_path, name, cables, unverified):
    plan = write(tmp_path / "plan", run("--load", sample(name), "--export", "cabling").stdout)
    result = report("--load", sample(name), "--check-cabling", plan, status=3 if unverified else 0)
    assert tuple(result["cabling"].values()) == (cables, cables - unverified, 0, 0, unverified, 0)


def test_show_on_a_director():
    chip = "sat11-0101-0901-01ib1-A/L16/U2"
    shown = report("--load", sample("ufm-director.topo"), "--show", f"{chip}:20")["show"]
    assert [row["short_name"] for row in shown["nodes"]] == [chip] and len(shown["ports"]) == 1


@pytest.mark.parametrize(
    "name, tiers, rails, expected",
    [
        ("selene-compute.topo", 3, 8, {"uplink-missing": 28}),
        (
            "topograph-example.topo",
            2,
            4,
            {"uplink-missing": 12, "rail-mismatch": 2, "name-default": 72},
        ),
        ("loginoff.topo", 2, 1, {"uplink-missing": 1}),
        ("ufm-director.topo", 3, 1, {"uplink-missing": 5, "name-default": 103}),
        ("ufm-small.topo", None, 1, {"cable-loopback": 2}),
        ("plafrim", 2, 1, {"uplink-missing": 1, "uplink-bottleneck": 2, "name-default": 2}),
        ("plafrim2-0000", 2, 1, {"uplink-missing": 1}),
        ("ibdm", None, 1, {"name-default": 63}),
    ],
)
def test_shape(name, tiers, rails, expected):
    result = report("--load", sample(name), "--check=topology")
    assert (result["shape"]["tiers"], result["shape"]["rails"]) == (tiers, rails)
    assert {rule: rules(result).count(rule) for rule in rules(result)} == expected
    if name == "plafrim":
        assert result["shape"]["worst_oversubscription"] == 26.5
    if name.startswith("selene"):
        assert result["shape"]["pods"] == 4
        assert sum(row["message"].startswith("LG") for row in result["findings"]) == 13


@pytest.mark.parametrize(
    "name", ["loginoff.topo", "topograph-example.topo", "ibdm", "selene-compute.topo"]
)
def test_every_switch_has_a_place_in_the_picture(show, name):
    page = show("--load", sample(name), status=None)
    assert page.count_switches_placed_apart() == COUNTS[name][0]
    assert page.path.stat().st_size < 5e6
