"""Firmware, bit errors and modules, from modelled agents in front of ibsim."""

import re
import subprocess

import pytest
from hardware import (
    BAD_VALUE,
    GET_REGISTER,
    NO_SUCH_REGISTER,
    PDDR,
    PLIB,
    PMA,
    PMLP,
    PPCNT,
    SMP,
    UNSUPPORTED,
    VENDOR,
    Hardware,
    fields_of,
    optical,
    pack,
    rule,
)
from harness import FABSCAN, SNAPSHOT, findings, need, report, run
from testbed import nets
from testbed.terminal import Terminal

LEAF_PORTS = 8  # three hosts, then the uplink


def build(simulate, net):
    live = simulate(net)
    live.configure()
    return Hardware(live, net)


@pytest.fixture
def fabric(simulate):
    return build(simulate, nets.two_level(leaves=2, spines=1, hosts=3))


def firmware(fabric, status=0):
    rows = fabric.report("--list", "firmware", status=status)["firmware"]
    return {row["name"].split()[0]: row for row in rows}


def phy(fabric, status=0):
    rows = fabric.report("--list", "phy", status=status)["phy"]
    return {(row["name"].split()[0], row["port"]): row for row in rows}


def figures(output):
    """What infiniband-diags prints, by name."""
    return dict(re.findall(r"^(\w+):[. ]*(.*)$", output, re.M))


def number(mad, start, end):
    return int.from_bytes(mad[start:end], "big")


def is_for_hardware(mad):
    attribute = number(mad, 16, 18)
    return mad[1] == VENDOR or attribute >= 0xFF00 or attribute in (0x33, 0x1F)


def test_a_sound_fabric_has_no_finding_and_nothing_unknown(fabric):
    result = fabric.report("--check=firmware,phy", "--strict")
    assert result["check"]["verdict"] == "OK" and result["check"]["checked"] == ["firmware", "phy"]
    assert [line for line in result["check"]["remarks"] if "1e-12" not in line] == []


def test_firmware_is_read_as_vendstat_reads_it(fabric):
    fabric["cn002"].psid, fabric["cn002"].uptime = b"DEL0000000000010", 0x01020304
    fabric["cn003"].version, fabric["cn003"].has_narrow_version = (2, 42, 50), True
    fabric.net["cn003"].device_id = 0x673C  # vendstat goes by a list of devices
    rows = firmware(fabric)
    for name in ("leaf1", "cn002", "cn003"):
        theirs, ours = figures(fabric.tool("vendstat", "-N", fabric.lids[name])), rows[name]
        versions = [
            [*map(int, text.split("."))] for text in (theirs["fw_version"], ours["version"])
        ]
        assert versions[0] == versions[1] == list(fabric[name].version)
        assert theirs["fw_psid"][1:-1][:16] == ours["psid"] == fabric[name].psid.decode()
        assert int(theirs["hw_uptime"], 16) == ours["uptime_seconds"] == fabric[name].uptime


def test_fec_is_read_as_smpquery_and_perfquery_read_it(fabric):
    fabric["leaf1"].has_registers = False
    modes = {1: (1, "Fire code"), 2: (2, "RS(528,514)"), 3: (4, "RS(544,514)")}
    for at, (code, _) in modes.items():
        port = fabric["leaf1"].ports[at]
        port.fec, port.corrected, port.uncorrectable = code, 70000 + at, 300 + at
    fabric["leaf1"].ports[3].corrected = 1 << 40
    fabric["leaf1"].ports[4].fec = 3  # sources differ on the layout of its counters
    rows, lid = phy(fabric), fabric.lids["leaf1"]
    for at, (code, name) in modes.items():
        ours = rows["leaf1", at]
        assert figures(fabric.tool("smpquery", "PIE", lid, at))["FECModeActive"] == str(code)
        assert (ours["fec"], ours["fec_saturated"], ours["raw_ber"]) == (name, at == 3, None)
        theirs = figures(fabric.tool("perfquery", "-T", lid, at))
        for key, word in ("fec_corrected", "FECCorrectable"), ("fec_uncorrectable", "FECUncorr"):
            blocks = [int(v) for k, v in theirs.items() if word in k and "Block" in k]
            assert ours[key] == sum(blocks) > 300
    assert (rows["leaf1", 4]["fec"], rows["leaf1", 4]["fec_corrected"]) == ("RS(271,257)", None)


