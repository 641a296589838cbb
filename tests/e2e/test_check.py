"""Each fault that ibsim can be given, found at the right place with the right exit status."""

import re
import signal
import subprocess
import sys

import pytest
from harness import findings, need, report, rules, run, write
from testbed import nets, references
from testbed.simulator import tool


@pytest.fixture
def tree(simulate):
    live = simulate(nets.two_level())
    live.configure()
    return live


def with_two_sms(live, *arguments):
    first, *_, last = (
        node for name, node in live.ids.items() if name.startswith("cn") and node != live.host
    )
    return live.start_master(first, *arguments), live.start_standby(last, *arguments)


@pytest.mark.parametrize(
    "shape", [nets.two_level(6, 3, 6), nets.three_level(6, 4)], ids=["two levels", "three levels"]
)
@pytest.mark.parametrize("engine", ["minhop", "ftree", "updn"])
def test_a_healthy_fat_tree_is_healthy(simulate, tmp_path, shape, engine):
    live = simulate(shape, next(name for name in shape.nodes if name.startswith("cn")))
    top = "core" if "core001" in shape.nodes else "spine"
    roots = write(
        tmp_path / "roots",
        "".join(f"{node.guid:#x}\n" for name, node in shape.nodes.items() if name.startswith(top)),
    )
    master, _ = with_two_sms(live, "-R", engine, "-a", str(roots))
    assert f"{engine} tables configured" in master.log()
    result = live.report("--check", "--list", "sms", *["--strict"] * (engine == "minhop"))
    assert result["complete"] and result["route_stats"]["host_pairs_cut"] == 0
    assert (result["route_stats"]["switch_gaps"] > 0) == (engine != "minhop")
    assert [(row["state"], row["priority"]) for row in result["sms"]] == [
        ("master", 15),
        ("standby", 10),
    ]


def test_a_host_on_a_spine_is_no_error_under_updn(simulate, tmp_path):
    net = nets.two_level()
    net.host("mgmt", net["spine1"])
    live = simulate(net)
    roots = write(tmp_path / "roots", f"{net['spine1'].guid:#x}\n{net['spine2'].guid:#x}\n")
    live.configure("-R", "updn", "-a", str(roots))
    assert live.report("--check=routes")["route_stats"]["switch_gaps"] > 0


def test_a_slow_link(simulate):
    net = nets.two_level()
    net.set_rate("leaf2", 5, "1xEDR")
    net.set_rate("cn003", 1, "4xDDR")
    live = simulate(net)
    live.configure()
    assert findings(live.report("--check=links")) == [
        ("link-slower-than-peers", "leaf1", 3),
        ("link-slower-than-peers", "spine1", 2),
    ]
    live.fabscan("--check=links", "--strict", status=1)
    live.fabscan("--check=links", "--strict", "--ignore", "link-slower-than-peers:cn003,leaf2")


def test_a_cable_that_no_sm_has_activated(tree):
    tree.command("Unlink {leaf2}[3]", "ReLink {leaf2}[3]")
    assert findings(tree.report("--check=links", status=1)) == [("link-inactive", "leaf2", 3)]


def test_a_pulled_cable_is_one_finding_for_each_end(tree):
    tree.command("Unlink {leaf2}[5]")
    result = tree.report("--check=routes", status=1)
    assert findings(result) == [("route-black-hole", "leaf2", 5), ("route-black-hole", "spine1", 2)]
    assert [row["host_pairs"] for row in result["findings"]] == [24, 24]
    assert (
        "is down and" in result["findings"][0]["message"]
        and "no SM has looked" in result["findings"][0]["message"]
    )
    tree.configure()
    tree.fabscan("--check=routes,links")


def test_a_silent_host(tree):
    tree.command("Error {cn006}[1] 100")
    assert findings(tree.report("--check=links", status=1)) == [("node-unresponsive", "leaf2", 2)]
    for area in ("lids", "routes", "counters"):
        assert tree.report(f"--check={area}", status=3)["findings"] == []


