"""--check --baseline: what the fabric has lost, by cause."""

import itertools
import re

import pytest

from harness import SNAPSHOT, findings, report, rules, run, write
from testbed import nets

NO_SM = ["--ignore", "sm-no-master"]


@pytest.fixture
def tree(simulate):
    """Each leaf has four hosts on ports 1 to 4, and spine1 and spine2 on 5 and 6."""
    live = simulate(nets.two_level())
    live.configure()
    live.fabscan("--save", "good.fab")
    return live


def check(live, *arguments, status=1):
    return live.report("--check", "--baseline", "good.fab", *NO_SM, *arguments, status=status)


def messages(result):
    return [row["message"] for row in result["findings"]]


def compare(tmp_path, before, after, *arguments, status=None):
    old, new = write(tmp_path / "old", before.text()), write(tmp_path / "new", after.text())
    return report("--load", new, "--check=topology", "--baseline", old, *arguments, status=status)


def test_a_dead_spine_and_a_dead_leaf_after_the_sm_has_rerouted(tree):
    assert messages(check(tree, status=0)) == []
    tree.command("Unlink {spine2}", "Unlink {leaf3}")
    tree.configure()
    assert "Without --baseline OLD, missing" in tree.fabscan("--check", *NO_SM).stdout
    result = check(tree, "--check=all")
    assert messages(result) == [
        "leaf3 is gone, with cn[009-012]",
        "spine2 is gone, with 4 cables",
    ]
    assert findings(result) == [
        ("switch-missing", "leaf3", None),
        ("switch-missing", "spine2", None),
    ]
    assert result["findings"][1]["guid"] == "0x" + tree.ids["spine2"][2:]
    metrics = tree.fabscan("--export", "prometheus", "--baseline", "good.fab").stdout
    assert 'fabscan_findings{rule="switch-missing",severity="error"} 2' in metrics


def test_black_holes_are_counted_under_their_cause_unless_it_is_waived(tree):
    tree.command("Unlink {spine2}")
    cut = tree.report("--check=routes", status=1)
    (finding,) = check(tree, "--no-counters")["findings"]
    assert finding["rule"] == "switch-missing" and finding["follow"] == len(cut["findings"]) == 4
    assert finding["host_pairs"] == cut["route_stats"]["host_pairs_cut"] > 0
    waived = check(tree, "--no-counters", "--ignore", "switch-missing:spine2")
    assert rules(waived) == ["route-black-hole"] * 4 and len(waived["waived"]) == 2


def test_a_hung_switch_is_one_finding_and_nothing_behind_it_is_missing(tree):
    tree.command("Error {leaf3} 100")
    result = check(tree)
    assert messages(result) == [
        "leaf3 does not answer, though 2 of its links are up; "
        "cn[009-012] behind it could not be read"
    ]
    assert findings(result) == [("node-unresponsive", "leaf3", None)] and not result["complete"]
    text = tree.fabscan("--check=links", "--baseline", "good.fab", "--save", "x.fab", status=1)
    assert (text.stdout + text.stderr).count("answer") == 1


def test_a_dead_leaf_is_not_taken_to_be_behind_a_hung_spine(simulate):
    live = simulate(nets.two_level(spines=3))
    live.configure()
    live.fabscan("--save", "good.fab")
    live.command("Error {spine1} 100", "Unlink {leaf4}")
    result = live.report("--check=links", "--baseline", "good.fab", status=1)
    assert findings(result) == [
        ("node-unresponsive", "spine1", None),
        ("switch-missing", "leaf4", None),
    ]


def test_a_host_is_a_warning_a_cable_an_error_and_renumbering_nothing(tree):
    tree.configure("-r", "-l", "1")
    assert messages(check(tree, status=0)) == []
    tree.command("Unlink {leaf2}[3]")
    tree.configure()
    assert messages(check(tree, status=0)) == ["cn007 HCA-1 is gone from leaf2:3"]
    assert messages(check(tree, "--strict", "--ignore", "host-missing:cn007", status=0)) == []
    tree.command("Unlink {leaf2}[6]")
    tree.configure()
    assert findings(check(tree))[1] == ("link-missing", "spine2", 2)


