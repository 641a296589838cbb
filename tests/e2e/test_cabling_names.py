"""Plans in other tools' forms, and fabrics whose names are not the plan's."""

import random

import pytest
from harness import FIXTURES, report, rules, run, write
from test_cabling import HEADING, Site, counts, jobs
from testbed import nets

CASES = FIXTURES / "cases"
PLANS = CASES / "plans"
SWITCH = "Quantum-2 Mellanox Technologies"


def audit_plan(plan, status=0, fabric=PLANS / "fabric.topo"):
    return report(
        "--load", fabric, "--ignore", "cable-unplanned", "--check-cabling", plan, status=status
    )


@pytest.mark.parametrize(
    "plan", [*sorted(PLANS.glob("*.csv")), PLANS / "ibdm.topo"], ids=lambda path: path.name
)
def test_each_dialect_passes_and_can_fail(plan, tmp_path):
    result = audit_plan(plan)
    assert result["cabling"]["correct"] == result["cabling"]["planned"] > 0
    text = (PLANS / "fabric.topo").read_text()
    other = text.replace("box1", "box3").replace("box2", "box1").replace("agg1", "agg2")
    audit_plan(plan, 1, write(tmp_path / "other", other))


@pytest.mark.parametrize(
    "row",
    [
        "edge1,17/1,agg1,1",
        "edge1,sw17p1s1,agg1,1/1/1/1",
        "edge1,Eth33,agg1,1",
        "box1,2,edge1,1",
        "box1,ibp11s0,edge1,1",
    ],
)
def test_a_port_that_cannot_be_mapped_is_unverified(tmp_path, row):
    result = audit_plan(write(tmp_path / "plan", HEADING + row), 3)
    assert counts(result)[:5] == (1, 0, 0, 0, 1) and not result["work"]


def test_cage_labels_mean_nothing_on_another_model(tmp_path):
    other = write(
        tmp_path / "other", (PLANS / "fabric.topo").read_text().replace("MQM9700", "Q3400")
    )
    assert audit_plan(PLANS / "nvos-port.csv", 3, other)["cabling"]["unverified"] == 1


def test_a_cage_label_can_be_wrong(tmp_path):
    result = audit_plan(write(tmp_path / "plan", HEADING + "edge1,sw18p1,agg1,1"), 1)
    assert jobs(result) == ["move the cable of agg1:1 from edge1:33 to edge1:35"]


def test_a_speed_in_mbps_counts(tmp_path):
    plan = (PLANS / "speed-in-mbps.csv").read_text().replace("400000", "800000")
    assert rules(audit_plan(write(tmp_path / "plan", plan), 1)) == ["cable-rate"]


def test_both_racks_are_carried_and_other_protocols_passed_over(tmp_path):
    plan = (PLANS / "p2p.csv").read_text() + "R2,11,box9,1,R9,30,edge1,9\n"
    (job,) = audit_plan(write(tmp_path / "plan", plan), 1)["work"]
    assert (job["rack"], job["rack_2"]) == ("R2", "R9")
    plan = (PLANS / "cvt-links.csv").read_text() + "tor1,swp1,box1,eth0,ethernet\n"
    assert audit_plan(write(tmp_path / "plan", plan))["cabling"]["planned"] == 1


def case(name, *more, plan="plan.csv"):
    folder = CASES / "cabling" / name
    return ["--load", folder / "now.topo", "--check-cabling", folder / plan, *more]


@pytest.mark.parametrize(
    "name, status, found, actions",
    [
        ("factory-switches", 0, [], []),
        ("factory-leaf-swap", 1, ["cable-swapped"], ["swap leaf1:1 and leaf1:2"]),
        ("factory-host-slow", 1, ["cable-rate", "cable-unverified"], ["replace"]),
        ("adapter-lost", 1, ["cable-missing"], ["repair the adapter on su1-leaf1:5"]),
        ("no-name-matches", 1, ["cable-names-differ"], []),
        ("renamed-host", 1, ["cable-misplaced"], ["connect gpu05, with 4 cables"]),
    ],
)
def test_no_job_pulls_a_correct_cable(name, status, found, actions):
    result = report(*case(name), status=status)
    assert rules(result) == found and len(jobs(result)) == len(actions)
    assert all(job.startswith(action) for job, action in zip(jobs(result), actions))


def test_a_lost_adapter_is_one_cause_in_both_areas():
    rows = report(*case("adapter-lost", "--check=topology"), status=1)["findings"]
    assert [(row["rule"], row["caused_by"]) for row in rows] == [
        ("cable-missing", None),
        ("host-adapter-missing", 0),
    ]


@pytest.mark.parametrize("plan", ["plan.csv", "plan2.csv"])
def test_a_stray_quote_is_refused(plan):
    assert "quote that opens on line 3" in run(*case("stray-quote", plan=plan), status=2).stderr


def test_a_cable_in_the_adapters_other_port():
    folder = CASES / "cabling/other-adapter-port"
    text = run(
        "--load", folder / "now.topo", "--baseline", folder / "good.topo", "--check", status=None
    ).stdout
    assert "has moved from port 1 to port 2 of oss01 HCA-1" in text


def test_unplanned_cables_come_last(tmp_path):
    site = Site(tmp_path)
    site.net.host("stray1", site.net["leaf0"])
    site.net.unplug("leaf3", 8)
    assert [job.split()[0] for job in jobs(site.audit())] == ["connect", "remove"]


@pytest.fixture
def tree(tmp_path):
    net = nets.three_level(8, 3)
    plan = write(
        tmp_path / "plan",
        run("--load", write(tmp_path / "net", net.text()), "--export", "cabling").stdout,
    )
    return net, lambda: ["--load", write(tmp_path / "net", net.text()), "--check-cabling", plan]


def test_the_name_map_of_a_fabric_without_switch_names(tree, tmp_path):
    net, arguments = tree
    switches = {name: node for name, node in net.nodes.items() if node.kind == "S"}
    for node in switches.values():
        node.name = SWITCH
    net.swap("leaf002", 5, "leaf002", 6)
    assert jobs(report(*arguments(), status=1)) == ["swap leaf002:5 and leaf002:6"]
    names = run(*arguments(), "--export", "name-map").stdout
    assert set(names.splitlines()[1:]) == {
        f'{node.guid:#018x} "{name}"' for name, node in switches.items()
    }
    mapped = report(*arguments(), "--node-name-map", write(tmp_path / "names", names), status=1)
    assert rules(mapped) == ["cable-swapped"] and not mapped["check"]["remarks"]
    assert "needs --check-cabling" in run(*arguments()[:2], "--export", "name-map", status=2).stderr


@pytest.mark.parametrize("seed", range(60))
def test_other_names_on_a_perfect_fabric_give_no_job_at_a_correct_cable(tree, seed):
    (net, arguments), chance = tree, random.Random(seed)
    is_factory = seed % 2
    shares = {kind: chance.choice([0, 0.05, 0.5, 0.9, 1]) for kind in "SH"}
    for node in net.nodes.values():
        if chance.random() < shares[node.kind]:
            factory = SWITCH if node.kind == "S" else "MT4129 ConnectX7 Mellanox Technologies"
            node.name = factory if is_factory else "dc1-" + node.name
    result = report(*arguments(), status=None)
    if is_factory:
        assert not jobs(result) and set(rules(result)) <= {"cable-unverified"}
    else:
        assert len(jobs(result)) <= 4 and all(
            job.endswith("correct the name") for job in jobs(result)
        )
