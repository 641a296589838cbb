"""The prediction of a failover, against what the real OpenSM then does."""

import contextlib
import inspect
import os
import random
import re
import shutil
import subprocess
import time

import pytest
from harness import ROOT, rules, write
from test_recorder import Recorder
from testbed import nets
from testbed.simulator import wait_for

SEEDS = range(14 * int(os.environ.get("FABSCAN_SEED_FACTOR", "1")))
TIMERS = "sminfo_polling_timeout 300\npolling_retry_number 3\n"


class Pair:
    """A master on cn001 and a standby on cn016, each with a directory of its files."""

    def __init__(self, simulate, tmp_path):
        self.net = nets.two_level()
        self.live = simulate(self.net, "cn005")
        self.root = tmp_path

    def guid(self, name):
        node = self.net[name]
        return node.guid if node.kind == "S" else node.port_guid()

    def start(self, host, config, guid2lid, partitions, ready):
        directory = self.root / host
        directory.mkdir()
        config += f"partition_config_file {directory}/partitions.conf\n"
        write(directory / "opensm.conf", config)
        write(directory / "guid2lid", guid2lid)
        write(directory / "partitions.conf", partitions)
        sm = self.live.start_sm(self.live.ids[host], guid2lid=guid2lid, config=config)
        sm.wait_for_log(ready)
        return sm

    def start_master(self, config="", guid2lid="", partitions=""):
        config = "sm_priority 15\n" + config
        self.master = self.start("cn001", config, guid2lid, partitions, "SUBNET UP")

    def start_standby(self, config="", guid2lid="", partitions=""):
        config = "sm_priority 10\n" + TIMERS + config
        self.standby = self.start("cn016", config, guid2lid, partitions, "Entering STANDBY")

    def predict(self, *hosts, status=None):
        files = [f"--sm-files={host}={self.root / host}" for host in hosts]
        return self.live.report("--check=failover", *files, status=status)

    def fail_over(self):
        """Returns the names that each kind of change has, and how long the standby waited."""
        self.live.fabscan("--save", "before.fab", "--with", "partitions")
        self.master.kill()
        killed = time.time()
        self.standby.wait_for_log("Entering MASTER", 15)
        clock, micros = re.findall(
            r"(\S+) (\d+) \S+ \S+ -> Entering DISCOVERING", self.standby.log()
        )[-1]
        since_midnight = time.localtime(killed)[3:6]
        waited = sum(
            (int(after) - before) * unit
            for after, before, unit in zip(clock.split(":"), since_midnight, (3600, 60, 1))
        )
        self.standby.wait_for_log("SUBNET UP", 15)
        diff = self.live.report("--diff", "before.fab", "--with", "partitions", status=1)
        changed = {kind: set() for kind in ("lid-changed", "prefix-changed", "pkeys-changed")}
        for row in diff["changes"]:
            if row["kind"] in changed and (row["port"] == 0 or row["name"].startswith("cn")):
                changed[row["kind"]].add(row["name"].split()[0])
        return changed, waited % 86400 + int(micros) / 1e6 - killed % 1


def on_a_pair(test):
    """Under ibsim, a standby now and then stalls in its discovery; the test is then staged anew."""

    def staged(simulate, tmp_path, **parameters):
        for attempt in "123":
            (tmp_path / attempt).mkdir()
            with contextlib.suppress(TimeoutError):
                return test(Pair(simulate, tmp_path / attempt), **parameters)
        pytest.fail("OpenSM stalled three times")

    _, *others = inspect.signature(test).parameters.values()
    staged.__signature__ = inspect.Signature(
        [*list(inspect.signature(staged).parameters.values())[:2], *others]
    )
    return staged


def random_lids(pair, dice, lmc):
    names = list(pair.net.nodes)
    blocks = dice.sample(range(1, 40), len(names))
    return {pair.guid(name): block << lmc for name, block in zip(names, blocks)}