@pytest.mark.parametrize(
    "a, b, places",
    [("cn002", "cn009", ["leaf1:2", "leaf3:1"]), ("leaf2", "leaf3", ["spine1:2", "spine1:3"])],
)
def test_a_duplicate_guid(tree, a, b, places):
    guid = int(tree.ids[a][2:], 16)
    tree.command(
        f"Guid {{{b}}} {guid:#x}", f"Guid {{{b}}}[{int(a[0] == 'c')}] {guid + (a[0] == 'c'):#x}"
    )
    result = tree.report("--check=links", "--summary", status=1)
    (finding,) = result["findings"]
    assert finding["rule"] == "guid-duplicate" and all(
        place in finding["message"] for place in places
    )
    assert (
        result["summary"]["switches"],
        result["summary"]["cas"],
        result["summary"]["links"],
    ) == (6, 16, 24)


def test_a_duplicate_lid_also_keeps_its_counters_unknown(tree):
    tree.command(f"Baselid {{cn009}}[1] {tree.lids()['cn002']}")
    assert rules(tree.report("--check=lids", status=1)) == ["lid-duplicate"]
    assert {row["name"] for row in tree.report("--check=counters", status=3)["unread"]} == {
        "cn002 HCA-1",
        "cn009 HCA-1",
    }


def test_subnet_managers(simulate):
    live = simulate(nets.two_level())
    master = live.start_master(live.ids["cn002"])
    assert findings(live.report("--check=sm")) == [("sm-no-standby", "cn002 HCA-1", 1)]
    standby = live.start_standby(live.ids["cn016"])
    assert "cn016 HCA-1" in live.fabscan("--check=sm", "--strict", "--verbose").stdout
    standby.process.send_signal(signal.SIGSTOP)
    assert findings(live.report("--check=sm", "-t", "50", status=3)) == [
        ("sm-unresponsive", "cn016 HCA-1", 1)
    ]
    master.kill()
    result = live.report("--check=sm", "-t", "50", status=1)
    assert (
        rules(result) == ["sm-no-master", "sm-unresponsive"]
        and "cn002" in result["findings"][0]["message"]
    )


def test_two_masters_and_stale_sm_lids(simulate):
    live = simulate(nets.two_level(2, 1, 2))
    live.command("Unlink {leaf2}[3]")
    quiet = "sweep_interval 0\nsweep_on_trap FALSE\n"
    managers = [
        live.start_sm(
            live.ids[host],
            config=quiet,
            guid2lid=nets.guid2lid_text({int(live.ids[host][2:], 16) + 1: lid}),
        )
        for host, lid in (("cn002", 50), ("cn004", 60))
    ]
    for manager in managers:
        manager.wait_for_log("SUBNET UP")
    live.command("ReLink {leaf2}[3]")
    assert rules(live.report("--check=sm", status=1)) == ["sm-multiple-masters"]
    managers[1].kill()
    (stale,) = [
        row for row in live.report("--check=sm", status=1)["findings"] if row["severity"] == "error"
    ]
    assert (
        stale["rule"] == "sm-stale-lid"
        and "2 other ports use LID 0x003C (cn004 HCA-1)" in stale["message"]
    )


def ibdmchk(live, manager):
    need("ibdmchk")
    files = [
        f"{manager.directory}/{name}"
        for name in ("opensm-subnet.lst", "opensm.fdbs", "opensm.mcfdbs")
    ]
    command = ["stdbuf", "-oL", tool("ibdmchk"), "-s", files[0], "-f", files[1], "-m", files[2]]
    return references.ibdmchk_verdict(
        subprocess.run(command, capture_output=True, text=True, cwd=live.directory).stdout
    )


def verdict(live):
    result = live.report("--check=routes", status=None)
    return result["route_stats"]["host_pairs_cut"] == 0, "route-credit-loop" in rules(result)


