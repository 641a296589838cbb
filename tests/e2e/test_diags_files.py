"""The files of infiniband-diags, with the slips that those tools get past."""

import re

import pytest
from harness import FIXTURES, SNAPSHOT, report, run, write
from testbed import nets

TWO_HOSTS = FIXTURES / "cases/two-hosts.txt"


def names_with(name_map):
    arguments = ["--load", TWO_HOSTS, "--node-name-map", name_map, "--list", "nodes"]
    return [row["name"] for row in report(*arguments)["nodes"]], run(*arguments).stderr


def test_a_guid_without_a_name_is_passed_over():
    names, warnings = names_with(FIXTURES / "cases/name-map-guid-without-name.txt")
    assert names == ["hostA HCA-1", "hostB HCA-1", "top"] and ".txt:2: the GUID has no" in warnings


def test_a_bad_line_costs_no_other_name(tmp_path):
    text = "leaf1 0x2\n" * 7 + f"0x2c90300aa0000 {'x' * 300}\n0x2c90300bb0010 a\n"
    names, warnings = names_with(write(tmp_path / "map", text))
    assert names == ["a", "hostB HCA-1", "x" * 255]
    assert "map:1: 'leaf1' is not a GUID" in warnings and "and 3 more lines" in warnings


def test_a_file_that_was_named_must_exist(tmp_path):
    assert (
        "No such file"
        in run("--load", SNAPSHOT, "--node-name-map", tmp_path / "x", status=2).stderr
    )


def test_names_are_those_that_ibnetdiscover_gives(simulate, tmp_path):
    net = nets.two_level(4, 1, 1)
    forms = ['"not closed', '"one" two', "bare#comment", '"fine" # comment', "bare words"]
    switches = [node for node in net.nodes.values() if node.kind == "S"]
    name_map = write(
        tmp_path / "map", "".join(f"{node.guid:#x} {form}\n" for node, form in zip(switches, forms))
    )
    live = simulate(net)
    listed = live.tool("ibnetdiscover", "-S", "--node-name-map", str(name_map))
    nodes = live.report("--list", "nodes", "--node-name-map", name_map)["nodes"]
    names = {row["name"] for row in nodes if row["type"] == "switch"}
    assert (
        names
        == set(re.findall(r'"(.*)"', listed))
        == {"not closed", "one", "bare", "fine", "bare words"}
    )


@pytest.mark.parametrize(
    "value, limit", [("010", 8), ("0x10", 16), ("12 errors", 12), ("many", 0), ("9;", 9)]
)
def test_thresholds_are_those_that_ibqueryerrors_takes(simulate, tmp_path, value, limit):
    live = simulate(nets.two_level(1, 1, 2))
    live.configure()
    file = write(tmp_path / "limits", f"NoSuchCounter=1\nSymbolErrorCounter={value}\n")
    assert f"[SymbolErrorCounter = {limit}]" in live.tool(
        "ibqueryerrors", "--skip-sl", "--threshold-file", str(file)
    )
    for count, status in ((limit, 0), (limit + 1, 1)):
        live.command(f"PerformanceSet {{leaf1}}[2] PortCounters.SymbolErrorCounter={count}")
        result = live.fabscan(
            "--check=counters", "--strict", "--threshold-file", file, status=status
        )
    assert "limits:1: ignored the unknown counter" in result.stderr
    assert ("limits:2:" in result.stderr) == (not value.startswith("0"))


@pytest.mark.parametrize("value", ["true", "TRUE", "false", "no", "0", "yes"])
def test_mlx_epi_is_on_where_ibnetdiscover_has_it_on(simulate, tmp_path, value):
    live = simulate(nets.two_level(1, 1, 1, "4xFDR10"))
    config = write(tmp_path / "conf", f"MLX_EPI={value}\n")
    rates = live.report("--summary", "--config", config)["summary"]["rates"]
    assert list(rates) == ["4xFDR10" if value.lower() == "true" else "4xQDR"]
    assert set(re.findall(r"4x\w+", live.tool("ibnetdiscover", "-z", str(config)))) == set(rates)


def test_slips_in_ibdiag_conf_are_warnings_that_repeat_no_key(simulate, tmp_path):
    live = simulate(nets.two_level(1, 1, 1))
    config = write(tmp_path / "conf", "m_key=0x5ec2e7;\nm_key 0x5ec2e7\ntimeout=500ms\nPort=999\n")
    warnings = live.fabscan("--summary", "--config", config).stderr
    assert re.findall(r"conf:(\d)", warnings) == ["1", "2", "3", "4"] and "5ec2e7" not in warnings
    assert live.traffic("--summary", "--config", config, SHIM_M_KEY="0x5ec2e7")["wrong_keys"] == 0
