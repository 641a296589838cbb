"""--capture and --replay, with tshark as an independent decoder."""

import gzip
import json
import resource
import shlex
import struct
import subprocess

import pytest
from harness import FABSCAN, FIXTURES, findings, need, report, run, write
from testbed import nets
from testbed.simulator import wait_for

KEY = 0x1122334455667788
TABLES = ("nodes", "ports", "routes", "sms", "counters", "partitions")
EVERYTHING = ["--check=all", "--with", "partitions,multicast,lanes", "--save", "whole.fab"]


@pytest.fixture
def live(simulate):
    live = simulate(nets.two_level(3, 2, 3))
    live.start_master(live.ids["cn002"])
    live.command("PerformanceSet {leaf2}[1] PortCounters.SymbolErrorCounter=777")
    return live


def replay(live, *arguments, status=0):
    return report("--replay", "c.pcap", *arguments, status=status, cwd=live.directory)


def decode(path):
    """tshark's fields for each packet, and the packet's bytes."""
    need("tshark")
    lines = subprocess.check_output(
        ["tshark", "-r", path, "-T", "json", "-x", "--no-duplicate-keys"], stderr=subprocess.DEVNULL
    )

    def flatten(tree):
        for key, value in tree.items():
            if isinstance(value, dict):
                yield from flatten(value)
            elif not key.endswith("_raw") or key == "frame_raw":
                yield key.removeprefix("infiniband.").lower(), value

    return [dict(flatten(packet["_source"]["layers"])) for packet in json.loads(lines)]


def number(text):
    return int(text, 0) if ":" not in text else int(text.replace(":", ""), 16)


def test_tshark_reads_what_fabscan_reads(live):
    live.fabscan(*EVERYTHING, "--capture", "c.pcap", status=None)
    ours = report(
        "--load", live.directory / "whole.fab", *(f"--list={name}" for name in (*TABLES, "scan"))
    )
    records = decode(live.directory / "c.pcap")
    packets = [each for each in records if "mad.method" in each]
    assert not [each for each in packets if any("malformed" in key for key in each)]
    requests = {p["mad.transactionid"][-8:]: p for p in packets if p["mad.method"] == "0x01"}
    replies = [p for p in packets if p["mad.method"] == "0x81"]
    assert (
        len(requests)
        == len(replies) + sum("no reply" in str(each) for each in records)
        == ours["scan"][0]["queries"] + 1
    )

    def route(packet):
        hops = number(packet["smpdirected.hopcount"])
        return tuple(bytes.fromhex(packet["smpdirected.initialpath"].replace(":", ""))[1:][:hops])

    nodes = {number(row["guid"]): row for row in ours["nodes"]}
    ports = {(number(row["guid"]), row["port"]): row for row in ours["ports"]}
    counters = {(number(row["guid"]), row["port"]): row for row in ours["counters"]}
    routes = {(number(row["guid"]), row["lid"]): row["port"] for row in ours["routes"]}
    by_lid = {row["lid"]: guid for (guid, _), row in ports.items() if row["lid"]}
    origin = next(guid for guid, row in nodes.items() if row["name"].startswith("cn001"))
    seen = set()
    for reply in replies:
        request = requests[reply["mad.transactionid"][-8:]]
        kind = number(reply["mad.mgmtclass"]), number(reply["mad.attributeid"])
        modifier = number(request["mad.attributemodifier"])
        assert request["mad.attributeid"] == reply["mad.attributeid"]
        seen.add(kind)
        guid = origin if kind[0] == 0x81 else by_lid[number(request["lrh.dlid"])]
        for port in route(request) if kind[0] == 0x81 else ():
            guid = number(ports[guid, port]["peer_guid"])
        node, port = nodes[guid], ports.get((guid, modifier & 0xFF))

        def fields(prefix, *names):
            return [number(reply[f"{prefix}.{name}"]) for name in names]

        if kind == (0x81, 0x11):
            assert fields("nodeinfo", "nodeguid", "numports", "systemimageguid") == [
                guid,
                node["ports"],
                number(node["system_guid"]),
            ]
        elif kind == (0x81, 0x10):
            assert reply["nodedescription.nodestring"] == node["name"]
        elif kind == (0x81, 0x15) and port:
            state, lid, mtu = fields("portinfo", "portstate", "lid", "neighbormtu")
            assert ["", "Down", "Init", "Armed", "Active"][state] == port["state"]
            assert port["lid"] == lid or (node["type"] == "switch" and port["port"])
            assert port["mtu"] in (None, 128 << mtu)
        elif kind == (0x81, 0x12):
            assert fields("switchinfo", "linearfdbtop") == [max(by_lid)]
        elif kind == (0x81, 0x19):
            assert [number(each) for each in reply["linearforwardingtable.port"]] == [
                routes.get((guid, 64 * modifier + at), 255) for at in range(64)
            ]
        elif kind == (0x81, 0x20):
            sm = ours["sms"][0]
            assert fields("sminfo", "guid", "priority", "actcount") == [
                number(sm["port_guid"]),
                sm["priority"],
                sm["act_count"],
            ]
        elif kind == (0x81, 0x16) and not modifier & 0xFFFF:
            assert number(reply["p_keytable.p_keybase"][0]) == 0x7FFF
        elif kind == (0x04, 0x12):
            row = counters[guid, number(request["portcounters.portselect"])]
            assert fields("portcounters", "symbolerrorcounter", "linkdownedcounter") == [
                row["symbol_errors"],
                row["link_downed"],
            ]
        elif kind == (0x04, 0x1D):
            row = counters[guid, number(request["portcounters_ext.portselect"])]
            assert 4 * fields("portcounters_ext", "portxmitdata")[0] == row["xmit_bytes"]
    assert seen >= {(0x81, a) for a in (0x10, 0x11, 0x12, 0x15, 0x16, 0x19, 0x20)} | {(4, 0x12)}