@pytest.mark.parametrize("has_plib", [True, False])
def test_registers_are_read_as_mstflint_defines_them(fabric, has_plib):
    fabric["leaf2"].has_plib = has_plib
    port = fabric["leaf2"].ports[2]
    port.raw, port.effective, port.symbol = (3, 6), (12, 14), (7, 16)
    port.vendor_fec, port.corrected, port.uncorrectable = 13, (1 << 40) + 5, (1 << 33) + 6
    port.module.update(
        vendor_name=b"SIXTEEN-LETTERS!",
        vendor_pn=b"MMA4Z00-NS",
        vendor_sn=b"MT2243FT0ABCDEFG",
        vendor_rev=b"A1B2",
        fw_version=0x41414141,
        cable_type=2,
        cable_identifier=8,
        cable_length=25,
        temperature=-5 * 256 - 128,
        voltage=32750,
        rx_power_lane2=-7,
        tx_power_lane3=-4,
        rx_power_lane4=-30,  # not a lane of this link
    )
    far = fabric["cn005"].ports[1].module["vendor_sn"].decode()
    assert phy(fabric)["leaf2", 2] == {
        "name": "leaf2",
        "port": 2,
        "guid": f"{fabric.net['leaf2'].guid:#018x}",
        "peer_name": "cn005 HCA-1",
        "peer_port": 1,
        "fec": "RS(271,257)+PLR",
        "raw_ber": 3e-6,
        "effective_ber": 1.2e-13,
        "symbol_ber": 7e-16,
        "fec_corrected": (1 << 40) + 5,
        "fec_uncorrectable": (1 << 33) + 6,
        "fec_saturated": False,
        "medium": "transceiver",
        "vendor": "SIXTEEN-LETTERS!",
        "part": "MMA4Z00-NS",
        "serial": "MT2243FT0ABCDEFG",
        "peer_serial": far,
        "length_m": 2.5,
        "temperature_c": -5.5,
        "supply_v": 3.275,
        "rx_power_dbm": -7 if has_plib else None,  # PMLP goes by local number only
        "tx_power_dbm": -4 if has_plib else None,
        "alarm": None,
    }


def test_what_a_device_leaves_empty_is_unknown(fabric):
    ports = fabric["leaf1"].ports
    ports[1].raw = ports[1].effective = ports[1].symbol = (0, 0)
    ports[2].raw = ports[2].effective = ports[2].symbol = (0, 0)
    lanes = {f"phy_raw_errors_lane{lane}": 10**8 for lane in range(4)}
    ports[2].counts = {"phy_received_bits": 10**15, "phy_symbol_errors": 30, **lanes}
    ports[1].module.update(cable_type=3, cable_length=2)
    ports[2].module.update(monitor_cap_mask=0)
    ports[3].module.update(monitor_cap_mask=0x0A, vendor_sn=b"\xff" * 16)
    rows = phy(fabric)
    keys = "raw_ber effective_ber symbol_ber temperature_c rx_power_dbm tx_power_dbm".split()
    assert [[rows["leaf1", at][key] for key in keys] for at in (1, 2, 3)] == [
        [None, None, None, None, None, None],
        [4e-7, None, 3e-14, 45, -2, -2],
        [2e-8, 0, 0, None, -2, None],
    ]
    assert rows["leaf1", 3]["serial"] is None and ("leaf1", 5) not in rows
    assert "The BER is unknown at 1 of 16 ports" in fabric.fabscan("--check=phy").stdout