def drifted(lids, dice, lmc):
    """Some records swapped, moved, lost, or left to a host that is gone."""
    lids = dict(lids)
    for number in range(dice.choice([0, 1, 2, 5])):
        a, b = dice.sample(sorted(lids), 2)
        fault = dice.randrange(4)
        if fault == 0:
            lids[a], lids[b] = lids[b], lids[a]
        elif fault == 1:
            lids[a] = 50 + number << lmc
        elif fault == 2:
            del lids[a]
        else:
            lids[0x77000 + number] = lids.pop(a)
    return lids


def random_partitions(pair, dice):
    hosts = [name for name in pair.net.nodes if name.startswith("cn")]
    lines = [f"Default=0x7fff, ipoib : {dice.choice(['ALL=full', 'ALL, SELF=full'])} ;"]
    for pkey in dice.sample(range(0x10, 0x13), dice.randrange(3)):
        members = [
            f"{pair.guid(host):#x}={dice.choice(['full', 'limited', 'both'])}"
            for host in dice.sample(hosts, 3)
        ]
        lines.append(f"p{pkey}={pkey:#x} : {', '.join(members)} ;")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", SEEDS)
@on_a_pair
def test_the_predicted_ports_are_those_that_change(pair, seed):
    dice = random.Random(seed)
    lmc = dice.choice([0, 0, 1, 2])
    lids, partitions = random_lids(pair, dice, lmc), random_partitions(pair, dice)
    pair.start_master(f"lmc {lmc}\n", nets.guid2lid_text(lids, 1 << lmc), partitions)
    options = {
        "lmc": dice.choice([lmc, lmc, lmc, 0, 1, 2]),
        "honor_guid2lid_file": dice.choice(["TRUE", "TRUE", "TRUE", "FALSE", "true"]),
        "reassign_lids": dice.choice(["FALSE"] * 6 + ["TRUE"]),
        "subnet_prefix": dice.choice(["0xfe80000000000000"] * 3 + ["0xfec0000000000007"]),
    }
    pair.start_standby(
        "".join(f"{name} {value}\n" for name, value in options.items()),
        nets.guid2lid_text(drifted(lids, dice, lmc), 1 << lmc),
        dice.choice(
            [partitions, "", partitions + "broken\n", partitions.replace("\n", "\r\n")]
            + [random_partitions(pair, dice)] * 3
        ),
    )
    result = pair.predict("cn016")
    predicted = result["failover"]
    changed, waited = pair.fail_over()
    assert result["complete"] and predicted["standby"] == "cn016"
    assert set(predicted["lids_changing"]) == changed["lid-changed"]
    assert set(predicted["gids_changing"]) == changed["prefix-changed"]
    assert set(predicted["pkeys_changing"]) == changed["pkeys-changed"]
    assert ("failover-renumbers" in rules(result)) == bool(changed["lid-changed"])
    # A busy machine delays OpenSM's timers, so the close bounds have a test with slower ones.
    assert predicted["takeover_seconds_min"] - 0.3 <= waited <= predicted["takeover_seconds"] + 2


@on_a_pair
def test_the_wait_is_in_the_predicted_range(pair):
    pair.start_master()
    pair.start_standby("sminfo_polling_timeout 1500\npolling_retry_number 1\n")
    predicted = pair.predict("cn016", status=0)["failover"]
    assert (predicted["takeover_seconds_min"], predicted["takeover_seconds"]) == (3, 4.5)
    assert (
        3 - 0.5 <= pair.fail_over()[1] <= 4.5 + 0.7
    )  # half an interval tells one poll more or less


