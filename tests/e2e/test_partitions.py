"""P_Key tables that the real OpenSM has programmed, against smpquery and partitions.conf."""

import os
import random

import pytest
from harness import FABSCAN, SNAPSHOT, findings, need, report, rules, run, write
from tampering import resweep, set_pkeys
from testbed import nets, pkeys
from testbed.terminal import Terminal

ENFORCING = {"SHIM_ENFORCEMENT": "on"}
NET = nets.two_level(2, 1, 3)
NET.cable(NET["leaf2"], NET.add("R", "gateway", 1))
GUIDS = {name: f"{node.port_guid():#x}" for name, node in NET.nodes.items()}
TENANTS = """\
Default=0x7fff, ipoib : ALL, SELF=full ;
red=0x10, defmember=full : {cn002}, {cn004} ;
blue=0x20 : {cn003}=full, {cn005}, {cn006} ;
"""


def conf(live, text, name="partitions.conf"):
    return write(live.directory / name, text.format_map(GUIDS))


@pytest.fixture
def tenants(simulate):
    """No SM is running."""
    live = simulate(NET)
    live.configure("-P", str(conf(live, TENANTS)))
    return live


def with_master(simulate, text, *arguments):
    live = simulate(NET)
    return live, live.start_master(live.host, "-P", str(conf(live, text)), *arguments)


def audit(live, text, status):
    return live.report("--check-partitions", conf(live, text, "audited.conf"), status=status)


def messages(result):
    return [row["message"] for row in result["findings"]]


def listed(live):
    return pkeys.fabscan_rows(live.report("--list", "partitions")["partitions"])


def test_the_tables_equal_smpquery_s_and_survive_a_snapshot(simulate):
    live = simulate(NET)
    many = "".join(f"p{n}={n}: {{cn002}}=full, {{cn005}};\n" for n in range(0x100, 0x128))
    live.configure("-W", "-P", str(conf(live, TENANTS + many + "two=5: ALL=both;\n")))
    expected = set()
    for node, path in pkeys.directed_paths(NET, "cn001").items():
        port = pkeys.own_port(node)
        text = live.tool("smpquery", "-D", "pkeys", path, str(port))
        expected |= pkeys.smpquery_rows(node, port, text)
    assert {row[3] for row in expected} == {"full", "limited", "both"}
    assert max(row[4] for row in expected) > 32
    assert listed(live) == expected
    live.fabscan("--save", "x.fab", "--with", "partitions")
    saved = report("--load", live.directory / "x.fab", "--list", "partitions")
    assert pkeys.fabscan_rows(saved["partitions"]) == expected
    assert not live.report("--check=partitions", shim=ENFORCING)["findings"]


def test_only_those_who_ask_send_these_queries(tenants):
    bare = tenants.traffic("--check", status=1)
    kinds = ("pkey_blocks", "lane_maps", "multicast_blocks", "sa_queries")
    assert [bare[kind] for kind in kinds] == [0, 0, 0, 0]
    asked = tenants.traffic("--check=partitions")
    assert (asked["pkey_blocks"], asked["not_gets"]) == (7 * 2 * 2 + 3, 0)
    assert tenants.traffic("--trace", "cn002", "--to", "cn004")["pkey_blocks"] == 2 * 2 * 2


def test_a_switch_port_that_disagrees_counts_only_if_it_enforces(tenants):
    set_pkeys(tenants, "leaf1", [0xFFFF, 0x8020], switch_port=2)
    assert "0x8020" in tenants.tool("smpquery", "-D", "pkeys", "0,1", "2")
    assert not tenants.report("--check=partitions")["findings"]
    result = tenants.report("--check=partitions", status=1, shim=ENFORCING)
    assert findings(result) == [("pkey-switch-mismatch", "cn002 HCA-1", 1)]
    assert messages(result) == [
        "leaf1:2 enforces another table than that of cn002 HCA-1: "
        "it lacks 0x0010, has 0x7FFF as full, not limited, also admits 0x0020"
    ]
    trace = ("--trace", "cn002", "--to", "cn004")
    assert tenants.report(*trace)["trace"]["shared_pkeys"] == [0x10]
    assert "leaf1:2 enforces 0x0020 full" in tenants.fabscan(*trace, shim=ENFORCING).stdout


