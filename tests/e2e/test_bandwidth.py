"""--bandwidth against a plain walk and ibdmsh, and --impact against really unlinking."""

import csv
import itertools
import random
import statistics

import pytest
from harness import FIXTURES, SNAPSHOT, need, report, run, write
from testbed import flows, nets


def random_net(dice):
    """Leaves with uneven hosts and uplinks, some slow cables, and sometimes a switch in a chain."""
    net = nets.Net()
    spines = [net.switch(f"spine{n}", 24) for n in range(dice.randint(1, 3))]
    leaves = [net.switch(f"leaf{n}") for n in range(dice.randint(2, 4))]
    for leaf in leaves:
        for spine in [spines[0], *dice.choices(spines, k=dice.randint(0, 3))]:
            net.cable(leaf, spine, dice.choice(["4xHDR", "4xHDR", "4xEDR"]))
    for spine in spines:
        net.cable(leaves[0], spine)
    if dice.random() < 0.4:
        leaves.append(net.switch("chained"))
        net.cable(leaves[-1], leaves[1])
    for number in range(1, dice.randint(7, 12)):
        net.host(f"cn{number:03}", dice.choice(leaves), dice.choice(["4xHDR"] * 5 + ["4xEDR"]))
    return net


def pairings(hosts):
    """Every way to pair them off, as flows. Of an odd number, one is left out."""
    if len(hosts) < 2:
        yield []
        return
    first, *others = hosts
    if len(hosts) % 2:
        yield from pairings(others)
    for partner in others:
        for rest in pairings([host for host in others if host is not partner]):
            yield [(first, partner), (partner, first), *rest]


def rows(result):
    return {row["pattern"]: row for row in result["bandwidth"]}


@pytest.mark.parametrize("seed", range(10))
def test_every_pattern_agrees_with_a_walk_of_each_flow(simulate, seed):
    dice = random.Random(seed)
    net = random_net(dice)
    live = simulate(net)
    live.configure()
    hosts = [node for name, node in net.nodes.items() if name.startswith("cn")]
    job = sorted(dice.sample(hosts, min(len(hosts), 5 + seed % 4)), key=lambda node: node.name)
    listed = live.report("--list", "routes,lids")
    owners = {row["lid"]: int(row["guid"], 16) for row in listed["lids"]}
    exits = {(int(row["guid"], 16), owners[row["lid"]]): row["port"] for row in listed["routes"]}
    found = rows(live.report("--bandwidth", "--match", ",".join(n.name.split()[0] for n in job)))
    for key, walk in (
        ("gbps", lambda a, b: flows.by_tables(a, b, exits)),
        ("adaptive_gbps", flows.adaptively),
    ):
        paths = {pair: walk(*pair) for pair in itertools.permutations(job, 2)}
        ring = flows.flow_rates(paths[pair] for pair in zip(job, job[1:] + job[:1]))
        assert found["ring"][key] == pytest.approx(min(ring))
        assert found["alltoall"][key] == pytest.approx(
            min(flows.flow_rates(paths.values())) * (len(job) - 1)
        )
        rates = [flows.flow_rates(paths[pair] for pair in both_ways) for both_ways in pairings(job)]
        exact = statistics.mean(map(statistics.mean, rates))
        assert found["bisection"][key] == pytest.approx(exact, rel=0.01)


def test_eight_hosts_get_29_35ths(simulate):
    live = simulate(nets.two_level(4, 2, 2))
    live.configure("-R", "ftree")
    found = rows(live.report("--bandwidth"))
    assert found["bisection"]["share"] == pytest.approx(29 / 35, rel=0.01)
    assert found["bisection"]["adaptive_gbps"] == pytest.approx(200) == found["ring"]["gbps"]
    assert "This is a model" in live.fabscan("--bandwidth").stdout


def test_the_busiest_link_has_ibdmsh_s_count_of_flows(simulate):
    need("ibdmsh")
    net = nets.two_level(4, 3, 6)
    net.unplug("leaf2", 7)
    live = simulate(net)
    dumps = live.configure("-D", "0x43").directory
    lids = [lid for name, lid in live.lids().items() if name.startswith("cn")]
    counts = flows.ibdmsh_counts(flows.run_ibdmsh(flows.ibdmsh_script(dumps, lids), live.directory))
    found = rows(live.report("--bandwidth"))["alltoall"]
    assert found["flows"] == max(counts.values()) > 23
    assert found["gbps"] == pytest.approx(200 * 23 / found["flows"])
    assert "leaf2" in (found["name"], found["peer_name"])


