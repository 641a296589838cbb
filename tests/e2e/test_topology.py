"""--check=topology, and the shape in --summary."""

import itertools

import pytest
from harness import report, rules, run, write
from testbed import nets


@pytest.fixture
def check(tmp_path):
    return lambda net: report("--load", write(tmp_path / "net", net.text()), "--check=topology")


def messages(result):
    return [row["message"] for row in result["findings"]]


def with_hosts(count, pairs):
    net = nets.Net()
    switches = [net.switch(f"sw{n}", 24) for n in range(count)]
    for n, switch in enumerate(switches):
        for slot in range(1 + n % 3):
            net.host(f"cn{n}-{slot}", switch)
    for a, b in pairs:
        net.cable(switches[a], switches[b])
    return net


def torus():
    return with_hosts(
        16, [(n, far) for n in range(16) for far in (n // 4 * 4 + (n + 1) % 4, (n + 4) % 16)]
    )


def dragonfly():
    local = [pair for pair in itertools.combinations(range(16), 2) if pair[0] // 4 == pair[1] // 4]
    return with_hosts(
        16, local + [(a * 4 + b, b * 4 + a) for a, b in itertools.combinations(range(4), 2)]
    )


@pytest.mark.parametrize(
    "net, shape",
    [
        (nets.two_level(), ("fat-tree", 2, 1, 1, 2)),
        (nets.three_level(8, 3), ("fat-tree", 3, 3, 1, 1)),
        (nets.rail_cluster(), ("fat-tree", 2, 1, 4, 3)),
        (nets.ring(), ("other", None, None, 1, None)),
        (torus(), ("other", None, None, 1, None)),
        (dragonfly(), ("other", None, None, 1, None)),
    ],
)
def test_a_sound_fabric_has_its_shape_and_no_finding(check, net, shape):
    result = check(net)
    assert tuple(result["shape"].values())[:5] == shape and result["findings"] == []


def test_each_break_of_the_pattern(check):
    net = nets.rail_cluster(hosts=8)
    net.unplug("leaf1", 10)
    net.swap("leaf0", 3, "leaf2", 3)
    net.unplug("leaf3", 5)
    net.cable(net["leaf0"], net["leaf2"])
    net.cable(net["spine1"], net["spine1"])
    assert messages(check(net)) == [
        "leaf1 has 1 of the 2 uplinks that 3 switches like it have; missing: port 10 to spine2:2",
        "leaf0:11 to leaf2:11 joins two leaf switches",
        "spine1:5 is cabled to its own port 6",
        "gpu003 mlx5_0 is on leaf2:3, where 7 hosts have their mlx5_2; it belongs on leaf0",
        "gpu003 mlx5_2 is on leaf0:3, where 7 hosts have their mlx5_0; it belongs on leaf2",
        "gpu005 has 3 of the 4 adapter ports that 7 hosts like it have; "
        "missing: mlx5_3 (leaf3:5 is down)",
    ]


def test_names(check):
    net = nets.two_level()
    net["cn002"].name = "cn001 HCA-1"
    net["cn003"].name = net["cn004"].name = "MT4123 ConnectX6 Mellanox Technologies"
    assert rules(check(net)) == ["name-default", "name-default", "name-duplicate"]


def test_what_real_fabrics_have_on_purpose_raises_nothing(check):
    net = nets.rail_cluster(hosts=12, spines=4)
    for rail in range(4):
        net.unplug(f"leaf{rail}", 12)  # a host that is off
        for host in (9, 10, 11):
            net[f"gpu{host:03}/{rail}"].name = f"gpu{host:03} mlx5_{(3 - rail) * 2}"
    net["gpu001/2"].name = "MT4123 ConnectX6 Mellanox Technologies"
    net.host("mgmt1", net["spine1"])
    net.host("login1", net["leaf2"])
    storage = net.switch("storage1", net["leaf0"].port_count)
    net.host("oss1", storage)
    net.cable(storage, net["spine2"])
    assert rules(check(net)) == ["name-default"]


def test_a_leaf_without_hosts_stays_a_leaf(check):
    net = nets.three_level(8, 3)
    for port in range(1, 5):
        net.unplug("leaf002", port)
    net.unplug("leaf002", 6)
    assert [text.split(";")[0] for text in messages(check(net))] == [
        "leaf002 has 3 of the 4 uplinks that 3 switches like it have"
    ]


def test_a_pod_without_hosts_is_no_fourth_tier(check):
    net = nets.three_level(8, 4)
    for leaf, port in itertools.product(range(1, 5), range(1, 5)):
        net.unplug(f"leaf{leaf:03}", port)
    result = check(net)
    assert (
        tuple(result["shape"].values())[:5] == ("fat-tree", 3, 4, 1, 1) and messages(result) == []
    )


def test_uplinks_swapped_between_pods(check):
    net = nets.three_level(8, 4)
    net.swap("leaf001", 5, "leaf005", 5)
    assert [text.split("; ")[1] for text in messages(check(net))] == [
        "missing: port 5 to spine001 (it leads to spine005)",
        "missing: port 5 to spine005 (it leads to spine001)",
    ]


def test_many_hosts_that_lack_one_adapter(check):
    net = nets.rail_cluster(hosts=12)
    for port in range(1, 6):
        net.unplug("leaf2", port)
    assert rules(check(net)) == ["host-adapter-missing"] * 5


def test_a_dead_leaf_of_one_rail_is_one_finding(check):
    net = nets.Net()
    spine = net.switch("spine1")
    for unit, rail in itertools.product(range(2), range(4)):
        if (unit, rail) == (1, 2):
            continue
        leaf = net.switch(f"leaf{unit}-{rail}")
        for host in range(unit * 6, unit * 6 + 6):
            adapter = net.add("H", f"{host}/{rail}", 1)
            adapter.name = f"gpu{host:03} mlx5_{rail}"
            net.cable(leaf, adapter)
        net.cable(leaf, spine)
    assert messages(check(net)) == [
        "6 hosts on leaf1-0, such as gpu006, lack the mlx5_2 that 6 hosts like them have; "
        "their leaf for it may be dead"
    ]


def test_an_uplink_that_could_not_be_read_is_not_missing(simulate):
    live = simulate(nets.three_level(4, 3), "cn00001")
    live.command("Error {spine003} 100")
    assert live.report("--check=topology", status=3)["findings"] == []


def test_a_bare_check_only_mentions_the_warnings(tmp_path):
    net = nets.two_level()
    net.unplug("leaf2", 5)
    text = run(
        "--load",
        write(tmp_path / "net", net.text()),
        "--check",
        "--strict",
        "--ignore",
        "lid-unassigned",
    ).stdout
    assert "1 topology warning: --check=topology" in text and "uplink-missing" not in text