def test_ports_outside_the_default_and_partitions_without_a_full_member(tenants):
    set_pkeys(tenants, "cn003", [0x0020])
    assert findings(tenants.report("--check=partitions")) == [
        ("pkey-no-default", "cn003 HCA-1", 1),
        ("pkey-no-full-member", "cn003 HCA-1", 1),
    ]
    tenants.command("Error {cn006}[1] 100 22")
    result = tenants.report("--check=partitions", status=3)
    assert rules(result) == ["pkey-no-default"]


@pytest.mark.parametrize(
    "text, expected",
    [
        (TENANTS, ["pkey-unenforced"]),
        ("Default=0x7fff : ALL, SELF=full;", ["pkey-unenforced"]),
        ("Default=0x7fff : ALL=full;", []),
        ("everyone=5 : ALL_CAS=full, ALL_ROUTERS=full;", []),
    ],
)
def test_idle_enforcement_matters_only_where_hosts_are_kept_apart(simulate, text, expected):
    live = simulate(NET)
    live.configure("-P", str(conf(live, text)))
    assert rules(live.report("--check=partitions", shim={"SHIM_ENFORCEMENT": "off"})) == expected
    assert not live.report("--check=partitions")["findings"]


def test_a_switch_that_does_not_tell_its_capacity_is_not_called_fine(tenants):
    tenants.command("Error {leaf2}[4] 100 18")
    assert "leaf2" in str(tenants.report("--check=partitions", status=3)["unread"])


def test_a_trace_tells_the_shared_partitions(tenants):
    for ends, shared in {
        ("cn002", "cn004"): [0x10],
        ("cn001", "cn005"): [0x7FFF],
        ("cn003", "cn005"): [0x20],
        ("cn005", "cn006"): [],
        ("cn002", "cn003"): [],
    }.items():
        trace = ("--trace", ends[0], "--to", ends[1])
        assert tenants.report(*trace)["trace"]["shared_pkeys"] == shared
        assert ("CANNOT TALK" in tenants.fabscan(*trace).stdout) == (not shared)
    tenants.command("Error {cn003}[1] 100 22")
    assert tenants.report(*trace)["trace"]["shared_pkeys"] is None
    old = report("--load", SNAPSHOT, "--trace", "cn001", "--to", "cn009")
    assert old["trace"]["shared_pkeys"] is None


def test_show_reads_the_tables_that_it_shows(tenants):
    for subject in ("cn003", tenants.lids()["cn003"], "leaf1:3"):
        assert (
            "Partitions: 0x0020 full, 0x7FFF limited" in tenants.fabscan("--show", subject).stdout
        )
        assert tenants.traffic("--show", subject)["pkey_blocks"] == 2 * 2


def test_each_rail_of_a_trace_has_its_own_partitions(simulate):
    net = nets.two_level(2, 1, 1)
    second = [net.add("H", f"{host} HCA-2", 1) for host in ("cn001-", "cn002-")]
    for node, leaf in zip(second, ("leaf1", "leaf2")):
        node.name = node.name.replace("- ", " ")
        net.cable(net[leaf], node)
    live = simulate(net, net["cn001"].id)
    live.configure("-P", str(conf(live, "a=5 : ALL_CAS;")))
    text = live.fabscan("--trace", "cn001", "--to", "cn002").stdout
    assert "cn001 HCA-1 and cn002 HCA-1 can talk in partition 0x7FFF" in text
    assert "cn001 HCA-2 and cn002 HCA-2 CANNOT TALK" in text


def test_a_diff_names_each_port_once(tenants):
    tenants.fabscan("--save", "old.fab", "--with", "partitions")
    changed = TENANTS.replace("{cn004}", "{cn005}").replace("{cn006}", "{cn006}=full")
    tenants.configure("-P", str(conf(tenants, changed)))
    set_pkeys(tenants, "leaf1", [0x7FFF], switch_port=2)
    set_pkeys(tenants, "cn003", [0x8020, 0x7FFF])
    changes = tenants.report("--diff", "old.fab", status=1)["changes"]
    assert [row["detail"] for row in changes if row["kind"] == "pkeys-changed"] == [
        "cn003 HCA-1 moved 0x0020 from slot 1 to 0, moved 0x7FFF from slot 0 to 1",
        "cn004 HCA-1 left 0x0010",
        "cn005 HCA-1 joined 0x0010 (full)",
        "cn006 HCA-1 went from limited to full in 0x0020",
        "leaf1:2 left 0x0010",
    ]


