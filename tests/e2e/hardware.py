"""The vendor's agents, which ibsim lacks, as a script for tests/shim/hardware.c.

Registers are laid out by field name from mstflint's own definitions, so no offset in them comes
from fabscan. The other attributes are laid out here, and read back by infiniband-diags.
"""

import functools
import struct
import subprocess
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import SHIM, need
from testbed.simulator import tool

DEFINITIONS = Path("/usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb")
SMP, PMA, VENDOR = 0x01, 0x04, 0x0A
ANY = -1
UNSUPPORTED, NO_SUCH_REGISTER, BAD_VALUE = 0x0C, 0x14, 0x1C
GET_REGISTER, PMLP, PPCNT, PLIB, PDDR = 0x51, 0x5002, 0x5008, 0x500A, 0x5031
NO_ERRORS = (15, 255)


@functools.cache
def definitions():
    if not DEFINITIONS.exists():
        pytest.skip("mstflint is not installed")
    return {node.get("name"): node for node in ElementTree.parse(DEFINITIONS).iter("node")}


def bits(text):
    """mstflint writes "0x4.16" for four bytes and sixteen bits."""
    whole, part = text.split(".")
    return int(whole, 16) * 8 + int(part)


@functools.cache
def fields_of(layout):
    """Each field's last bit, counted from the layout's first; its width; and its kind of access."""
    found = {}
    for each in definitions()[layout].iter("field"):
        offset, width = bits(each.get("offset")), bits(each.get("size"))
        end = offset + width if width >= 32 else offset // 32 * 32 + 32 - offset % 32
        found[each.get("name")] = (end, width, each.get("access"))
    return found


