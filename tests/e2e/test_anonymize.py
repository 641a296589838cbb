"""--anonymize: nothing is left in the bytes, and the findings stay."""

import csv
import re
import socket
import subprocess

import pytest
from hardware import Hardware
from harness import need, report, run, write
from testbed import nets

SAVE = ["--check=all", "--with", "firmware,phy,partitions,multicast,lanes"]


def mapping(path, kind):
    with open(f"{path}.mapping.csv") as file:
        return {r["anonymous"]: r["real"] for r in csv.DictReader(file) if r["kind"] == kind}


def leb128(value):
    groups = [value >> shift & 0x7F for shift in range(0, value.bit_length(), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def secrets_of(snapshot):
    tables = ("nodes", "ports", "phy")
    result = report("--load", snapshot, *(f"--list={name}" for name in tables), status=None)
    texts = {row["name"].split()[0] for row in result["nodes"]}
    texts |= {row["serial"] for row in result["phy"] if row["serial"]}
    guids = {row["system_guid"] for row in result["nodes"]}
    guids |= {row[key] for row in result["ports"] for key in ("guid", "port_guid") if row[key]}
    numbers = [int(guid, 16) for guid in guids]
    forms = (leb128, lambda n: n.to_bytes(8, "big"), lambda n: f"{n:016x}".encode())
    return {text.encode() for text in texts} | {form(n) for n in numbers for form in forms}


def content_of(path):
    need("zstd")
    return subprocess.check_output(["zstd", "-dcf", path])


def translated_findings(path, *source):
    guids = mapping(path, "guid") if path else {}
    rows = report(*source, *SAVE, status=None)["findings"]
    return sorted((r["rule"], guids.get(r["guid"], r["guid"]) or "", r["port"] or 0) for r in rows)


@pytest.fixture
def fabric(simulate):
    net = nets.two_level(leaves=3, spines=2, hosts=3)
    live = simulate(net)
    live.start_master(live.ids["cn002"])
    live.command("PerformanceSet {leaf2}[1] PortCounters.SymbolErrorCounter=777")
    return Hardware(live, net)


def test_a_snapshot_and_a_capture(fabric):
    folder = fabric.live.directory
    fabric.fabscan(*SAVE, "--save", "real.fab", "--capture", "real.pcap", status=None)
    fabric.fabscan(*SAVE, "--save", "a.fab", "--capture", "a.pcap", "--anonymize", status=None)
    later = ["--replay", "real.pcap", *SAVE, "--capture", "b.pcap", "--anonymize"]
    assert "b.pcap.mapping.csv" in run(*later, status=None, cwd=folder).stderr
    secrets = secrets_of(folder / "real.fab")
    assert any(secret.startswith(b"MT2034") for secret in secrets)
    real = content_of(folder / "real.fab") + content_of(folder / "real.pcap")
    assert sum(secret in real for secret in secrets) > len(secrets) / 2  # the search can find them
    wanted = translated_findings(None, "--load", folder / "real.fab")
    for name, option in (("a.fab", "--load"), ("a.pcap", "--replay"), ("b.pcap", "--replay")):
        path = folder / name
        content = content_of(path)
        assert not [secret for secret in secrets if secret in content]
        host = report(option, path, "--list", "scan")["scan"][0]["host"]
        assert mapping(path, "name")[host] == socket.gethostname() != host
        assert translated_findings(path, option, path) == wanted != []
        assert (folder / f"{name}.mapping.csv").stat().st_mode & 0o777 == 0o600
        rows = report(option, path, "--list", "phy", status=None)["phy"]
        assert {row["serial"] for row in rows} - {None} == set(mapping(path, "serial"))


def test_mapped_names_and_the_notes_of_holes(simulate):
    live = simulate(nets.two_level(2, 1, 2))
    live.configure()
    dump = live.tool("ibnetdiscover")
    guid = re.search(r"switchguid=(0x\w+)", dump)[1]
    write(live.directory / "names", f'{guid} "vault7"\n')
    write(live.directory / "hidden-site.topo", dump[: len(dump) * 2 // 3])
    arguments = ["--load", "hidden-site.topo", "--node-name-map", "names", "--anonymize"]
    run(*arguments, "--save", "a.fab", status=3, cwd=live.directory)
    assert not re.search(rb"vault|hidden|leaf|spine|cn00", content_of(live.directory / "a.fab"))
    assert not report("--load", live.directory / "a.fab", "--summary", status=3)["complete"]