def random_member(rng):
    port = rng.choice(list(NET.nodes.values())).port_guid()
    keyword = rng.choice("ALL ALL_CAS ALL_SWITCHES ALL_ROUTERS SELF NONE AL ALL_ ALL_S SE".split())
    name = rng.choice([f"{port:#x}", f"{port:#018X}", str(port), f"0{port:o}", keyword, keyword])
    return name + rng.choice(["", "", "=full", " = limited", "=both", "=f", "=limi", "=FULL", "="])


# A switch's table has eight slots, and a running OpenSM is slow to reuse one that it has freed: in
# the end it leaves P_Keys out. So the switches stay in every partition, and never hold one twice.
RANDOM_PKEYS = [1, 2, 0x10, 0x300, 0x7FFE, 0x7FFF]
SWITCHES_STAY = "".join(f"{pkey} : ALL_SWITCHES;\n" for pkey in RANDOM_PKEYS)


def random_definition(rng):
    pkey = rng.choice(RANDOM_PKEYS)
    number = rng.choice([f"{pkey:#x}", f"{pkey | 0x8000:#x}", str(pkey), f"0{pkey:o}"])
    name = rng.choice(["red", "blue", "a b", ""])
    head = rng.choice([f"{name}={number}", f"{name} = {number}", number, "Default"])
    flags = [
        "ipoib",
        "mtu=4",
        "sl=1",
        "defmember=full",
        "def=b",
        "defmember=limited",
        "defmember=x",
    ]
    text = ", ".join([head, *rng.sample(flags, rng.randrange(3))]) + rng.choice([":", " : ", ":\n"])
    for _ in range(rng.randrange(5)):
        text += random_member(rng) + rng.choice([",", " , ", "\n", ",\n\t", " # a; b:\n", ",,"])
        text += rng.choice([""] * 5 + ["mgid=ff12::1,sl=1,ALL=full\n"])
    return text + random_member(rng) + rng.choice([";\n", " ;\n\n", "; ", ";# end\n"])


@pytest.mark.parametrize("arguments", [[], ["--allow_both_pkeys"]])
def test_generated_files_mean_what_they_mean_to_opensm(simulate, arguments):
    """Each is audited after OpenSM has applied it, and again once the next has replaced it."""
    live, manager = with_master(simulate, TENANTS, *arguments)
    old_text, old = TENANTS, {row[:3]: row[3] for row in listed(live)}
    for seed in range(15 * int(os.environ.get("FABSCAN_SEED_FACTOR", "1"))):
        rng = random.Random(seed + 10**6 * len(arguments))
        text = SWITCHES_STAY + "".join(random_definition(rng) for _ in range(rng.randint(1, 7)))
        text += "witness=0x77 : {cn006}=both;\n" + (SWITCHES_STAY if arguments else "")
        conf(live, text)
        resweep(manager)
        assert "PARSE ERROR" not in manager.log(), text
        assert not audit(live, text, status=None)["findings"], text
        new = {row[:3]: row[3] for row in listed(live)}
        expected = {
            ("missing" if key not in new else "extra" if key not in old else "membership", *key[:2])
            for key in old.keys() | new.keys()
            if old.get(key) != new.get(key)
        }
        found = audit(live, old_text, status=int(bool(expected)))["findings"]
        assert {(row["rule"][5:], int(row["guid"], 16), row["port"]) for row in found} == expected
        old_text, old = text, new