def pack(layout, **values):
    size, whole = bits(definitions()[layout].get("size")), 0
    for name, value in values.items():
        if name not in fields_of(layout):  # a counter in two halves
            halves = {f"{name}_high": value >> 32, f"{name}_low": value}
            whole |= int.from_bytes(pack(layout, **halves), "big")
            continue
        end, width, _ = fields_of(layout)[name]
        if isinstance(value, bytes):
            value = int.from_bytes(value.ljust(width // 8), "big")
        whole |= (value & (1 << width) - 1) << size - end
    return whole.to_bytes(size // 8, "big")


def lay_out(size, *pieces):
    """From (offset, struct format, values...)."""
    data = bytearray(size)
    for offset, form, *values in pieces:
        struct.pack_into(f">{form}", data, offset, *values)
    return bytes(data)


def optical(serial):
    """A sound active cable of 10 m, in the names and units of mstflint's module page."""
    lanes = {f"{way}_power_lane{lane}": 1 - lane for way in ("rx", "tx") for lane in range(4)}
    return {
        "cable_type": 1,
        "cable_length": 10,
        "vendor_name": b"Mellanox",
        "vendor_pn": b"MFS1S00-H010E",
        "vendor_sn": serial.encode(),
        "monitor_cap_mask": 0x1F,
        "temperature": 45 * 256,
        "temperature_high_th": 80 * 256,
        "temperature_low_th": -10 * 256,
        "voltage": 33000,
        "voltage_high_th": 35000,
        "voltage_low_th": 31000,
        "rx_power_high_th": 5,
        "rx_power_low_th": -13,
        "tx_power_high_th": 6,
        "tx_power_low_th": -11,
        **lanes,
    }


@dataclass
class Port:
    module: dict
    fec: int = 4  # as PortInfoExtended numbers it
    vendor_fec: int = 7
    raw: tuple = (2, 8)  # coefficient and magnitude
    effective: tuple = NO_ERRORS
    symbol: tuple = NO_ERRORS
    counts: dict = field(default_factory=dict)
    corrected: int = 1000
    uncorrectable: int = 0
    marks: tuple = (0, 0)  # bytes 44 and 47 of the vendor's PortInfo
    lanes: tuple = (0, 1, 2, 3)  # of its module; empty if PMLP is refused
    rx_lanes: tuple = ()  # if they are others


@dataclass
class Device:
    version: tuple
    psid: bytes
    ports: dict
    uptime: int = 1_000_000
    has_narrow_version: bool = False
    adaptive: bool = False
    virtual: bool = False
    abilities: int = 1 << 1 | 1 << 15 | 1 << 21
    has_registers: bool = True
    has_plib: bool = True
    first_rules: list = field(default_factory=list)


def rule(mad_class, attribute, modifier=ANY, data=b"", deed="answer", status=0, key=(b"", b"")):
    mask, value = key
    return (
        f"{mad_class:x} {attribute:x} {modifier:x} {mask[:12].hex()} {value[:12].hex()} "
        f"{deed} {status:x} {data[:224].hex()}"
    )


def register_rule(register, layout, indices, contents=b"", **others):
    """It fits a request for block 0 that has these indices."""
    mask = b"\xff" * 4 + pack(layout, **dict.fromkeys(indices, -1))
    data = bytes(4) + pack(layout, **indices, **others)[:8] + contents
    key = (mask, bytes(4) + pack(layout, **indices))
    return rule(VENDOR, GET_REGISTER, register, data, key=key)


def local_number(node, number):
    """A switch counts its ports another way, so mixing the two up reads the wrong one."""
    return 2 * (node.port_count - number) + 1 if node.kind == "S" else number


def firmware_rules(node, device):
    version = (0x21, "3B") if device.has_narrow_version else (0x44, "3I")
    general = lay_out(
        0x90,
        (0x02, "H", node.device_id),
        (0x1C, "I", device.uptime),
        (*version, *device.version),
        (0x30, "16s", device.psid),
        (0x40, "I", 0x41414141),  # what follows a PSID that fills its field
        (0x80, "I", device.has_registers << 20),
    )
    yield rule(VENDOR, 0x01, data=b"\x01\x01")
    yield rule(VENDOR, 0x17, 0, general)
    yield rule(SMP, 0xFF17, 0, general[:0x20])
    yield rule(SMP, 0xFF17, 1, general[0x20:0x60])
    yield rule(SMP, 0xFF17, 4, lay_out(16, (0, "I", device.abilities)))
    yield rule(SMP, 0xFF20, 0, lay_out(4, (3, "B", 0x08 | device.adaptive)))
    yield rule(SMP, 0xFFB0, 0, lay_out(5, (0, "H", 64), (4, "B", device.virtual << 7)))


def standard_rules(number, port):
    yield rule(SMP, 0xFF90, number, lay_out(64, (44, "B2xB", *port.marks)))
    yield rule(SMP, 0x33, number, lay_out(6, (0, "IH", 1, port.fec)))
    blocks = [min(count, 0xFFFFFFFF) for count in (port.corrected, port.uncorrectable)]
    if port.fec == 1:  # by lane: all but one block are on lane 0
        pieces = [(44, "I8xI", blocks[0] - 1, 1), (92, "I", blocks[1])]
    else:
        pieces = [(44, "I", 7), (140, "III", *blocks, 9)]
    data = lay_out(152, (1, "B", number), *pieces)
    yield rule(PMA, 0x1F, 0, data, key=(b"\x00\xff", bytes([0, number])))


def register_rules(address, port):
    ratios = zip(
        ("raw_ber_coef", "raw_ber_magnitude", "effective_ber_coef", "effective_ber_magnitude")
        + ("symbol_fec_ber_coef", "symbol_ber_magnitude"),
        port.raw + port.effective + port.symbol,
    )
    groups = {
        0x16: pack("phys_layer_stat_cntrs_ext", **dict(ratios), **port.counts),
        0x12: pack(
            "phys_layer_cntrs_ext",
            rs_fec_corrected_blocks=port.corrected,
            rs_fec_uncorrectable_blocks=port.uncorrectable,
            rs_fec_no_errors_blocks=1 << 40,
        ),
    }
    pages = {
        0: pack("pddr_operation_info_page_ext", fec_mode_active=port.vendor_fec),
        3: pack("pddr_module_info_ext", **port.module),
    }
    for group, contents in groups.items():
        yield register_rule(PPCNT, "ppcnt_reg_ext", {**address, "grp": group}, contents)
    for page, contents in pages.items():
        yield register_rule(PDDR, "pddr_reg_ext", {**address, "page_select": page}, contents)


def lane_rule(local, port):
    words = b"".join(
        pack("lane_2_module_mapping_ext", tx_lane=tx, rx_lane=rx)
        for tx, rx in zip(port.lanes, port.rx_lanes or [0] * 8)
    )
    head = {"width": len(port.lanes), "rxtx": bool(port.rx_lanes)}
    mapping = int.from_bytes(words.ljust(32, b"\0"), "big")
    return register_rule(
        PMLP, "pmlp_reg_ext", local, words[4:], lane_module_mapping=mapping, **head
    )


def device_rules(node, device):
    yield from device.first_rules
    yield from firmware_rules(node, device)
    for number, port in device.ports.items():
        yield from standard_rules(number, port)
        local = {"local_port": local_number(node, number), "lp_msb": 0}
        if port.lanes:
            yield lane_rule(local, port)
        if device.has_plib:
            yield register_rule(PLIB, "plib_reg_ext", local, ib_port=number)
            yield from register_rules({**local, "pnat": 0}, port)
        else:
            yield from register_rules({**local, "local_port": number, "pnat": 1}, port)
    if not device.has_plib:
        yield rule(VENDOR, GET_REGISTER, PLIB, status=NO_SUCH_REGISTER)


RULES_FOR_ALL = [
    rule(SMP, 0x15, data=lay_out(62, (20, "I", 1 << 15), (60, "H", 1 << 1)), deed="amend"),
    rule(PMA, 0x01, data=lay_out(4, (2, "H", 1 << 14)), deed="amend"),
    rule(VENDOR, GET_REGISTER, status=BAD_VALUE),
    rule(VENDOR, ANY, status=UNSUPPORTED),
]


class Hardware:
    """A configured fabric of sound devices, which a test then spoils. Nodes go by name."""

    def __init__(self, live, net):
        self.live, self.net = live, net
        self.nodes = sorted(net.nodes.values(), key=lambda node: node.id != live.host)
        self.lines = {node: line + 1 for line, node in enumerate(self.nodes)}
        self.devices = {name: self.sound_device(node) for name, node in net.nodes.items()}
        self.rules_for_all = list(RULES_FOR_ALL)
        self.write_wiring()

    def __getitem__(self, name):
        return self.devices[name]

    def sound_device(self, node):
        ports = {n: Port({"cable_type": 4}) for n in range(1, node.port_count + 1)}
        for number, (peer, peer_number, _) in node.cables.items():
            line, port = min((self.lines[node], number), (self.lines[peer], peer_number))
            ports[number] = Port(optical(f"MT2034FT{line:03}{port:02}"))
        if node.kind == "S":
            return Device((27, 2010, 6102), b"MT_0000000063", ports)
        return Device((20, 39, 1002), b"MT_0000000223", ports)

    def write_wiring(self):
        rows = self.live.report("--list", "lids", status=None)["lids"]
        self.lids = {row["name"].split()[0]: row["lid"] or 0 for row in rows}
        with open(self.live.directory / "wiring", "w") as file:
            for node in self.nodes:
                ports = range(1, node.port_count + 1)
                peers = [self.lines[node.cables[n][0]] if n in node.cables else 0 for n in ports]
                print(self.lids.get(node.name.split()[0], 0), node.port_count, *peers, file=file)

    def shim(self, **more):
        with open(self.live.directory / "script", "w") as file:
            for name, device in self.devices.items():
                for text in device_rules(self.net[name], device):
                    print(f"{self.lines[self.net[name]]:x} {text}", file=file)
            for text in self.rules_for_all:
                print(f"-1 {text}", file=file)
        files = {"SHIM_MODEL": "wiring", "SHIM_SCRIPT": "script", "SHIM_LOG": "requests"}
        return {**files, "SHIM_SERVICE_US": "0", **more}

    def fabscan(self, *arguments, status=0, **more):
        return self.live.fabscan(*arguments, status=status, shim=self.shim(**more))

    def report(self, *arguments, status=0, **more):
        return self.live.report(*arguments, status=status, shim=self.shim(**more))

    def tool(self, name, *arguments):
        """Another program's output, from the same replies."""
        need(name)
        result = subprocess.run(
            [tool(name), *map(str, arguments)],
            env={**self.live.environment(self.live.host, [SHIM]), **self.shim()},
            cwd=self.live.directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, result
        return result.stdout

    def requests(self):
        """Those of the last run: the node's name, and the datagram."""
        lines = (self.live.directory / "requests").read_text().splitlines()
        return [
            (self.nodes[int(line) - 1].name.split()[0], bytes.fromhex(mad))
            for line, mad in map(str.split, lines)
        ]
