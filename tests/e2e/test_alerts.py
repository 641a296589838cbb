"""The shipped alert rules, run by promtool on metrics that the program wrote."""

import json
import os
import re
import subprocess

import pytest
from harness import FABSCAN, FIXTURES, ROOT, SNAPSHOT, need, run, write

ALERTS = ROOT / "packaging/fabscan-alerts.yml"
MINUTES = 110
CHANGE = 70  # the rules look back an hour


def samples(text):
    return dict(re.findall(r"^(fabscan_.*) (\S+)$", text, re.M))


def promtool(tmp_path, test):
    tests = {"rule_files": [str(ALERTS)], "tests": [{"interval": "1m", **test}]}
    path = write(tmp_path / "test.yml", json.dumps(tests))
    result = subprocess.run(["promtool", "test", "rules", path], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def expect(tmp_path, first, then, *alerts, is_fresh=True, lasting=MINUTES):
    """The scan says `first`, from minute CHANGE `then`, and after so many minutes `first` again.
    Exactly these alerts, each a name and a rule or node, must have fired meanwhile."""
    need("promtool")
    series = []
    for name in {**first, **then}:
        scans = [then if 0 <= t - CHANGE < lasting else first for t in range(MINUTES)]
        values = [scan.get(name, "stale") for scan in scans]
        if name == "fabscan_scan_timestamp_seconds":
            values = [str(60 * t * is_fresh) for t in range(MINUTES)]
        series.append({"series": name, "values": " ".join(values)})
    fired = f'max_over_time(ALERTS{{alertstate="firing"}}[{MINUTES}m])'
    query = f'max by (alertname, about) (label_join({fired}, "about", "", "rule", "name"))'
    expected = [
        {"labels": f'{{alertname="{name}"' + (f',about="{about}"}}' if about else "}"), "value": 1}
        for name, about in alerts
    ]
    case = {"expr": query, "eval_time": f"{MINUTES - 1}m", "exp_samples": expected}
    promtool(tmp_path, {"input_series": series, "promql_expr_test": [case]})


@pytest.fixture
def fabric(simulate):
    live = simulate((FIXTURES / "demo.net").read_text())
    cache = (FIXTURES / "demo.guid2lid").read_text()
    live.start_master(live.ids["mgmt1"], guid2lid=cache)
    live.start_standby(live.ids["mgmt2"], guid2lid=cache)
    live.fabscan("--save", "good.fab")
    return live


@pytest.fixture(params=["prometheus", "prometheus-small"])
def scan(request):
    return lambda live, *arguments: samples(
        live.fabscan("--export", request.param, *arguments).stdout
    )


def test_the_rules_are_valid():
    need("promtool")
    subprocess.run(["promtool", "check", "rules", ALERTS], check=True, capture_output=True)


def test_a_sound_fabric_is_quiet_and_a_dead_scanner_is_not(fabric, scan, tmp_path):
    sound = scan(fabric)
    expect(tmp_path, sound, sound)
    expect(tmp_path, sound, sound, ("FabscanStale", ""), is_fresh=False)
    expect(tmp_path, sound, {}, ("FabscanAbsent", ""))
    expect(tmp_path, sound, {**sound, "fabscan_scan_complete": "0"}, ("FabscanIncomplete", ""))


def test_what_a_baseline_misses_raises_an_alert_if_it_lasts(fabric, scan, tmp_path):
    sound = scan(fabric, "--baseline", "good.fab")
    fabric.command("Unlink {leaf2}[13]", "Unlink {leaf3}[2]")
    broken = scan(fabric, "--baseline", "good.fab", "--no-routes", "--no-counters")
    alerts = ("InfinibandFault", "link-missing"), ("InfinibandWarning", "host-missing")
    expect(tmp_path, sound, broken, *alerts)
    expect(tmp_path, sound, broken, lasting=5)


def test_counters_raise_an_alert_only_while_they_grow(fabric, scan, tmp_path):
    sound = scan(fabric)
    fabric.command(
        "PerformanceSet {leaf1}[3] PortCounters.SymbolErrorCounter=500",
        "PerformanceSet {leaf2}[3] PortCounters.LinkDownedCounter=5",
        "PerformanceSet {leaf3}[3] PortCounters.LinkDownedCounter=4",
    )
    worn = scan(fabric)
    alerts = ("InfinibandBadSignal", "leaf1"), ("InfinibandLinkFlapping", "leaf2")
    expect(tmp_path, sound, worn, *alerts)
    expect(tmp_path, worn, worn)


def test_an_alert_names_the_switch_its_hosts_and_the_site(fabric, scan, tmp_path):
    need("promtool")
    site = write(fabric.directory / "lab.conf", "baseline = good.fab\nno-routes\nno-counters\n")
    fabric.command("Unlink {leaf2}")
    broken = scan(fabric, "--site", site)
    assert all('{site="lab"' in name for name in broken)
    labels = {"rule": "switch-missing", "subject": "leaf2", "site": "lab", "severity": "critical"}
    notes = {
        "summary": "switch-missing at leaf2; hosts: cn[009-016] (site lab)",
        "description": "Run fabscan --check on  for the details, and fabscan --explain "
        "switch-missing for the remedy.",
    }
    alert = {"exp_labels": labels, "exp_annotations": notes}
    case = {"alertname": "InfinibandFault", "eval_time": "9m", "exp_alerts": [alert]}
    series = [{"series": name, "values": f"{value}+0x10"} for name, value in broken.items()]
    promtool(tmp_path, {"input_series": series, "alert_rule_test": [case]})


def test_many_faults_of_one_rule_are_a_bounded_number_of_valid_series():
    need("promtool")
    text = run(
        "--load",
        FIXTURES / "demo.net",
        "--check-cabling",
        "-",
        "--export",
        "prometheus-small",
        input="a_name,a_port,b_name,b_port\n" + "".join(f'"x""{n}",1,y{n},1\n' for n in range(50)),
        status=None,
    ).stdout
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    assert 'subject="others"' in text and text.count("fabscan_fault{") < 70


def test_the_service_replaces_its_file_whole_or_not_at_all(tmp_path):
    unit = (ROOT / "packaging/fabscan-metrics@.service.in").read_text().replace("\\\n", "")
    (command,) = re.findall(r"^ExecStart=(.*)", unit, re.M)
    for old, new in (("$$", "$"), ("%i", "lab"), ("@FABSCAN_BINDIR@/fabscan", FABSCAN)):
        command = command.replace(old, new)
    names = ("FABSCAN_TEXTFILE_DIR", "FABSCAN_SITE_DIR")
    environment = {
        **os.environ,
        **dict.fromkeys(names, str(tmp_path)),
        "FABSCAN_METRICS": "prometheus",
    }
    for setting, status in ((f"load = {SNAPSHOT}", 0), ("ca = no-such-device", 1), ("bad", 1)):
        write(tmp_path / "lab.conf", setting)
        assert subprocess.run(command, shell=True, env=environment).returncode == status
        assert 'fabscan_scan_complete{site="lab"} 1' in (tmp_path / "fabscan-lab.prom").read_text()
        assert len(list(tmp_path.iterdir())) == 2