@on_a_pair
def test_equal_files_raise_nothing_and_only_self_moves(pair):
    partitions = "Default=0x7fff, ipoib : ALL, SELF=full ;\n"
    pair.start_master("honor_guid2lid_file TRUE\n", partitions=partitions)
    cache = (pair.master.directory / "guid2lid").read_text()
    write(pair.root / "cn001/guid2lid", cache)
    pair.start_standby("honor_guid2lid_file TRUE\n", cache, partitions)
    result = pair.predict("cn001", "cn016", status=0)
    assert result["findings"] == [] and result["check"]["remarks"] == []
    assert result["failover"]["pkeys_changing"] == ["cn001", "cn016"]
    changed = pair.fail_over()[0]
    assert changed == {
        "lid-changed": set(),
        "prefix-changed": set(),
        "pkeys-changed": {"cn001", "cn016"},
    }


@on_a_pair
def test_a_record_that_is_too_small_for_the_lmc_is_dropped(pair):
    pair.start_master("lmc 1\n")
    records = nets.guid2lid_text({pair.guid("cn002"): 0x100, pair.guid("leaf1"): 0x102})
    pair.start_standby("lmc 1\nhonor_guid2lid_file TRUE\n", records)
    assert pair.predict("cn016", status=1)["failover"]["lids_changing"] == ["leaf1"]
    assert pair.fail_over()[0]["lid-changed"] == {"leaf1"}


@on_a_pair
def test_opensm_does_not_find_a_guid_in_capitals(pair):
    pair.start_master()
    record = f"0x{pair.guid('cn002'):016X} 0x0100 0x0100\n\n"
    pair.start_standby("honor_guid2lid_file TRUE\n", record)
    result = pair.predict("cn016", status=3)
    assert result["failover"]["lids_changing"] is None and "lower-case" in str(result["findings"])
    assert pair.fail_over()[0]["lid-changed"] == set()


@on_a_pair
def test_another_sm_key_is_named_and_never_printed(pair):
    pair.start_master("sm_key 0x5ec2e7aa\n")
    pair.start("cn016", "sm_priority 10\nsm_key 0x5ec2e7bb\n", "", "", "Entering MASTER")
    result = wait_for(
        lambda: (found := pair.predict("cn001", "cn016"))["failover"]["standby"] and found,
        "both SMs",
    )
    assert {"failover-keys", "sm-multiple-masters"} <= set(rules(result))
    assert not re.search(f"5ec2e7|{0x5ec2e7aa}|{0x5ec2e7bb}", str(result))


@on_a_pair
def test_a_new_prefix_shows_in_the_baseline_and_the_post_mortem(pair):
    pair.start_master()
    pair.start_standby("subnet_prefix 0xfec0000000000007\n")
    recorder = Recorder(pair.live)
    pair.fail_over()
    (finding,) = pair.live.report("--check=links", "--baseline", "before.fab", status=1)["findings"]
    assert finding["message"] == (
        "the subnet prefix of 22 ports went from 0xfe80000000000000 to 0xfec0000000000007"
    )
    recorder.wait("incident-closed")
    result = recorder.stop()
    (incident,) = result["incidents"]
    assert len(incident["prefixes_changed"]) == 22 and len(incident["hosts"]) == 16
    assert "prefix-changed" in [row["reason"] for row in result["outages"]]


@on_a_pair
def test_the_manual_s_command_collects_flags_and_files(pair):
    pair.start_master()
    roots = write(pair.root / "roots.txt", f"{pair.guid('spine1'):#x}\n")
    standby = pair.live.start_standby(pair.live.ids["cn016"], "-l", "1", "-a", str(roots))
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/outages.md").read_text(), re.S)
    (command,) = [block for block in blocks if "opensm.conf" in block]
    command = command.replace("$(pidof -s opensm)", str(standby.process.pid))
    command = command.replace("/var/cache/opensm", str(standby.directory))
    environment = pair.live.environment(pair.live.host)
    subprocess.run(["sh", "-c", command], cwd=pair.root, env=environment, check=True, timeout=60)
    shutil.move(next(pair.root.glob("sm-*")), pair.root / "cn016")
    result = pair.predict("cn001", "cn016", status=1)
    assert result["complete"] and result["check"]["remarks"] == []
    assert "lmc 1" in str(result["findings"]) and "root_guid_file" in str(result["findings"])