def test_rails_are_separate_and_a_dump_has_only_the_adaptive_figure(tmp_path):
    net = nets.rail_cluster(spines=1)
    found = rows(report("--load", write(tmp_path / "net", net.text()), "--bandwidth"))
    assert found["alltoall"]["gbps"] is None and found["alltoall"]["share"] == pytest.approx(1)
    assert found["bisection"]["share"] < 0.5
    net.set_link_rate("leaf2", 3, "1xHDR")
    found = rows(report("--load", write(tmp_path / "net", net.text()), "--bandwidth"))["ring"]
    assert found["share"] == 0.25 and {found["name"], found["peer_name"]} == {
        "leaf2",
        "gpu003 mlx5_2",
    }
    assert "no host fits" in run("--load", SNAPSHOT, "--bandwidth", "--match", "x", status=2).stderr


def test_flows_without_a_route_get_nothing(demo):
    demo.command("Unlink {leaf2}[13]")
    assert rows(demo.report("--bandwidth", status=1))["alltoall"]["gbps"] == 0


@pytest.mark.parametrize("seed", range(8))
def test_the_impact_is_what_unlinking_does(simulate, seed):
    dice = random.Random(seed)
    net = random_net(dice)
    hosts = {name for name in net.nodes if name.startswith("cn")}
    live = simulate(net)
    live.configure()
    switch = dice.choice([name for name in net.nodes if name not in hosts])
    port = dice.choice(sorted(net[switch].cables))
    what, command = [(switch, ""), (f"{switch}:{port}", f"[{port}]")][seed % 2]
    impact = live.report("--impact", what, status=None)["impact"]
    live.fabscan("--impact", what, status=int(bool(impact["hosts_cut_off"])))
    remaining = hosts - set(impact["hosts_cut_off"])
    live.command(f"Unlink {{{switch}}}{command}")
    if remaining:
        live.host = live.ids[min(remaining)]
        after = live.report("--list", "nodes", "--check=routes", status=None)
        assert {row["name"].split()[0] for row in after["nodes"]} & hosts == remaining
        assert after["route_stats"]["host_pairs_cut"] == impact["host_pairs_cut"]


def test_the_impact_as_csv_has_all_that_json_has(tmp_path):
    def row_of(*arguments):
        (row,) = csv.DictReader(run(*arguments, "--format", "csv").stdout.splitlines())
        return row

    spine = ["--load", SNAPSHOT, "--impact", "spine1"]
    row, impact = row_of(*spine), report(*spine)["impact"]
    assert list(row)[:4] == ["hosts_cut_off", "hosts_degraded", "sms_lost", "host_pairs_cut"]
    assert set(impact) <= set(row)
    assert row["hosts_slowed"] and int(row["cables"]) == impact["cables"]
    assert (row["sms_lost"], row["sms_lost_count"]) == ("", "0")
    assert run(*spine, "--format", "hostlist").stdout == ""
    row = row_of("--load", write(tmp_path / "net", nets.rail_cluster().text()), "--impact", "leaf1")
    assert (row["sms_lost"], row["sms_lost_count"]) == ("", "")


def test_the_impact_on_rails_sms_and_bandwidth(simulate, tmp_path):
    rails = ["--load", write(tmp_path / "net", nets.rail_cluster().text())]
    impact = report(*rails, "--impact", "leaf1")["impact"]
    assert (
        len(impact["hosts_degraded"]) == 6
        and impact["sms_lost"] is impact["host_pairs_cut"] is None
    )
    assert (
        run(*rails, "--impact", "gpu[002-003]", "--format", "hostlist", status=1).stdout
        == "gpu[002-003]\n"
    )
    live = simulate((FIXTURES / "demo.net").read_text())
    live.start_master(live.ids["mgmt1"])
    assert "No SM is left" in live.fabscan("--impact", "mgmt1", status=1).stdout
    live.start_standby(live.ids["mgmt2"])
    assert "means a failover" in live.fabscan("--impact", "leaf4", status=1).stdout
    impact = live.report("--impact", "spine1", "--impact", "spine2:1")["impact"]
    assert impact["sms_lost"] == [] and len(impact["hosts_slowed"]) == 31
    assert impact["alltoall_gbps_after"] < impact["alltoall_gbps_before"]
    assert "has no link" in live.fabscan("--impact", "leaf1:12", status=2).stderr