@pytest.mark.parametrize(
    "edits, finding, pairs, outcome",
    [
        (
            {("leaf1", "cn009"): None},
            ("route-black-hole", "leaf1", None),
            4,
            "dies at leaf1, which has no route",
        ),
        (
            {("leaf1", "cn009"): 9},
            ("route-black-hole", "leaf1", 9),
            4,
            "dies at leaf1:9, which is down",
        ),
        (
            {("leaf3", "cn009"): 2},
            ("route-misdelivered", "leaf3", 2),
            15,
            "is misdelivered to cn010",
        ),
        (
            {
                ("leaf1", "cn009"): 5,
                ("spine1", "cn009"): 1,
                ("leaf2", "cn009"): 6,
                ("leaf4", "cn009"): 6,
            },
            ("route-loop", "spine1", 1),
            4,
            "loops",
        ),
    ],
    ids=["no entry", "dead port", "misdelivery", "loop"],
)
def test_damaged_tables(tree, edits, finding, pairs, outcome):
    manager = tree.edit_routes(edits)
    result = tree.report("--check=routes", "--trace", "cn001", "--to", "cn009", status=1)
    assert findings(result) == [finding] and result["findings"][0]["host_pairs"] == pairs
    trace = result["trace"]
    assert trace["arrives"] is False and trace["arrives_back"] and outcome in trace["outcome"]
    tree.fabscan("--trace", "cn009", "--to", "cn001", status=1)
    if finding[0] != "route-misdelivered" and finding[2] != 9:
        assert ibdmchk(tree, manager)[0] is False


@pytest.mark.parametrize(
    "net, engine, has_loop",
    [
        (nets.ring(6), "minhop", True),
        (nets.ring(6), "updn", False),
        (nets.ring(9), "minhop", True),
        (nets.ring(3), "minhop", False),
        (nets.two_level(), "minhop", False),
        (nets.three_level(4, 3), "ftree", False),
    ],
)
def test_verdicts_agree_with_ibdmchk(simulate, tmp_path, net, engine, has_loop):
    live = simulate(net, next(name for name in net.nodes if name.startswith("cn")))
    root = (
        ["-a", str(write(tmp_path / "roots", f"{net['sw1'].guid:#x}\n"))]
        if engine == "updn"
        else []
    )
    manager = live.configure("-R", engine, "-D", "0x43", *root)
    assert verdict(live) == ibdmchk(live, manager) == (True, has_loop)
    assert ("assuming one VL: sw" in live.fabscan("--check=routes").stdout) == has_loop


def test_imbalance_across_equal_uplinks(tree):
    tree.edit_routes({("leaf1", f"cn{n:03}"): 5 for n in range(5, 17)})
    (finding,) = tree.report("--check=routes")["findings"]
    assert (
        finding["message"]
        == "leaf1:5 to spine1:1 carries 12 destinations, but the equal leaf1:6 to spine2:1 only 0"
    )