def test_every_request_is_a_get_and_zero_but_for_its_indices(fabric):
    fabric["leaf2"].has_plib = fabric["cn002"].has_registers = False
    fabric["cn003"].first_rules = [rule(VENDOR, 0x01, status=UNSUPPORTED)]
    for name in ("leaf1", "leaf2"):
        fabric[name].ports[1].module["cable_identifier"] = 8
    fabric.fabscan("--check=firmware,phy")
    # Each register's layout, and the fields that may be set. mstflint must call each an index.
    address = ["local_port", "lp_msb"]
    registers = {
        PLIB: ("plib_reg_ext", address),
        PMLP: ("pmlp_reg_ext", address),
        PPCNT: ("ppcnt_reg_ext", [*address, "pnat", "grp"]),
        PDDR: ("pddr_reg_ext", [*address, "pnat", "page_select"]),
    }
    seen = set()
    for _, mad in fabric.requests():
        assert mad[3] == 0x01
        if not is_for_hardware(mad):
            continue
        kind, allowed = (mad[1] & 0x7F, number(mad, 16, 18)), bytearray(256)
        allowed[:24] = b"\xff" * 24
        if kind == (VENDOR, GET_REGISTER):
            layout, names = registers[number(mad, 20, 24)]
            assert {fields_of(layout)[name][2] for name in names} == {"INDEX"}
            allowed[36:44] = pack(layout, **dict.fromkeys(names, -1))[:8]
            assert mad[37] not in (0, 255)
            kind = (layout, mad[39] if layout == "ppcnt_reg_ext" else mad[43])
        elif kind[0] == SMP:
            allowed[32:36], allowed[128:192] = b"\xff" * 4, b"\xff" * 64  # its route
        elif kind[0] == PMA:
            allowed[65] = 0xFF
        assert [at for at in range(256) if mad[at] & ~allowed[at]] == [], mad.hex()
        seen.add(kind)
    assert seen == {
        *((SMP, attribute) for attribute in (0x33, 0xFF17, 0xFF20, 0xFF90, 0xFFB0)),
        *((PMA, 0x1F), (VENDOR, 0x01), (VENDOR, 0x17), ("plib_reg_ext", 0)),
        *(
            ("ppcnt_reg_ext", 0x12),
            ("ppcnt_reg_ext", 0x16),
            ("pddr_reg_ext", 0),
            ("pddr_reg_ext", 3),
            ("pmlp_reg_ext", 0),
        ),
    }


def test_nothing_of_this_is_sent_unasked(fabric, tmp_path):
    for arguments in (["--check"], ["--save", tmp_path / "a.fab"], ["--export", "prometheus"]):
        fabric.fabscan(*arguments, status=None)
        assert [mad for _, mad in fabric.requests() if is_for_hardware(mad)] == []
    for arguments in (["--check=all"], ["--with", "all", "--save", tmp_path / "b.fab"]):
        fabric.fabscan(*arguments, status=None)
        attributes = {number(mad, 16, 18) for _, mad in fabric.requests() if is_for_hardware(mad)}
        assert 0x17 in attributes and not attributes & {GET_REGISTER, 0x33, 0x1F}


def test_only_what_a_device_announces_is_asked(fabric):
    fabric["leaf1"].abilities, fabric["leaf1"].has_registers = 0, False
    del fabric.rules_for_all[0]  # PortInfo's bits for PortInfoExtended
    rows = firmware(fabric)
    assert [rows[name]["adaptive_routing"] for name in ("leaf1", "leaf2")] == [None, False]
    text = fabric.fabscan("--check=phy").stdout
    assert "The BER is unknown at 4 of 16 ports" in text and "FEC mode is unknown at 4" in text
    asked = {number(m, 16, 18) for n, m in fabric.requests() if n == "leaf1" and is_for_hardware(m)}
    assert asked == {0xFF17, 0x01, 0x17}


def test_refusals_are_unknown_and_silence_is_a_hole(fabric):
    fabric["leaf1"].first_rules = [rule(VENDOR, GET_REGISTER, PDDR, status=NO_SUCH_REGISTER)]
    fabric["cn004"].first_rules = [rule(VENDOR, GET_REGISTER, PPCNT, status=BAD_VALUE)]
    rows = phy(fabric)
    assert (rows["leaf1", 1]["serial"], rows["leaf1", 1]["raw_ber"]) == (None, 2e-8)
    assert rows["cn004", 1]["serial"] and rows["cn004", 1]["raw_ber"] is None
    fabric["leaf2"].first_rules = [rule(VENDOR, GET_REGISTER, PDDR, data=b"\x55" * 99)]
    fabric["cn002"].first_rules = [rule(SMP, 0x33, deed="ignore")]
    text = fabric.fabscan("--check=phy", "--timeout", 20, status=3).stdout
    assert "of leaf2: the answer made no sense" in text and "(on leaf1:2): no answer" in text


