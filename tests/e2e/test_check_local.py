"""--check-local: on a written sysfs tree, and as root under ibsim. See also test_guest.py."""

import os

import pytest
from harness import run, write
from testbed import nets

NET = nets.rail_cluster()
GOOD = {
    "ports/1/state": "4: ACTIVE",
    "ports/1/phys_state": "5: LinkUp",
    "ports/1/rate": "200 Gb/sec (4X HDR)",
    "ports/1/link_layer": "InfiniBand",
    "ports/1/counters/link_downed": "1",
    "node_type": "1: CA",
    "device/current_link_width": "16",
    "device/max_link_width": "16",
    "device/current_link_speed": "16.0 GT/s PCIe",
    "device/max_link_speed": "16.0 GT/s PCIe",
    "max_link_width": "16",  # device/.. is the slot's bridge
    "max_link_speed": "16.0 GT/s PCIe",
}
DOWN = {"ports/1/state": "1: DOWN", "ports/1/phys_state": "2: Polling"}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root sends MADs")


def colons(guid):
    return ":".join(f"{guid:016x}"[at : at + 4] for at in range(0, 16, 4))


@pytest.fixture
def host(tmp_path):
    """gpu001's four adapters. `changes` maps a device's number to its files, or to None."""

    def check(changes, *arguments, status=0):
        root = tmp_path / f"sys{len(list(tmp_path.iterdir()))}"
        for number in sorted({0, 1, 2, 3, *changes}):
            if changes.get(number, {}) is None:
                continue
            node = NET.nodes.get(f"gpu001/{number}")
            files = {
                **GOOD,
                "node_guid": colons(node.guid if node else 0x77),
                "node_desc": node.name if node else "gpu001 other",
                "ports/1/gids/0": "fe80:0000:0000:0000:"
                + colons(node.port_guid() if node else 0x78),
                **changes.get(number, {}),
            }
            for name, text in files.items():
                if text is None:
                    continue
                path = root / f"class/infiniband/fake_{number}" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path, text + "\n")
        environment = {**os.environ, "SYSFS_PATH": str(root)}
        (line,) = run(
            "--check-local", *arguments, env=environment, status=status
        ).stdout.splitlines()
        return line

    return check


@pytest.fixture
def baseline(tmp_path):
    return ["--baseline", write(tmp_path / "good.net", NET.text())]


@pytest.mark.parametrize(
    "files, arguments, line",
    [
        ({}, [], "OK: 4 ports Active at 4xHDR"),
        (DOWN, [], "FAIL: local-port-down: fake_2:1 is Down (Polling)"),
        (DOWN, ["--expect-ports", 3], "OK: 3 ports Active at 4xHDR, 1 unused"),
        (DOWN, ["--expect-ports", 4], "FAIL: local-port-down: fake_2:1 is Down (Polling)"),
        (DOWN, ["--ignore", "local-port-down:fake_2"], "OK: 3 ports Active at 4xHDR (1 waived)"),
        (DOWN, ["-C", "fake_1"], "OK: 1 port Active at 4xHDR"),
        ({**DOWN, "ports/1/link_layer": "Ethernet"}, [], "OK: 3 ports Active at 4xHDR, 1 Ethernet"),
        ({**DOWN, "device/physfn": ""}, [], "OK: 3 ports Active at 4xHDR"),
        ({"ports/1/state": "2: INIT"}, [], "FAIL: local-port-down: fake_2:1 is Init (no SM has"),
        ({"ports/1/state": ""}, [], "FAIL: local-port-down: the state of fake_2:1 cannot be read"),
        (None, ["--expect-ports", 4], "FAIL: local-port-count: 3 InfiniBand ports, not 4"),
        (
            {"ports/1/rate": "50 Gb/sec (1X HDR)"},
            [],
            "FAIL: local-port-slow: fake_2:1 runs at 1xHDR",
        ),
        ({"ports/1/rate": "100 Gb/sec (4X EDR)"}, [], "OK: 4 ports Active at 4xEDR to 4xHDR"),
        (
            {"ports/1/rate": "10 Gb/sec (4X)"},
            ["--expect-rate", 200],
            "FAIL: local-port-slow: fake_2:1 runs at 4xSDR, not",
        ),
        ({"ports/1/counters/link_downed": "4"}, [], "OK"),
        (
            {"ports/1/counters/link_downed": "255"},
            [],
            "WARN: local-link-flapping: fake_2:1 went down 255",
        ),
        (
            {"device/current_link_width": "8"},
            ["--strict"],
            "FAIL: local-pcie-slow: fake_2 has PCIe x8 at 16 GT/s, not x16",
        ),
        ({"device/max_link_speed": "32.0 GT/s PCIe"}, [], "OK"),
        ({"device/current_link_width": "8", "max_link_width": "8"}, [], "WARN: local-pcie-slow"),
        ({"device/current_link_speed": "Unknown"}, [], "OK"),
    ],
)
def test_one_adapter(host, files, arguments, line):
    assert host({2: files}, *arguments, status=int(line.startswith("FAIL"))).startswith(line)


