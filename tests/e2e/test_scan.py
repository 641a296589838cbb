"""Discovery under ibsim and OpenSM, against ibnetdiscover and dump_fts."""

import csv
import io
import json
import os
import pty
import random
import select
import signal
import subprocess
import threading
import time

import pytest
from harness import BUILD, FABSCAN, PLAN, findings, run, write
from testbed import nets, references
from testbed.simulator import wait_for


def odd_shapes():
    net = nets.two_level(3, 2, 3)
    rates = ["1xSDR", "8xDDR", "4xQDR", "4xFDR10", "12xFDR", "4xEDR", "2xHDR"]
    extra = net.switch("extra", 16)
    net.cable(extra, net["spine1"])
    net.cable(extra, extra, "4xEDR")
    for number, rate in enumerate(rates):
        net.host(f"odd{number}", extra, rate)
    net.cable(extra, net.add("R", "gateway", 2))
    net.cable(extra, net.add("H", "Mellanox Technologies Aggregation Node", 1))
    dual = net.add("H", "dual HCA-1", 2)
    net.cable(net["leaf1"], dual)
    net.cable(net["leaf2"], dual)
    return net


def routes_of(result):
    return {(int(row["guid"], 16), row["lid"], row["port"]) for row in result["routes"]}


@pytest.mark.parametrize("start", ["cn001", "dual", "spine2"])
@pytest.mark.parametrize("lmc", ["0", "2"])
def test_links_and_tables_equal_the_reference_tools(simulate, start, lmc):
    live = simulate(odd_shapes(), start)
    live.sweep(live.ids["cn002"], "-l", lmc)
    result = live.report("--summary", "--list", "links,routes,lids,nodes")
    assert references.fabscan_links(result["links"]) == references.ibnetdiscover_links(
        live.tool("ibnetdiscover")
    )
    assert routes_of(result) == set(references.dump_fts_routes(live.tool("dump_fts").splitlines()))
    summary = result["summary"]
    assert (summary["switches"], summary["cas"], summary["routers"], summary["links"]) == (
        6,
        18,
        1,
        28,
    )
    assert summary["aggregation_nodes"] == 1 and summary["rates"]["4xFDR10"] == 1
    assert [row["lmc"] for row in result["lids"] if row["name"] == "dual HCA-1"] == [int(lmc)] * 2
    assert result["schema"] == 1 and result["complete"] is True


def test_two_hosts_back_to_back(simulate):
    net = nets.Net()
    net.cable(net.add("H", "cn001", 1), net.add("H", "cn002", 2))
    live = simulate(net)
    live.configure()
    result = live.report(
        "--list", "links", "--check=links,lids,routes,counters", "--trace", "cn001", "--to", "cn002"
    )
    assert [(row["a_name"], row["b_name"], row["data_gbps"]) for row in result["links"]] == [
        ("cn001", "cn002", 200)
    ]
    assert result["trace"]["arrives"] and not result["findings"]


def test_a_fabric_that_no_sm_has_ever_seen(simulate):
    live = simulate(nets.two_level())
    result = live.report("--summary", "--list", "ports,lids,sms")
    assert result["summary"]["links"] == 24 and result["lids"] == [] and result["sms"] == []
    assert {row["state"] for row in result["ports"] if row["peer_name"]} == {"Init"}


def test_the_top_lid_is_read_when_it_starts_a_block(simulate):
    net = nets.two_level(2, 1, 1)
    live = simulate(net)
    live.configure(guid2lid=nets.guid2lid_text({net["cn002"].port_guid(): 128}))
    assert len([row for row in live.report("--list", "routes")["routes"] if row["lid"] == 128]) == 3


def test_it_sends_only_gets_in_a_small_window_and_no_more_than_it_needs(demo):
    everything = demo.traffic("--save", "all.fab", "--multicast", "--check", status=1)
    assert everything["not_gets"] == 0 and everything["most_in_flight"] == 8
    assert demo.traffic("--list", "nodes", "-o", "3")["most_in_flight"] == 3
    assert demo.traffic("--check-lid-plan", PLAN, status=1)["table_blocks"] == 0
    assert demo.traffic("--list", "routes")["table_blocks"] == 6 * 129
    assert demo.traffic("--check=routes")["table_blocks"] == 6 * 3
    assert demo.traffic("--trace", "cn001", "--to", "oss1")["table_blocks"] == 2 * 3