def test_a_fabric_that_tells_nothing_is_not_called_fine(demo):
    for area in ("firmware", "phy"):
        result = demo.report(f"--check=links,{area}", status=3)["check"]
        assert (result["verdict"], result["skipped"]) == ("INCOMPLETE", [area])
    result = demo.report("--check=all", "--ignore", "sm-no-master")["check"]
    assert "firmware" in result["skipped"] and "37 of 37 nodes" in " ".join(result["remarks"])
    rows = demo.report("--list", "firmware", status=3)["firmware"]
    assert {row["version"] for row in rows} == {None}
    assert "no answer" in demo.fabscan("--list", "firmware", status=3).stdout
    assert report("--load", SNAPSHOT, "--check=phy", status=3)["check"]["skipped"] == ["phy"]


def test_firmware_needs_no_subnet_manager(simulate):
    net = nets.two_level(leaves=2, spines=1, hosts=3)
    fabric = Hardware(simulate(net), net)
    row = firmware(fabric)["cn006"]
    assert [row[key] for key in ("version", "psid", "uptime_seconds")] == [
        "20.39.1002",
        "MT_0000000223",
        1_000_000,
    ]
    assert phy(fabric, status=3)["leaf2", 4]["fec"] == "RS(544,514)"
    assert {mad[1] for _, mad in fabric.requests()} == {0x81}
    assert "LID routing does not reach it" in fabric.fabscan("--check=phy", status=3).stdout


def test_firmware_is_compared_among_like_boards(fabric):
    fabric["cn001"].version = (20, 40, 1000)
    fabric["cn002"].version = (20, 9, 1002)
    fabric["cn005"].psid, fabric["cn005"].version = b"HPE0000000001", (20, 28, 1)
    fabric["cn006"].psid, fabric["cn006"].version = b"", (20, 28, 2)
    fabric["leaf1"].version = (27, 2012, 10)
    fabric["spine1"].psid = b"MT_0000000062"
    result = fabric.report("--check=firmware")
    assert [row["message"] for row in result["findings"]] == [
        "cn002 HCA-1 (on leaf1:2) runs 20.9.1002, older than the 20.39.1002 on 2 of the 4 nodes "
        "with PSID MT_0000000223",
        "leaf2 runs 27.2010.6102, older than the 27.2012.0010 on 1 of the 2 nodes with PSID "
        "MT_0000000063",
        "cn001 HCA-1 (on leaf1:1) runs 20.40.1000, newer than the 20.39.1002 on 2 of the 4 nodes "
        "with PSID MT_0000000223",
    ]
    assert "1 node without a PSID" in result["check"]["remarks"][0]
    waivers = ["--ignore", "firmware-mixed:cn*", "--ignore", "firmware-mixed:leaf2"]
    fabric.fabscan("--check=firmware", "--strict", *waivers)


def test_routes_say_whether_they_adapt(fabric):
    def note():
        both = [
            fabric.fabscan("--with", "firmware", *action).stdout
            for action in (["--check=routes", "-v"], ["--trace", "cn001", "--to", "cn006"])
        ]
        notes = {re.search(r"\S.*daptive routing.*", text)[0] for text in both}
        assert len(notes) == 1
        return notes.pop()

    assert note() == "Adaptive routing is off on every switch."
    fabric["spine1"].abilities = 0
    assert "off on 2 of the switches, and unknown on the rest" in note()
    fabric["leaf1"].adaptive = True
    assert "on at 1 of 3 switches" in note()
    fabric["leaf2"].adaptive = fabric["spine1"].adaptive = fabric["cn002"].virtual = True
    fabric["spine1"].abilities = 1 << 2
    assert "on at every switch" in note()
    assert [name for name, row in firmware(fabric).items() if row["virtualization"]] == ["cn002"]


