"""Irregular fabrics, and seeded ones: sound ones raise nothing, and a pulled uplink is found."""

import itertools
import random

import pytest
import yaml
from harness import FIXTURES, findings, report, run, write
from testbed import nets

SHAPES = FIXTURES / "cases/shapes"


def check(path):
    return report("--load", path, "--check=topology")


@pytest.mark.parametrize(
    "name, tiers, pods, worst, expected",
    [
        ("admin-host-on-spine", 3, 3, 1.5, [("uplink-missing", "mid1a", 6)]),
        ("host-on-middle-tier", 3, 4, 1.25, []),
        ("daisy-chain", 2, 1, 8, [("uplink-bottleneck", "leaf5", None)]),
        ("two-pods-uplink-missing", 3, 2, 1.33, [("uplink-missing", "spine1", 5)]),
        ("slow-hosts-fewer-uplinks", 2, 1, 1, []),
        ("adapter-numbered-otherwise", 2, 1, 3, []),
    ],
)
def test_irregular_fabrics(name, tiers, pods, worst, expected):
    result = check(SHAPES / f"{name}.topo")
    shape = result["shape"]
    assert (shape["tiers"], shape["pods"], shape["worst_oversubscription"]) == (tiers, pods, worst)
    assert findings(result) == expected


def test_a_bottleneck_names_its_hosts():
    (finding,) = check(SHAPES / "daisy-chain.topo")["findings"]
    assert finding["hosts"] == [f"cn{n:03}" for n in range(17, 25)]