def test_the_m_key_and_port_come_from_the_options_or_ibdiag_conf(demo, tmp_path):
    config = write(
        tmp_path / "ibdiag.conf", "# site\nCA=ibsim0\nPort=1\nm_key=0x5ec2e7\nsa_key=1\n"
    )
    assert demo.traffic("--summary", "--config", config, SHIM_M_KEY="0x5ec2e7")["wrong_keys"] == 0
    assert (
        demo.traffic("--summary", "--config", config, "-y", "0x77", SHIM_M_KEY="0x77")["wrong_keys"]
        == 0
    )
    assert demo.traffic("--summary", SHIM_M_KEY="0x77")["wrong_keys"] > 100
    write(config, "CA=mlx5_9\n")
    assert "there is no mlx5_9" in demo.fabscan("--config", config, status=3).stderr
    demo.fabscan("--config", config, "-C", "ibsim0")


def test_five_percent_loss_through_libibumad_changes_nothing(demo):
    lists = ["--list", "links,lids,routes,ports", "-t", "20"]
    assert demo.report(*lists, shim={"SHIM_LOSS": "5"}) == demo.report(*lists)
    assert demo.traffic(*lists, SHIM_LOSS="5")["lost"] > 30


def test_a_silent_switch_costs_only_itself(simulate):
    live = simulate(nets.two_level())
    live.configure()
    live.command(*(f"Error {{spine1}}[{port}] 100" for port in range(1, 5)))
    result = live.report("--summary", status=3)
    assert (result["complete"], result["summary"]["switches"], result["summary"]["cas"]) == (
        False,
        5,
        16,
    )
    assert {(row["name"], row["port"]) for row in result["unread"]} == {
        (f"leaf{n}", 5) for n in range(1, 5)
    }
    assert "the node behind leaf1:5: no answer" in live.fabscan("--list", "nodes", status=3).stderr
    assert findings(live.report("--check=links", status=1)) == [
        ("node-unresponsive", f"leaf{n}", 5) for n in range(1, 5)
    ]


def test_a_port_that_is_down_says_so(demo):
    demo.command("Unlink {cn001}[1]")
    result = demo.fabscan("--json", status=3)
    assert "ibsim0 port 1 is down" in result.stderr and "cable" in result.stderr
    assert json.loads(result.stdout)["complete"] is False


@pytest.mark.skipif(os.path.exists("/sys/class/infiniband"), reason="this machine has RDMA devices")
def test_a_host_without_a_device_says_so():
    assert "no InfiniBand device" in run("--summary", status=3).stderr
    assert "no RDMA device" in run("--local", status=3).stderr
    assert "no device" in run("--selftest", status=3).stderr


def test_descriptions_stay_text(simulate):
    net = nets.two_level(1, 1, 5)
    evil = ["=cmd|' /C calc'!A0", "a\x1b[2Jb\x9b1m", "x,y;\\ é节", "@" * 63]
    for number, name in enumerate(evil):
        net[f"cn00{number + 1}"].name = name
    live = simulate(net, net["cn001"].id)
    live.configure()
    shown = ["=cmd|' /C calc'!A0", "a\\x1b[2Jb\\xc2\\x9b1m", "x,y;\\ é节", "@" * 63]
    assert set(shown) < {row["name"] for row in live.report("--list", "nodes")["nodes"]}
    rows = csv.DictReader(io.StringIO(live.fabscan("--list", "nodes", "--format", "csv").stdout))
    assert {"'" + shown[0], shown[1], shown[2], "'" + shown[3]} < {row["name"] for row in rows}
    for action in (
        ["--list", "links,ports,lids"],
        ["--check-lid-plan", PLAN],
        *(
            ["--export", to]
            for to in ("dot", "slurm", "lfts", "lid-plan", "prometheus", "ibnetdiscover")
        ),
    ):
        output = live.fabscan(*action, status=None).stdout
        assert output and "\x1b" not in output and "\x9b" not in output


def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(demo):
    master, slave = pty.openpty()
    child = subprocess.Popen(
        [FABSCAN, "--save", "x.fab", "-t", "5000"],
        stderr=slave,
        **demo.options({"SHIM_LOSS": "10"}),
    )
    wait_for(
        lambda: select.select([master], [], [], 0)[0] and b"discovering" in os.read(master, 4096),
        "progress",
    )
    child.send_signal(signal.SIGINT)
    assert child.wait(30) == 130
    assert not [
        name for name in os.listdir(demo.directory) if "fab" in name and name != "fabric.net"
    ]
    assert demo.fabscan("--summary").stderr == ""