def test_a_device_s_own_marks_are_believed(simulate, tmp_path):
    net = nets.two_level(leaves=2, spines=1, hosts=3)
    net.cable(net["leaf1"], net.add("H", "renamed", 1), a_port=LEAF_PORTS)
    net.cable(net["leaf2"], net["spine1"], a_port=LEAF_PORTS)
    fabric = build(simulate, net)
    fabric["renamed"].ports[1].marks = (0, 0x81)
    fabric["cn002"].ports[1].marks = (0, 0x83)  # a gateway
    fabric["leaf2"].ports[LEAF_PORTS].marks = (0x80, 0)
    fabric.fabscan("--with", "phy", "--save", tmp_path / "a.fab")
    saved = report("--load", tmp_path / "a.fab", "--summary", "--list", "firmware,phy")
    assert saved["summary"]["aggregation_nodes"] == 1
    assert "renamed" not in [row["name"] for row in saved["firmware"] + saved["phy"]]
    assert LEAF_PORTS not in [row["port"] for row in saved["phy"]]


def spoil(fabric):
    def errors(name, at, raw, after):
        port = fabric[name].ports[at]
        port.raw, port.effective, port.symbol = raw, after, after

    errors("leaf1", 1, (1, 5), (2, 11))
    errors("cn001", 1, (1, 5), (5, 11))
    errors("spine1", 2, (4, 5), (3, 9))
    errors("leaf1", 3, (9, 5), (1, 12))  # at the limit
    fabric["leaf2"].ports[1].module["temperature"] = 83 * 256


def test_bad_links_are_ranked_and_named_with_their_serials(fabric):
    spoil(fabric)
    resending = fabric["leaf2"].ports[3], fabric["cn006"].ports[1]
    for port in resending:
        port.vendor_fec, port.effective = 12, (1, 10)
    rows = [row for row in fabric.report("--check=phy")["findings"] if row["rule"] == "ber-high"]
    assert [(row["name"], row["port"]) for row in rows] == [("spine1", 2), ("cn001 HCA-1", 1)]
    serial = fabric["spine1"].ports[2].module["vendor_sn"].decode()
    assert rows[0]["message"] == (
        "spine1:2 to leaf2:4: symbol BER 3e-9; "
        f"the cable is Mellanox MFS1S00-H010E, serial {serial}"
    )
    assert "5e-11, and 2e-11 at the far end" in rows[1]["message"]
    assert list(phy(fabric))[:8] == [
        *(("spine1", 2), ("leaf2", 4), ("cn001", 1), ("leaf1", 1)),
        *(("leaf2", 1), ("cn004", 1), ("leaf1", 3), ("cn003", 1)),
    ]
    for port in resending:
        port.vendor_fec = 7
    for limit, count in ("1e-13", 4), ("1e-12", 3), ("1e-9", 1):
        result = fabric.report("--check=phy", "--ber-limit", limit, "--ignore", "module-alarm")
        assert len(result["findings"]) == count and "(--ber-limit)" in result["check"]["remarks"][0]


def test_interleaved_codes_are_known_with_their_retransmission(fabric):
    for at, code in (1, 4), (2, 5), (3, 8):
        port = fabric["leaf1"].ports[at]
        port.vendor_fec, port.fec, port.effective = code, 99, (1, 10)
    rows = phy(fabric)
    assert [rows["leaf1", at]["fec"] for at in (1, 2, 3)] == [
        "RS(544,514)",
        "RS(544,514)+PLR",
        "RS(544,514)+PLR",
    ]
    assert findings(fabric.report("--check=phy")) == [("ber-high", "leaf1", 1)]


@pytest.mark.parametrize("limit", ["0", "1", "12", "-1e-12", "1e-12x", "nan"])
def test_a_limit_must_be_a_ratio(limit):
    assert "such as 1e-12" in run("--check=phy", f"--ber-limit={limit}", status=2).stderr