def test_timeouts_are_written_and_replayed(live):
    live.command("Error {cn005}[1] 100")
    wanted = live.report("--check", "-t", "20", "--capture", "c.pcap", status=None)
    assert not wanted["complete"] and replay(live, "--check", status=None) == wanted
    comments = [str(each) for each in decode(live.directory / "c.pcap")]
    assert sum("no reply to TID" in each for each in comments) >= 7


def test_keys_are_erased(simulate):
    live = simulate(nets.two_level(2, 1, 2))
    live.start_master(live.ids["cn002"], "--smkey", hex(KEY))
    live.fabscan("--summary", "-y", hex(KEY), "--capture", "c.pcap")
    content = (live.directory / "c.pcap").read_bytes()
    assert len(content) > 10000 and struct.pack(">Q", KEY) not in content


@pytest.mark.parametrize("loss", ["0", "5"])
def test_a_replay_gives_the_same_results(live, loss):
    arguments = [*EVERYTHING, *(f"--list={name}" for name in TABLES)]
    wanted = live.report(*arguments, "--capture", "c.pcap", status=None, shim={"SHIM_LOSS": loss})
    found = replay(live, *arguments, status=None)
    assert all(found[name] == wanted[name] != [] for name in (*TABLES, "findings"))
    assert findings(replay(live, "--check", "-o", "2", status=None)) == findings(wanted)


def test_the_time_and_the_host_are_those_of_the_capture(live):
    wanted = live.report("--list", "scan", "--capture", "c.pcap")["scan"][0]
    found = replay(live, "--list", "scan")["scan"][0]
    assert [found[key] for key in ("host", "device", "queries")] == [
        wanted[key] for key in ("host", "device", "queries")
    ]
    path = FIXTURES / "captures/demo.pcap.zst"
    assert report("--replay", path, "--list", "scan")["scan"][0]["started"].startswith("2026-12-29")


def test_what_the_capture_lacks_is_a_hole_and_no_fault(live):
    live.fabscan("--list", "links", "--capture", "c.pcap")
    result = replay(live, "--check=all", "--with", "all", "--sample", "1", status=3)
    assert {row["cause"] for row in result["unread"]} == {"not-in-file"}
    assert result["findings"] == []
    live.fabscan("--list", "counters", "--capture", "c.pcap")
    assert not replay(live, "--list", "traffic", status=3)["complete"]


def test_a_cut_capture_and_one_that_wireshark_saved(live):
    wanted = live.report("--list", "links", "--capture", "c.pcap")
    path = live.directory / "c.pcap"
    need("editcap")
    subprocess.run(["editcap", "-F", "pcapng", path, f"{path}ng"], check=True)
    assert report("--replay", f"{path}ng", "--list", "links") == wanted
    whole = path.read_bytes()
    write(path, gzip.compress(whole))
    assert replay(live, "--list", "links") == wanted
    write(path, whole[: len(whole) // 2])
    cut = run("--replay", path, "--list", "links", status=3)
    assert "is cut off in packet" in cut.stderr


def test_a_full_disk_leaves_whole_records(live):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    result = run("--summary", "--capture", "c.pcap", status=2, preexec_fn=limit, **live.options())
    assert "the capture ends early" in result.stderr and "Switches" in result.stdout.title()
    assert len(decode(live.directory / "c.pcap")) >= 60  # tshark fails on a part of a record


def test_a_kill_leaves_whole_records(live):
    path = live.directory / "c.pcap"
    command = [FABSCAN, "--list", "traffic", "--sample", "600", "--capture", path]
    with subprocess.Popen(command, **live.options()) as process:
        try:
            wait_for(
                lambda: run("--replay", path, "--list", "counters", status=None).returncode == 0,
                "the first reading",
            )
        finally:
            process.kill()
    assert len(decode(path)) > 200
    assert len(replay(live, "--list", "links")["links"]) == 15


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--replay format-1.fab", "not a pcap file"),
        ("--load format-1.fab --capture x", "--load sends no MADs"),
        ("--replay captures/demo.pcap.zst --check-local", "scans the fabric once"),
        ("--replay captures/demo.pcap.zst --capture captures/demo.pcap.zst", "demo.pcap.zst"),
        ("--load format-1.fab --anonymize", "needs --save or --capture"),
        ("--capture -", "standard output"),
    ],
)
def test_mistakes_are_refused(arguments, message, tmp_path):
    subprocess.run(["cp", "-r", FIXTURES / "captures", FIXTURES / "format-1.fab", tmp_path])
    assert message in run(*arguments.split(), status=2, cwd=tmp_path).stderr


def holds(found, expected):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("captures/*.pcap*")), ids=lambda p: p.name)
def test_the_captures_among_the_fixtures(path):
    name = path.name.split(".pcap")[0]
    options = path.with_name(f"{name}.options")
    arguments = shlex.split(options.read_text()) if options.exists() else ["--check"]
    expected = json.loads(path.with_name(f"{name}.json").read_text())
    found = report("--replay", path, *arguments, status=None, cwd=path.parent)
    assert expected and holds(found, expected)