@pytest.mark.parametrize(
    "rate, expected, status, line",
    [
        (None, None, 3, "INCOMPLETE: 4 ports Active; the rate of fake_2:1 is unknown."),
        (None, "200", 3, "INCOMPLETE"),
        ("?", "4xHDR", 3, "INCOMPLETE"),
        ("0 Gb/sec (4X GDR)", "200", 3, "INCOMPLETE"),
        ("1600 Gb/sec (4X GDR)", None, 0, "OK: 4 ports Active at 4xHDR to 1600 Gb/s (4x)"),
        ("1600 Gb/sec (4X GDR)", "200", 0, "OK"),
        ("1600 Gb/sec (4X GDR)", "4xHDR", 0, "OK"),
        ("1600 Gb/sec", "200", 0, "OK"),
        ("1600 Gb/sec", None, 3, "INCOMPLETE"),
        ("400 Gb/sec (1X GDR)", None, 1, "FAIL: local-port-slow: fake_2:1 runs at 400 Gb/s (1x)"),
        ("100 Gb/sec (4X ZDR)", "200", 1, "FAIL: local-port-slow: fake_2:1 runs at 100 Gb/s"),
    ],
)
def test_an_unknown_rate_is_neither_fine_nor_slow(host, rate, expected, status, line):
    arguments = ["--expect-rate", expected] if expected else []
    assert host({2: {"ports/1/rate": rate}}, *arguments, status=status).startswith(line)


def test_the_baseline_says_which_ports_count_and_how_fast(host, baseline):
    assert host({4: DOWN}, *baseline).startswith(
        "OK: 4 ports Active at 4xHDR, 4 switch ports not checked"
    )
    assert "fake_1:1 is Down" in host({1: DOWN, 4: DOWN}, *baseline, status=1)
    assert "not 4xHDR" in host({1: {"ports/1/rate": "100 Gb/sec (2X HDR)"}}, *baseline, status=1)
    assert "gpu001 mlx5_1 (on leaf1:1) is missing" in host({1: None, 4: {}}, *baseline, status=1)
    replaced = {"node_guid": colons(0x55), "ports/1/gids/0": colons(0x56)}
    assert host({1: replaced}, *baseline).startswith("OK: 4 ports")
    assert host(dict.fromkeys(range(4), DOWN), status=1).endswith("(Polling) and 1 more")
    assert "no RDMA device" in host(dict.fromkeys(range(4)), *baseline, status=1)


@needs_root
def test_the_first_hop_is_compared_in_a_few_mads(simulate):
    live = simulate(nets.two_level())
    live.sweep(live.ids["cn005"])
    live.fabscan("--init-site", "site")
    check = ["--check-local", "--site", "site/"]
    assert (
        live.fabscan(*check).stdout
        == "OK: 1 port Active at 4xHDR, cabled as in the baseline (site site)\n"
    )
    assert 0 < live.traffic(*check)["sent"] <= 12
    assert live.traffic(*check, SHIM_LOSS="45", status=None)["sent"] <= 20
    live.command("PerformanceSet {cn001}[1] PortCounters.LinkDownedCounter=255")
    assert "went down 255 times" in live.fabscan(*check).stdout
    live.command("Unlink {cn001}[1]")
    assert "local-port-down" in live.fabscan(*check, status=1).stdout
    live.command("Link {cn001}[1] {leaf2}[8]")
    live.sweep(live.ids["cn005"])
    assert (
        "link-moved: ibsim0:1 is on leaf2:8, not leaf1:1" in live.fabscan(*check, status=1).stdout
    )