@pytest.mark.parametrize(
    "text, cause",
    [
        ("a=5 : ALL;\nb=6 : cn002;\n", ":2: 'cn002' is not a port GUID"),
        ("a=5 : ALL\nb=6 : ALL;\n", "lack its semicolon?"),
        ("a=5 : defmember=full : ALL;\n", "flags go before the colon"),
        ("a=5 : 0002:c903:0000:0041;\n", "one number that starts with 0x"),
        ("a=5\n: ALL;\n", ":1: expected 'NAME=PKEY :'"),
        ("a=0xZ : ALL;\n", "'0xZ' is not a P_Key"),
        ("a=5 : all;\n", "'all' is not a port GUID"),
    ],
)
def test_what_opensm_rejects_is_an_error(simulate, text, cause):
    live = simulate(NET)
    path = conf(live, text)
    assert "PARSE ERROR" in live.configure("-P", str(path)).log()
    assert {row[2:4] for row in listed(live)} == {(0x7FFF, "full")}
    assert cause in live.fabscan("--check-partitions", path, status=2).stderr


@pytest.mark.parametrize(
    "text, pitfall",
    [
        (TENANTS.replace("\n", "\r\n"), ":1: OpenSM rejects a file whose lines end in CR"),
        (TENANTS.replace("{cn004} ;", "\n{cn004}\n;"), ":4: OpenSM 3.3 may ignore"),
        ("\ufeff# tenants\n" + TENANTS, "byte order mark"),
        (TENANTS + "c=7 : ALL_VCAS;\n", "only NVIDIA's OpenSM"),
        ("c=7 : mgid=ff12::1;\n" + TENANTS, "follows an MGID"),
    ],
)
def test_a_plain_file_that_trips_opensm_is_read_as_meant(simulate, text, pitfall):
    live, manager = with_master(simulate, TENANTS)
    result = audit(live, text, status=0)
    is_certain = "\r" in text or "\ufeff" in text
    assert rules(result) == ["pkey-file-rejected"] * is_certain
    assert pitfall in (messages(result) + result["check"]["remarks"])[0]
    conf(live, text)
    resweep(manager)
    result = audit(live, text, status=1)
    assert set(rules(result)) - {"pkey-file-rejected"} == {"pkey-missing", "pkey-membership"}
    assert "finds no file or rejects it" in result["check"]["remarks"][0]


def test_an_empty_file_makes_everyone_a_full_member(simulate):
    live, _ = with_master(simulate, "# nothing yet\n")
    assert "defines no partition" in audit(live, "# nothing yet\n", 0)["check"]["remarks"][0]


def test_findings_name_the_partition_and_the_line(simulate):
    live, _ = with_master(simulate, TENANTS)
    text = TENANTS.replace("{cn004}", "{cn005}").replace("{cn006}", "{cn006}=full")
    assert messages(audit(live, text, status=1)) == [
        "cn004 HCA-1 (on leaf2:1) should not be in red (0x0010)",
        "cn005 HCA-1 (on leaf2:2) should be in red (0x0010) by line 2",
        "cn006 HCA-1 (on leaf2:3) is limited in blue (0x0020) where line 3 makes it full",
    ]


def test_guids_that_opensm_passes_over(simulate):
    text = TENANTS + f"green=0x30 : {NET['cn002'].guid:#x}=full,\n 0x1234;\n"
    live, _ = with_master(simulate, text)
    result = audit(live, text, status=0)
    node, unknown = result["findings"]
    assert (node["rule"], node["name"], node["port"]) == ("pkey-unknown-guid", "cn002 HCA-1", 1)
    assert "node GUID of cn002" in node["message"] and GUIDS["cn002"][2:] in node["message"]
    assert unknown["message"].startswith("line 5 gives green (0x0030) to 0x0000000000001234")


def test_a_table_without_room(simulate):
    text = "".join(f"p{n}={n} : ALL=full;\n" for n in range(1, 9))
    live, _ = with_master(simulate, text)
    result = audit(live, text, status=1)
    assert {name for _, name, _ in findings(result)} == {"leaf1", "leaf2", "spine1"}
    assert all("its table is full, at 8 P_Keys" in message for message in messages(result))


def test_self_is_not_guessed_without_an_sm(tenants):
    result = audit(tenants, TENANTS, status=3)
    assert not result["findings"]
    assert "SELF" in result["check"]["undecided"][0] and "cn001" in result["check"]["undecided"][0]
    set_pkeys(tenants, "cn005", [0xFFFF, 0x0020])
    assert findings(audit(tenants, TENANTS, 1)) == [("pkey-membership", "cn005 HCA-1", 1)]
    text = TENANTS.replace("ALL, SELF=full", "ALL=full")
    tenants.configure("-P", str(conf(tenants, text)))
    assert audit(tenants, text, status=0)["check"]["verdict"] == "OK"