def test_modules_are_held_to_their_own_limits(fabric):
    leaf1, leaf2 = fabric["leaf1"].ports, fabric["leaf2"].ports
    leaf1[1].module.update(rx_power_lane2=-15, rx_power_lane3=-14)
    leaf1[1].module.update(cable_type=2, vendor_sn=b"NEAR")
    leaf1[2].module.update(tx_power_lane0=7, voltage=30000)
    for at in (3, 4):  # one module with two ports
        leaf1[at].module.update(temperature=71 * 256, temperature_high_th=70 * 256, vendor_sn=b"TW")
    leaf1[5].module = {**optical("UNLINKED"), "temperature": 90 * 256}
    # None of these is a fault.
    leaf2[1].module.update(temperature=80 * 256, rx_power_lane0=-13)
    leaf2[2].module.update(temperature=99 * 256, temperature_high_th=0, temperature_low_th=0)
    leaf2[3].module.update(rx_power_lane3=-40, tx_power_lane3=-40)
    leaf2[5].module = {**optical("SPARE"), "rx_power_lane0": -30}
    rows = fabric.report("--check=phy")["findings"]
    assert [(row["name"], row["port"]) for row in rows] == [("leaf1", at) for at in (1, 2, 3, 5)]
    assert "receive power -15 dBm on lane 2, below its limit of -13 dBm" in rows[0]["message"]
    assert "serial NEAR, and at the far end serial MT" in rows[0]["message"]
    assert "3 V, below its limit of 3.1 V; transmit power 7 dBm on lane 0, above" in str(rows[1])
    assert phy(fabric)["leaf2", 5]["serial"] == "SPARE"


def twin_port_module(fabric, **readings):
    """One OSFP in leaf1's first two ports."""
    first, second = (fabric["leaf1"].ports[at] for at in (1, 2))
    first.module = second.module = {**optical("TWIN"), "cable_identifier": 8, **readings}
    second.lanes = (4, 5, 6, 7)
    return first, second


def test_each_port_of_a_module_has_its_own_light(fabric):
    first, second = twin_port_module(fabric, rx_power_lane1=-20)
    assert findings(fabric.report("--check=phy")) == [("module-alarm", "leaf1", 1)]
    first.module.update(rx_power_lane1=0, rx_power_lane6=-20, tx_power_lane4=-5)
    assert findings(fabric.report("--check=phy")) == [("module-alarm", "leaf1", 2)]
    first.rx_lanes, second.rx_lanes = (7, 6, 5, 4), (3, 2, 1, 0)
    rows = phy(fabric)
    powers = [[rows["leaf1", at][f"{way}_power_dbm"] for way in ("rx", "tx")] for at in (1, 2)]
    assert powers == [[-20, -2], [-2, -5]] and "on lane 1" in rows["leaf1", 1]["alarm"]


@pytest.mark.parametrize("lanes", [(), (0, 0, 0, 0), (4, 5), (6, 7, 8, 9)])
def test_light_that_may_be_another_port_s_is_unknown(fabric, lanes):
    first, second = twin_port_module(fabric, rx_power_lane1=-20, cable_identifier=0)
    wide, own = fabric["leaf2"].ports[1], fabric["leaf2"].ports[2]
    wide.module.update(cable_identifier=8, rx_power_lane1=-20)
    own.module.update(rx_power_lane1=-20)
    first.lanes = second.lanes = wide.lanes = own.lanes = lanes
    result = fabric.report("--check=phy")
    assert findings(result) == [("module-alarm", "leaf2", 2)]
    assert "optical power is unknown at 3 of 16 ports" in str(result["check"]["remarks"])


def test_light_is_judged_without_the_mask_of_monitors(fabric):
    def every_lane(way, power):
        return {f"{way}_power_lane{lane}": power for lane in range(4)}

    modules = [fabric["leaf1"].ports[at].module for at in (1, 2, 3, 4)]
    for module in modules:
        module["monitor_cap_mask"] = 0
    modules[0].update(rx_power_lane1=-20)
    modules[1].update(every_lane("rx", 0), rx_power_high_th=-1)
    modules[2].update(every_lane("tx", -40))
    modules[3].update(rx_power_lane1=-20, rx_power_high_th=0, rx_power_low_th=0)
    assert findings(fabric.report("--check=phy")) == [("module-alarm", "leaf1", 1)]
    rows = phy(fabric)
    assert rows["leaf1", 2]["rx_power_dbm"] is rows["leaf1", 3]["tx_power_dbm"] is None