def test_counters_are_judged_by_their_growth(tree):
    errors = "PerformanceSet {{leaf{}}}[2] PortCounters.SymbolErrorCounter={}".format
    tree.command(errors(1, 500), errors(2, 500), errors(3, 500))
    tree.fabscan("--save", "good.fab")
    tree.command(errors(1, 505), errors(2, 600), errors(3, 40), errors(4, 50000))
    assert [text.split(": ")[1] for text in messages(check(tree, status=0))] == [
        f"SymbolErrorCounter +{count} since the baseline" for count in ("50,000", "100", "40")
    ]
    changes = tree.report("--diff", "good.fab", "--where", "kind=errors-grew", status=1)["changes"]
    assert [row["detail"].split("Counter ")[1] for row in changes] == [
        "+5",
        "+100",
        "+40 since it was cleared",
        "+50000",
    ]
    assert tree.report("--check=counters", "--sample", "0.05")["findings"] == []


def test_replacements_are_recognised(tmp_path):
    before, after = nets.two_level(), nets.two_level()
    for name in ("leaf2", "cn005", "cn001", "spine1"):
        after[name].guid += 0x100000
    after["cn001"].name = "MT4123 ConnectX6 Mellanox Technologies"
    after["spine1"].name = "Quantum Mellanox Technologies"
    after["cn009"].guid, after["cn009"].name = 0x999000, "login1 HCA-1"
    result = compare(tmp_path, before, after, "--ignore", "name-default", status=0)
    assert rules(result) == ["host-missing", "node-new"] + ["node-replaced"] * 4


def test_moved_and_slowed_cables(tmp_path):
    before, after = nets.two_level(), nets.two_level()
    after.swap("leaf1", 5, "leaf1", 6)
    after.plug("leaf4", 8, after.unplug("leaf2", 1))
    after.set_link_rate("leaf3", 5, "1xHDR")
    after.set_link_rate("leaf3", 6, "4xNDR")
    assert messages(compare(tmp_path, before, after, status=1)) == [
        "spine1:3 to leaf3:5 runs at 1xHDR, and ran at 4xHDR",
        "cn005 HCA-1 has moved from leaf2:1 to leaf4:8",
        "leaf1:5 and leaf1:6 are swapped: they now lead to spine2:1 and spine1:1",
        "the cable from spine1:1 has moved from leaf1:5 to leaf1:6",
    ]


def test_a_host_with_several_adapters_is_one_finding(tmp_path):
    before, after = nets.rail_cluster(), nets.rail_cluster()
    for rail in range(4):
        after.unplug(f"leaf{rail}", 2)
    after.unplug("leaf3", 5)
    assert messages(compare(tmp_path, before, after, status=0)) == [
        "gpu002 is gone, with all 4 adapters; the first was on leaf0:2",
        "gpu005 mlx5_3 is gone from leaf3:5",
    ]