def test_a_pkey_left_to_opensm_is_not_guessed(simulate):
    text = TENANTS + "auto : {cn002}=full;\nauto : {cn003};\n"
    live, _ = with_master(simulate, text)
    result = audit(live, text, status=3)
    assert not result["findings"]
    assert result["check"]["undecided"] == [
        "who is in auto, since line 4 leaves its P_Key to OpenSM."
    ]
    assert findings(audit(live, text.replace("auto : {cn003}", "auto : {cn004}"), 1)) == [
        ("pkey-extra", "cn003 HCA-1", 1),
        ("pkey-missing", "cn004 HCA-1", 1),
    ]


def test_a_chosen_pkey_that_a_later_line_names(simulate):
    text = "auto : {cn002}=full;\nfirst=1 : {cn003}=full;\n"
    live, _ = with_master(simulate, text)
    assert live.report("--trace", "cn002", "--to", "cn003")["trace"]["shared_pkeys"] == [1]
    result = audit(live, text, status=3)
    assert not result["findings"] and "the two become one" in result["check"]["undecided"][0]


def test_a_source_without_the_tables_is_not_called_fine(tmp_path):
    path = write(tmp_path / "partitions.conf", "a=5 : ALL;\n")
    for arguments in (["--check=partitions"], ["--check-partitions", path], ["--list=partitions"]):
        assert "P_Key tables" in run("--load", SNAPSHOT, *arguments, status=3).stderr


def test_the_browser_shows_ports_and_partitions(tenants, tmp_path):
    need("tmux")
    tenants.fabscan("--save", "x.fab", "--with", "partitions", shim=ENFORCING)
    with Terminal(tmp_path, 100) as terminal:
        terminal.start([FABSCAN, "--load", str(tenants.directory / "x.fab")])
        terminal.wait("   checked ")
        terminal.press(terminal.wait(" P_Keys").partition(" P_Keys")[0][-1])
        terminal.wait("[all ports]", "3 partitions", "0x0010 full, 0x7FFF limited", "gateway")
        terminal.press("l", "l")
        terminal.wait("[0x0020]", "3 members: 1 full, 2 limited", "cn006", gone="cn002")
        terminal.press("Enter")
        terminal.wait("Partitions: 0x0020 full, 0x7FFF limited")
        terminal.press("q")
        terminal.wait("status=0")


def test_show_does_not_pass_over_its_own_unread_table(tenants):
    tenants.command("Error {cn006}[1] 100 22")
    assert [row["name"] for row in tenants.report("--show", "cn006", status=3)["unread"]] == [
        "cn006 HCA-1"
    ]
    tenants.fabscan("--show", "cn005")


def test_a_default_membership_that_opensm_does_not_know_is_named(tenants):
    path = conf(tenants, "red=0x10, defmember=FULL : ALL ;\n")
    remarks = tenants.report("--check-partitions", path, status=None)["check"]["remarks"]
    assert any(":1: OpenSM ignores 'defmember=FULL'" in line for line in remarks)


@pytest.mark.parametrize("flags, works", [("", False), (", indx0", True)])
def test_a_shared_partition_that_is_not_at_index_0(simulate, flags, works):
    live, _ = with_master(simulate, TENANTS.replace("red=0x10", "red=0x10" + flags))
    trace = ("--trace", "cn002", "--to", "cn004")
    assert live.report(*trace)["trace"]["pkey_index_0_works"] is works
    assert ("cn002 HCA-1 has 0x7FFF limited" in live.fabscan(*trace).stdout) is not works
    (remark,) = live.report("--check=partitions")["check"]["remarks"]
    assert "index 0" in remark and ("0x0010" in remark) is not works


@pytest.mark.parametrize("flags, has_group", [("", False), (", ipoib", True)])
def test_a_file_without_an_ipoib_group(simulate, flags, has_group):
    text = f"Default=0x7fff{flags} : ALL=full ;\n"
    live, _ = with_master(simulate, text)
    assert ("ff12:401b" in live.tool("saquery", "-g")) is has_group
    assert ("no broadcast group" in str(audit(live, text, 0)["check"]["remarks"])) is not has_group