def test_local_shows_the_umad_port_and_ties_it_to_the_fabric(demo):
    assert "this is what libibumad shows" in demo.fabscan("--local").stdout
    (port,) = demo.report("--local", "--summary")["local"]["ports"]
    assert (port["device"], port["lid"], port["name"], port["peer_name"], port["peer_port"]) == (
        "ibsim0",
        1,
        "cn001 HCA-1",
        "leaf1",
        1,
    )


def test_a_trace_between_lids_takes_a_short_cut_to_the_same_answer(simulate):
    live = simulate(odd_shapes())
    live.configure("-l", "1")
    lids = live.lids()
    for start, end in [("cn004", "odd3"), ("extra", "cn009"), ("gateway", "cn001")]:
        by_lid = ["--trace", lids[start], "--to", lids[end]]
        assert live.fabscan(*by_lid).stdout == live.fabscan("--trace", start, "--to", end).stdout
        assert live.traffic(*by_lid)["sent"] < 70 < live.traffic(*by_lid, "--summary")["sent"]
    live.command("Unlink {leaf2}[4]", "Unlink {leaf3}[4]")
    by_lid = live.fabscan("--trace", lids["cn004"], "--to", lids["spine1"], status=1).stdout
    assert by_lid == live.fabscan("--trace", "cn004", "--to", "spine1", status=1).stdout
    assert "dies at leaf2:4, which is down" in by_lid


def test_flapping_uplinks_make_no_twins(simulate):
    net = nets.two_level(9, 4, 8)
    live = simulate(net)
    live.configure()
    uplinks = [f'"{net[f"leaf{n}"].id}"[{port}]' for n in range(1, 10) for port in (10, 11, 12)]
    done = threading.Event()

    def flap():
        chance, down = random.Random(1), set()
        while not done.is_set():
            uplink = chance.choice(uplinks)
            live.ibsim.stdin.write(
                f"{'ReLink' if uplink in down else 'Unlink'} {uplink}\n".encode()
            )
            live.ibsim.stdin.flush()
            down ^= {uplink}
            time.sleep(0.002)

    flapper = threading.Thread(target=flap)
    flapper.start()
    try:
        results = [live.report("--list", "nodes", "--check=links", status=None) for _ in range(30)]
    finally:
        done.set()
        flapper.join()
    for result in results:
        guids = [row["guid"] for row in result["nodes"]]
        assert len(guids) == len(set(guids))
        assert "guid-duplicate" not in [row["rule"] for row in result["findings"]]


def test_a_refresh_notices_that_the_sm_has_swapped_two_lids(simulate):
    net = nets.two_level()
    live = simulate(net)
    first, second = net["cn005"].port_guid(), net["cn009"].port_guid()
    live.configure(guid2lid=nets.guid2lid_text({first: 100, second: 101}))
    watcher = live.spawn(
        [BUILD / "tests/watch_counters"],
        env=live.options()["env"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )

    def refresh():
        watcher.stdin.write(b"\n")
        watcher.stdin.flush()
        reading = json.loads(watcher.stdout.readline())
        return reading["new_errors"], reading["moved"], reading["holes"]

    assert json.loads(watcher.stdout.readline())["holes"] == 0
    live.command("PerformanceSet {cn005}[1] PortCounters.SymbolErrorCounter=500")
    assert refresh() == (500, 0, 0)
    assert refresh() == (0, 0, 0)
    live.configure(guid2lid=nets.guid2lid_text({first: 101, second: 100}))
    assert refresh() == (0, 2, 2)
    watcher.stdin.close()
    assert watcher.wait(30) == 0


def test_a_limited_member_names_the_partition_as_the_cause(simulate, tmp_path):
    """ibsim enforces no P_Keys, so the hosts are told to drop the first counter query."""
    live = simulate(nets.two_level())
    partitions = write(tmp_path / "partitions.conf", "Default=0x7fff: ALL=limited, SELF=full;\n")
    live.sweep(live.ids["cn016"], "-P", str(partitions))
    assert live.report("--check=counters")["complete"]
    live.command(*(f"Error {{cn{n:03}}}[1] 100 1" for n in range(2, 16)))
    result = live.fabscan("--list", "counters", "--json", status=3)
    unread = json.loads(result.stdout)["unread"]
    assert {row["name"] for row in unread} == {f"cn{n:03} HCA-1" for n in range(2, 16)}
    assert result.stdout.count("only limited members of the default partition") == 14
