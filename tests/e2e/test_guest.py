"""--local, --selftest and the umad transport on a real kernel device: soft RoCE under qemu."""

import json
import re

import pytest
from guest import run_in_guest
from harness import BUILD, FABSCAN

AS_USER = "su user -c"
STEPS = {
    "make a hole": "for n in 2 3; do /opt/ip address add 192.0.2.$n/32 dev dummy0; done;"
    " sleep_until() { while ! ibv_devinfo -v | grep -q $1; do sleep 0.1; done; };"
    " sleep_until 192.0.2.3; /opt/ip address del 192.0.2.2/32 dev dummy0;"
    " while ibv_devinfo -v | grep -q 192.0.2.2; do sleep 0.1; done",
    "reference": "ibv_devinfo -v",
    "local": f"{AS_USER} '/opt/fabscan --local --json'",
    "local text": "fabscan --local",
    "local csv": "fabscan --local --format csv",
    "selftest": f"{AS_USER} '/opt/fabscan --selftest --json'",
    "memlock": f"ulimit -l 64; {AS_USER} '/opt/fabscan --selftest'",
    "scan": "fabscan --check",
    "umad": "umad_probe",
    "umad as user": f"{AS_USER} /opt/umad_probe",
    "no such device": "fabscan --selftest -C mlx5_0",
    "denied": f"chmod 600 /dev/infiniband/uverbs*; {AS_USER} '/opt/fabscan --selftest'",
    "check-local": f"{AS_USER} '/opt/fabscan --check-local'",
    "check-local count": "fabscan --check-local --expect-ports 1",
    "port down": "/opt/ip link set dummy0 down; fabscan --selftest",
    # The kernel's own files, with only the link layer covered.
    "check-local down": "echo InfiniBand > /tmp/layer;"
    " mount --bind /tmp/layer /sys/class/infiniband/rxe0/ports/1/link_layer;"
    f" {AS_USER} '/opt/fabscan --check-local'",
    "check-local rate": "/opt/ip link set dummy0 up;"
    " until grep -q ACTIVE /sys/class/infiniband/rxe0/ports/1/state; do sleep 0.1; done;"
    " cat /sys/class/infiniband/rxe0/ports/1/rate; fabscan --check-local --expect-rate 4xNDR",
}


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_in_guest(
        tmp_path_factory.mktemp("guest"), STEPS, [FABSCAN, BUILD / "tests/umad_probe"]
    )


def output_of(guest, step, status):
    assert guest[step][0] == status, guest[step][1]
    return guest[step][1]


def test_local_agrees_with_ibv_devinfo(guest):
    text = output_of(guest, "reference", 0)
    reference = dict(re.findall(r"^\s*(\w+):\s+(\S+)", text, re.M))
    local = json.loads(output_of(guest, "local", 0))["local"]
    (device,), (port,) = local["devices"], local["ports"]
    assert (
        device["guid"] == "0x" + reference["node_guid"].replace(":", "")
        and device["device"] == "rxe0"
    )
    for limit in ("max_pd", "max_cq", "max_cqe", "max_qp", "max_mr"):
        assert device[limit] == int(reference[limit])
    assert (port["link_layer"], port["mtu"], port["width"], port["state"]) == (
        reference["link_layer"],
        int(reference["active_mtu"]),
        reference["active_width"].lower(),
        "Active",
    )
    gids = {
        int(index): address.removeprefix("::ffff:")
        for index, address in re.findall(r"GID\[\s*(\d+)\]:\s+(\S+), RoCE v2", text)
    }
    assert {row["index"]: row["ip"] for row in local["gids"]} == gids and max(gids) >= len(gids)
    assert {(row["type"], row["netdev"]) for row in local["gids"]} == {("RoCE v2", "dummy0")}
    assert gids[port["roce_v2_gid_index"]] == "192.0.2.1"
    assert local["pkeys"] == [
        {"device": "rxe0", "port": 1, "index": 0, "pkey": "0xffff", "membership": "full"}
    ]


def test_what_the_driver_does_not_offer_is_not_zero(guest):
    local = json.loads(guest["local"][1])["local"]
    assert local["ports"][0]["pfc_priorities"] is None and {
        row["value"] for row in local["counters"]
    } == {None}
    text = output_of(guest, "local text", 0)
    assert (
        "PFC         not reported" in text
        and "UDP port 4791" in text
        and "192.0.2.1 on dummy0  <- use this one" in text
    )
    assert "device,port,index,gid,type,netdev,ip" in output_of(guest, "local csv", 0)


def test_the_selftest_passes_without_root(guest):
    steps = {row["step"]: row for row in json.loads(output_of(guest, "selftest", 0))["selftest"]}
    assert len(steps) == 9 and {row["status"] for row in steps.values()} == {"ok"}
    assert (
        steps["create-cq"]["detail"] == "requested depth 100, granted 127"
        and "remote access error" in steps["foreign-key"]["detail"]
    )


@pytest.mark.parametrize(
    "step, failure, remedy",
    [
        ("memlock", "failed at register-memory", "ulimit -l"),
        ("denied", "failed at open-device", "/dev/infiniband/uverbs"),
        ("port down", "failed at port-state", "net device up"),
    ],
)
def test_a_failing_step_says_what_to_do(guest, step, failure, remedy):
    text = output_of(guest, step, 1)
    assert failure in text and remedy in text and re.search(r"release\s+ok", text)


def test_no_device_is_could_not_tell(guest):
    output_of(guest, "no such device", 3)


def test_a_scan_on_a_roce_only_host_explains_itself(guest):
    assert "rxe0 port 1 is Ethernet (RoCE)" in output_of(guest, "scan", 3)


def test_the_transport_against_the_kernel(guest):
    assert [
        line for line in output_of(guest, "umad", 0).splitlines() if not line.startswith("ibwarn")
    ] == [
        "SMI: Protocol not supported",
        "GSI: opened",
        "empty: nothing",
        "send: accepted",
        "same TID: refused",
        "received: timeout, TID 77, in time",
        "query: silent",
        "query: silent",
        "query: silent",
        "engine: finished after 9 tries",
    ]
    assert "GSI: Permission denied" in output_of(guest, "umad as user", 0)


def test_check_local_reads_the_kernel_s_sysfs(guest):
    assert "OK: no InfiniBand port is in use, 1 Ethernet" in output_of(guest, "check-local", 0)
    assert "0 InfiniBand ports, not 1" in output_of(guest, "check-local count", 1)
    assert "local-port-down: rxe0:1 is Down (" in output_of(guest, "check-local down", 1)
    text = output_of(guest, "check-local rate", 1)
    width, speed = re.search(r"\((\d+)X (\w+)\)", text).groups()
    assert f"rxe0:1 runs at {width}x{speed}, not 4xNDR" in text