def test_a_cut_file_proves_no_loss_and_makes_no_baseline(tmp_path):
    text = nets.two_level().text()
    whole, cut = write(tmp_path / "whole", text), write(tmp_path / "cut", text[: len(text) // 3])
    for source, baseline in ((cut, whole), (whole, cut)):
        assert (
            report("--load", source, "--check=topology", "--baseline", baseline, status=3)[
                "findings"
            ]
            == []
        )


@pytest.mark.parametrize("command", [["ibnetdiscover"], ["ibnetdiscover", "-p"], ["iblinkinfo"]])
def test_no_cut_of_a_dump_shows_a_loss(simulate, command):
    live = simulate(two_ported())
    live.configure()
    live.fabscan("--save", "good.fab")
    lines, good = live.tool(*command).splitlines(True), live.directory / "good.fab"
    statuses = set()
    for count in range(1, len(lines)):
        cut = write(live.directory / "cut", "".join(lines[:count]))
        result = run("--load", cut, "--check=lids", "--baseline", good, "--diff", good, status=None)
        assert not re.search("is gone|is down|replaced", result.stdout), (count, result.stdout)
        statuses.add(result.returncode)
    assert 3 in statuses and 1 not in statuses


def two_ported():
    net = nets.two_level(3, 2, 2)
    storage = net.add("H", "oss1 HCA-1", 2)
    for leaf in ("leaf1", "leaf2"):
        net[leaf].port_count += 1
        net.cable(net[leaf], storage)
    return net


@pytest.mark.parametrize("command", ["ibnetdiscover", "iblinkinfo"])
def test_one_port_of_an_adapter_is_a_cable_in_any_baseline(simulate, command):
    net = two_ported()
    live = simulate(net)
    live.configure()
    write(live.directory / "old", live.tool(command))
    live.command("Unlink {leaf2}[%d]" % net["oss1"].cables[2][1])
    result = live.report("--check=links", "--baseline", "old", status=1)
    assert rules(result) == ["link-missing"]


def test_an_unknown_rate_is_not_taken_as_kept(tmp_path):
    result = compare(tmp_path, nets.two_level(rate="4x???"), nets.two_level(rate="4xSDR"), status=3)
    assert "whether 24 links slowed" in result["check"]["undecided"][0]


def unplug_all(net, *names):
    for name in names:
        for port in list(net[name].cables):
            net.unplug(name, port)
        del net.nodes[name]
    return net


def with_directors():
    """Two boxes of two modules of two chips, each chip with a cable to each leaf."""
    net = nets.Net()
    leaves = [net.switch(f"leaf{n}", 24) for n in (1, 2)]
    for leaf in leaves:
        net.host(f"cn-{leaf.name}", leaf)
    for box, module, chip in itertools.product("ab", (1, 2), (1, 2)):
        switch = net.switch(f"MF0;{box}:MCS8500/L0{module}/U{chip}")
        for leaf in leaves:
            net.cable(leaf, switch)
    return net


@pytest.mark.parametrize(
    "prefix, expected",
    [
        ("MF0;a:", "a (4 chips) is gone, with 8 cables"),
        ("MF0;a:MCS8500/L02", "a/L02 (2 chips) is gone, with 4 cables"),
        ("MF0;a:MCS8500/L02/U1", "a/L02/U1 is gone, with 2 cables"),
    ],
)
def test_a_director_or_its_module_is_one_finding(tmp_path, prefix, expected):
    after = with_directors()
    unplug_all(after, *[name for name in after.nodes if name.startswith(prefix)])
    assert messages(compare(tmp_path, with_directors(), after, status=1)) == [expected]


def test_a_pod_that_is_cut_off_is_behind_all_its_spines(tmp_path):
    after = nets.three_level(4, 3)
    hosts = [f"cn{n:05}" for n in range(5, 9)]
    unplug_all(after, "spine003", "spine004", "leaf003", "leaf004", *hosts)
    assert messages(compare(tmp_path, nets.three_level(4, 3), after, status=1)) == [
        "spine003 is gone; behind it and 1 other lost switch, "
        "2 switches and cn[00005-00008] are unreachable",
        "spine004 is gone, with 4 cables",
    ]


def test_what_cannot_be_a_baseline(tmp_path):
    other = nets.ring()
    for node in other.nodes.values():
        node.guid, node.name = node.guid + 0x100000, "x" + node.name
    result = report(
        "--load",
        SNAPSHOT,
        "--check=links",
        "--baseline",
        write(tmp_path / "ring", other.text()),
        status=3,
    )
    assert "no node in common" in result["check"]["undecided"][0]
    tables = write(tmp_path / "lfts", run("--load", SNAPSHOT, "--export", "lfts").stdout)
    assert (
        "holds no topology"
        in run("--load", SNAPSHOT, "--check", "--baseline", tables, status=2).stderr
    )
    assert (
        "needs --check"
        in run("--load", SNAPSHOT, "--summary", "--baseline", SNAPSHOT, status=2).stderr
    )