def test_fec_modes_are_compared_from_one_source(fabric):
    fabric["cn001"].ports[1].vendor_fec = 13
    fabric["cn002"].has_registers, fabric["cn002"].ports[1].fec = False, 2
    fabric["cn003"].has_registers, fabric["leaf1"].ports[3].vendor_fec = False, 12
    fabric["cn004"].ports[1].vendor_fec = 6  # the same code, interleaved
    fabric["cn005"].ports[1].vendor_fec = 12  # the same code, with retransmission
    fabric["cn006"].ports[1].vendor_fec = 0  # left empty
    result = fabric.report("--check=phy")
    assert findings(result) == [("fec-mismatch", "leaf1", 1), ("fec-mismatch", "leaf1", 2)]


def test_snapshots_keep_it_all_and_diff_tells_what_changed(fabric, tmp_path):
    before, lists = tmp_path / "before.fab", ["--list", "firmware,phy"]
    fabric["leaf1"].ports[2].module["vendor_pn"] = b'a"\\\x1b[2J\n\xfe'
    live = fabric.report(*lists, "--save", before)
    saved = report("--load", before, *lists)
    assert (saved["firmware"], saved["phy"]) == (live["firmware"], live["phy"])
    assert "\x1b" not in run("--load", before, *lists).stdout
    assert fabric.report("--with", "phy", "--diff", before)["changes"] == []

    fabric["cn002"].version, fabric["cn002"].uptime = (20, 40, 1000), 90
    fabric["spine1"].adaptive = True
    fabric["leaf1"].ports[1].module["vendor_sn"] = b"NEW"
    fabric["leaf1"].ports[5].module = optical("SPARE")
    fabric["leaf2"].ports[1].vendor_fec = 13
    fabric["leaf2"].ports[2].symbol = (1, 13)
    fabric["leaf2"].ports[3].symbol = (1, 17)  # too few to tell of
    fabric["cn006"].first_rules = [rule(VENDOR, GET_REGISTER, status=NO_SUCH_REGISTER)]
    assert len(fabric.report("--diff", before, status=1)["changes"]) == 3  # phy only by name
    changes = fabric.report("--with", "phy", "--diff", before, status=1)["changes"]
    assert [(row["kind"], row["name"], row["port"], row["new"]) for row in changes] == [
        ("node-restarted", "cn002 HCA-1", None, 90),
        ("firmware-changed", "cn002 HCA-1", None, "20.40.1000"),
        ("firmware-changed", "spine1", None, "on"),
        ("module-changed", "leaf1", 1, "NEW"),
        ("module-changed", "leaf1", 5, "SPARE"),
        ("fec-changed", "leaf2", 1, "RS(271,257)+PLR"),
        ("ber-grew", "leaf2", 2, "1e-13"),
    ]


def test_uncorrectable_blocks_that_grow_are_reported(fabric, tmp_path):
    before, leaf1, leaf2 = tmp_path / "before.fab", fabric["leaf1"].ports, fabric["leaf2"].ports
    fabric["cn004"].has_registers = False
    ports = [*leaf1.values(), *leaf2.values(), *(fabric[n].ports[1] for n in ("cn004", "cn005"))]
    for port in ports:
        port.uncorrectable = 10
    leaf2[3].vendor_fec = 12
    assert fabric.report("--check=phy", "--save", before)["findings"] == []
    for port in leaf1[1], leaf1[3], leaf1[4], leaf2[3], *ports[-2:]:
        port.uncorrectable = 17
    leaf1[2].uncorrectable = 4  # cleared
    leaf1[3].corrected = 5  # cleared, and past its old value
    fabric["spine1"].ports[1].module["vendor_sn"] = b"NEW"  # the far end of leaf1:4
    fabric["cn005"].has_registers = False  # another counter
    rows = fabric.report("--check=phy", "--baseline", before)["findings"]
    rows = {(r["name"], r["port"]): r for r in rows if r["rule"] == "fec-uncorrectable"}
    assert {place: row["severity"] for place, row in rows.items()} == {
        ("leaf1", 1): "warning",
        ("cn004 HCA-1", 1): "warning",
        ("leaf2", 3): "info",
    }
    assert "blocks +7 since the baseline; the cable is" in rows["leaf1", 1]["message"]
    changes = fabric.report("--with", "phy", "--diff", before, status=1)["changes"]
    grown = {(row["name"], row["port"]) for row in changes if row["kind"] == "errors-grew"}
    assert grown == set(rows)