def random_tree(chance):
    """Returns the fabric, its numbers of tiers and pods, and the switches that have uplinks."""
    net, hosts = nets.Net(), itertools.count(1)
    pods = chance.choice([1, 1, 2, 3, 4])
    leaves, spines, fan, parallel = (
        chance.randint(*span) for span in ((4, 7), (2, 4), (2, 4), (1, 2))
    )
    per_leaf = chance.randint(6, 12)
    cores = [net.switch(f"core{n}", 36) for n in range(spines * fan if pods > 1 else 0)]
    upper, lower = list(cores), []
    for pod in range(pods):
        own = [net.switch(f"spine{pod}-{n}", 36) for n in range(spines)]
        for n, core in enumerate(cores):
            net.cable(own[n // fan], core)
        for n in range(leaves):
            leaf = net.switch(f"leaf{pod}-{n}", 36)
            for spine in own * parallel:
                net.cable(leaf, spine)
            for _ in range(per_leaf - chance.choice([0, 0, 0, 1, 2])):
                net.host(f"cn{next(hosts)}", leaf)
            lower.append(leaf)
        upper += own
        lower += own if cores else []
    for n, switch in enumerate(chance.sample(upper, chance.randint(0, 2))):
        net.host(f"ufm{n}", switch)
    return net, (3 if cores else 2, pods), lower


@pytest.mark.parametrize("seed", range(60))
def test_a_sound_tree_raises_nothing_and_a_pulled_uplink_is_found(tmp_path, seed):
    chance = random.Random(seed)
    net, size, lower = random_tree(chance)
    result = check(write(tmp_path / "net", net.text()))
    assert (result["shape"]["tiers"], result["shape"]["pods"]) == size and not result["findings"]
    switch = chance.choice(lower)
    above = "spine" if switch.name.startswith("leaf") else "core"
    port = chance.choice([n for n, far in switch.cables.items() if far[0].name.startswith(above)])
    net.unplug(switch.name, port)
    result = check(write(tmp_path / "net", net.text()))
    assert (result["shape"]["tiers"], result["shape"]["pods"]) == size
    assert findings(result) == [("uplink-missing", switch.name, port)]


def random_mesh(chance):
    """A mesh or a torus of up to three dimensions, or switches that are all cabled together."""
    net, hosts = nets.Net(), itertools.count(1)
    sides = [chance.randint(3, 5) for _ in range(chance.randint(1, 3))]
    kind = chance.choice(["mesh", "torus", "full"])
    places = list(itertools.product(*map(range, sides)))[: 12 if kind == "full" else None]
    switches = {place: net.switch("sw" + "-".join(map(str, place)), 36) for place in places}
    for switch in switches.values():
        for _ in range(chance.randint(2, 8)):
            net.host(f"cn{next(hosts)}", switch)
    for a, b in itertools.combinations(places, 2):
        steps = [
            min(abs(x - y), side - abs(x - y)) if kind == "torus" else abs(x - y)
            for x, y, side in zip(a, b, sides)
        ]
        if kind == "full" or sum(steps) == 1:
            net.cable(switches[a], switches[b])
    return net


@pytest.mark.parametrize("seed", range(60))
def test_a_mesh_raises_nothing(tmp_path, seed):
    assert check(write(tmp_path / "net", random_mesh(random.Random(seed)).text()))["findings"] == []


def test_a_stray_cable_from_a_leaf_moves_no_core(tmp_path):
    net = nets.three_level(8, 4)
    net.unplug("leaf001", 5)
    net.cable(net["leaf001"], net["core016"], a_port=5)
    result = check(write(tmp_path / "net", net.text()))
    assert result["shape"]["pods"] == 4 and findings(result) == [("uplink-missing", "leaf001", 5)]


def test_leaves_that_lack_one_spine_point_at_it(tmp_path):
    net = nets.two_level(12, 4, 4)
    for leaf in (2, 3, 5):
        net.unplug(f"leaf{leaf}", 6)
    net.unplug("leaf7", 8)
    rows = check(write(tmp_path / "net", net.text()))["findings"]
    causes = [row["message"].split(":")[0] for row in rows if row["caused_by"] is None]
    assert len(rows) == 4 and len(causes) == 2 and "spine2 lacks cables from 3 switches" in causes


def test_a_service_group_is_no_pod(tmp_path):
    net = nets.three_level(18, 3)
    spine, leaf = net.switch("mspine"), net.switch("mleaf")
    net.cable(spine, leaf)
    net.cable(spine, net["core001"])
    net.host("ufm1", leaf)
    path = write(tmp_path / "net", net.text())
    assert check(path)["shape"]["pods"] == 3
    assert "Service: " in run("--load", path, "--export", "html").stdout


def slurm_tree(path):
    (topology,) = yaml.safe_load(run("--load", path, "--export", "slurm-yaml").stdout)
    assert list(topology) == ["topology", "cluster_default", "tree"]
    entries = topology["tree"]["switches"]
    lines = [
        f"SwitchName={each['switch']} "
        + (f"Nodes={each['nodes']}" if "nodes" in each else f"Switches={each['children']}")
        for each in entries
    ]
    assert lines == run("--load", path, "--export", "slurm").stdout.splitlines()[1:]
    return {each["switch"]: each.get("nodes") or each["children"] for each in entries}


def test_slurm_gets_one_tree():
    assert slurm_tree(SHAPES / "admin-host-on-spine.topo")["top1"] == "mid1a,mid2a,mid3a"
    assert slurm_tree(SHAPES / "daisy-chain.topo")["leaf1"] == "leaf5,leaf1-hosts"


def test_slurm_gets_short_names(tmp_path):
    net = nets.two_level(2, 1, 2)
    net["cn001"].name = "cn001.cluster.example HCA-1"
    net["spine1"].name = "s" * 62
    net.host("ufm1", net["spine1"])
    tree = slurm_tree(write(tmp_path / "net", net.text()))
    assert tree["leaf1"] == "cn[001-002]" and len(tree) == 4 and max(map(len, tree)) <= 64


@pytest.mark.parametrize("form", ["slurm", "slurm-yaml"])
def test_slurm_gets_no_tree_that_it_cannot_use(tmp_path, form):
    nameless = nets.two_level().text().replace("HCA-1", "Mellanox Technologies")
    for text, cause in (nets.ring().text(), "not connected"), (nameless, "no hosts"):
        result = run("--load", write(tmp_path / "net", text), "--export", form, status=1)
        assert cause in result.stderr and not result.stdout