def test_an_idle_spine_is_one_cause(tree):
    others = [(leaf, n) for leaf in range(1, 5) for n in range(1, 17) if (n + 3) // 4 != leaf]
    tree.edit_routes({(f"leaf{leaf}", f"cn{n:03}"): 5 for leaf, n in others})
    result = tree.report("--check=routes")
    assert (result["check"]["warnings"], result["check"]["warning_causes"]) == (4, 1)
    assert result["findings"][0]["message"].startswith("spine2 is underused by 4 switches")


def test_a_trace_follows_ibtracert_and_finds_its_ends(tree):
    lids = tree.lids()
    trace = tree.report("--trace", "CN001", "--to", hex(lids["cn016"]))["trace"]
    reference = [
        line.split('"')[1]
        for line in tree.tool("ibtracert", str(lids["cn001"]), str(lids["cn016"])).splitlines()[:-1]
    ]
    assert [hop["name"] for hop in trace["hops"]] == reference
    assert (
        trace["hops"][1]["in_port"],
        trace["hops"][3]["out_port"],
        trace["return_hops"][-1]["name"],
    ) == (1, 4, "cn001 HCA-1")
    assert (
        tree.report("--trace", "0x" + tree.ids["cn001"][2:], "--to", "cn016 HCA-1")["trace"]
        == trace
    )
    assert tree.report("--trace", "spine1", "--to", "leaf4")["trace"]["arrives"]
    assert (
        "no port has the name"
        in tree.fabscan("--trace", "cn001", "--to", "nobody", status=2).stderr
    )


def test_an_ambiguous_name_lists_the_candidates(simulate):
    net = nets.two_level()
    net["cn006"].name = "cn005 HCA-1"
    live = simulate(net)
    live.configure()
    error = live.fabscan("--trace", "cn001", "--to", "cn005", status=2).stderr
    assert "is ambiguous" in error and "(on leaf2:1)" in error and "(on leaf2:2)" in error


def test_counters(tree, tmp_path):
    tree.command(
        "PerformanceSet {leaf2}[3] PortCounters.SymbolErrorCounter=500",
        "PerformanceSet {cn009}[1] PortCounters.LinkDownedCounter=255",
        "PerformanceSet {leaf4}[5] PortCounters.PortXmitWait=4000000",
        "PerformanceSet {leaf1}[2] PortCounters.PortRcvErrors=3",
        "PerformanceSet {spine2}[8] PortCountersExtended.PortXmitData=5000000000",
    )
    result = tree.report("--check=counters")
    assert findings(result) == [
        ("port-congestion", "leaf4", 5),
        ("port-errors", "cn009 HCA-1", 1),
        ("port-errors", "leaf2", 3),
    ]
    assert (
        "clean or replace" in result["findings"][1]["remedy"]
        and "255 (saturated)" in result["findings"][0]["message"]
    )
    rows = {
        (row["name"], row["port"]): row for row in tree.report("--list", "counters")["counters"]
    }
    assert (
        rows["leaf2", 3]["symbol_errors"] == 500
        and rows["cn009 HCA-1", 1]["saturated"] == "link_downed"
    )
    assert rows["spine2", 8]["xmit_bytes"] == 20000000000
    limits = write(
        tmp_path / "limits", "SymbolErrorCounter=500\nPortRcvErrors=2\nPortXmitWait=5000000\n"
    )
    assert findings(tree.report("--check=counters", "--threshold-file", limits)) == [
        ("port-errors", "cn009 HCA-1", 1),
        ("port-errors", "leaf1", 2),
    ]
    result = tree.report("--check=counters", "--save", "x.fab")
    assert (
        report("--load", tree.directory / "x.fab", "--check=counters")["findings"]
        == result["findings"]
    )


def test_counters_that_cannot_be_reached_are_unknown(tree):
    tree.edit_routes({("leaf1", "cn009"): None})
    result = tree.report("--list", "counters", status=3)
    assert [row["name"] for row in result["counters"] if row["symbol_errors"] is None] == [
        "cn009 HCA-1"
    ]


# No host joins a group under ibsim, so the entries are set directly, through libibmad.
SET_MULTICAST_BLOCK = """
import ctypes, struct, sys
lid, modifier, entry, mask = map(int, sys.argv[1:])
mad = ctypes.CDLL("libibmad.so.5")
mad.mad_rpc_open_port.restype = ctypes.c_void_p
port = ctypes.c_void_p(mad.mad_rpc_open_port(None, 0, (ctypes.c_int * 2)(1, 0x81), 2))
block = ctypes.create_string_buffer(bytes(2 * entry) + struct.pack(">H", mask), 256)
mad.smp_set_via(block, (ctypes.c_int * 64)(lid), 0x1B, modifier, 0, port)
"""


def test_multicast_tables(simulate):
    live = simulate(nets.two_level(2, 1, 18))
    live.configure()
    lid = str(live.lids()["leaf2"])
    for modifier, entry, mask in ((0, 0, 0b110), (1 | 1 << 28, 3, 0b1000)):
        live.run(
            live.host,
            sys.executable,
            "-c",
            SET_MULTICAST_BLOCK,
            lid,
            str(modifier),
            str(entry),
            str(mask),
        )
    assert re.findall(r"^0xc\w+", live.tool("ibroute", "-M", lid), re.M) == ["0xc000", "0xc023"]
    rows = live.report("--list", "mroutes")["mroutes"]
    assert [(row["name"], row["lid"], row["port"]) for row in rows] == [
        ("leaf2", 0xC000, 1),
        ("leaf2", 0xC000, 2),
        ("leaf2", 0xC023, 19),
    ]


def test_the_report_fits_a_screen_when_hundreds_of_ports_share_a_fault(simulate):
    live = simulate(nets.two_level(12, 6, 20))
    lines = live.fabscan("--check", status=1).stdout.splitlines()
    assert lines[0].startswith("FAIL:") and lines[2] == "error: sm-no-master" and len(lines) <= 24
    assert len(live.fabscan("--check", "--verbose", status=1).stdout.splitlines()) > 500


def test_the_help_names_the_areas_that_all_omits():
    assert "all omits phy, and omits failover" in " ".join(run("--help").stdout.split())