def test_a_sample_judges_blocks_by_their_growth_alone(fabric, tmp_path):
    fabric["leaf1"].ports[1].uncorrectable = 10
    fabric["leaf2"].has_registers = False
    assert fabric.report("--check=phy", "--sample", "0.05")["findings"] == []
    fabric.fabscan("--with", "phy", "--save", tmp_path / "a.fab")
    text = run("--load", tmp_path / "a.fab", "--check=phy", "--sample", "1", status=3).stdout
    assert "whether uncorrectable FEC blocks grow on 16 ports" in text


def test_a_sample_is_taken_or_said_to_be_idle(fabric, tmp_path):
    saved = tmp_path / "a.fab"
    fabric.fabscan("--with", "all,phy", "--sample", "0.05", "--save", saved)
    assert report("--load", saved, "--check=counters,phy", "--sample", "1")["complete"]
    assert "0 of them while it was watched" in run("--load", saved, "--show", "leaf1:1").stdout
    for arguments in (["--with", "all"], ["--check=links"], ["--diff", saved], ["--list", "nodes"]):
        assert "no effect" in fabric.fabscan(*arguments, "--sample", "30").stderr
    copy = ["--load", saved, "--save", tmp_path / "b.fab"]
    assert "no effect" in run(*copy, "--sample", "30").stderr


def test_prometheus(fabric):
    need("promtool")
    spoil(fabric)
    fabric["leaf1"].ports[2].module["vendor_pn"] = b'a"\\\n'
    fabric["cn006"].has_registers = False
    text = fabric.fabscan("--with", "phy", "--export", "prometheus").stdout
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    for sample in (
        r'port_symbol_ber\{.*"spine1",port="2"\} 3e-09',
        r'module_temperature_celsius\{.*"leaf2",port="1"\} 83',
        r'firmware_info\{.*"leaf1",psid="MT_0000000063",version="27.2010.6102"\} 1',
        r'findings\{rule="ber-high",severity="warning"\} 2',
        r'findings\{rule="firmware-mixed",severity="warning"\} 0',
    ):
        assert re.search(f"^fabscan_{sample}$", text, re.M), sample
    assert not re.search(r"_ber\{.*cn006", text)


def test_show_and_the_browser(fabric, tmp_path):
    spoil(fabric)
    fabric.fabscan("--with", "phy", "--save", tmp_path / "a.fab")
    assert "27.2010.6102, PSID" in run("--load", tmp_path / "a.fab", "--show", "leaf2").stdout
    text = run("--load", tmp_path / "a.fab", "--show", "spine1:2").stdout
    assert "BER raw 4e-5, effective 3e-9" in text and "1 0 -1 -2 dBm (limits -13 to 5)" in text
    assert "BER raw 1e-5" in fabric.fabscan("--with", "phy", "--show", fabric.lids["cn001"]).stdout
    need("tmux")
    with Terminal(tmp_path) as terminal:
        terminal.start([FABSCAN, "--load", str(tmp_path / "a.fab")], None)
        screen = terminal.wait("   checked ", "ber-high", "BER 3e-9")
        for tab, shown in ("Firm", "20.39.1002"), ("Phy", "3e-9  MT2034FT"):
            terminal.press(re.search(rf"(\d) ?{tab}", screen)[1])
            terminal.wait(shown)
        terminal.press("q")
        terminal.wait("status=0")


def test_nodes_that_tell_nothing_are_not_fine_and_the_sm_is_not_tried(simulate):
    """ibsim answers no vendor's query, and its library crashes an OpenSM that is sent one."""
    live = simulate(nets.two_level(2, 1, 1))
    live.start_master(live.ids["cn002"])
    result = live.fabscan("--list", "firmware", "--where", "version<20.39", status=3)
    assert "The firmware of 5 of 5 nodes is unknown" in result.stderr
    assert live.report("--summary")["summary"]["master"] == "cn002 HCA-1"


def test_a_check_says_that_it_passed_over_the_phy_that_was_read(fabric):
    fabric.report("--save", "x.fab", "--with", "phy")
    text = run("--load", fabric.live.directory / "x.fab", "--check=all", status=None).stdout
    assert "Read, and not checked: --check=phy" in text
