"""Site files: --init-site, what each action takes from one, waivers, and mistakes."""

import datetime
import os
import shutil

import pytest
from harness import FIXTURES, SNAPSHOT, report, rules, run, write
from testbed import nets

CACHE = (FIXTURES / "demo.guid2lid").read_text()
TODAY = datetime.date.today()


@pytest.fixture
def live(simulate, tmp_path, monkeypatch):
    monkeypatch.setenv("FABSCAN_SITE_DIR", str(tmp_path / "etc"))
    live = simulate((FIXTURES / "demo.net").read_text())
    live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
    live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
    assert "Next: fabscan --check" in live.fabscan("--init-site", tmp_path / "etc").stdout
    return live


@pytest.fixture
def site(tmp_path):
    """A fabric that has lost spine2, and a site made before that."""
    net = nets.two_level()
    run("--load", write(tmp_path / "good.net", net.text()), "--init-site", tmp_path / "a site")
    for port in list(net["spine2"].cables):
        net.unplug("spine2", port)
    del net.nodes["spine2"]
    source = ["--load", write(tmp_path / "now.net", net.text())]

    def arguments(*lines):
        text = "baseline = good.fab\n" + "".join(f"{line}\n" for line in lines)
        return [*source, "--site", write(tmp_path / "a site/lab.conf", text)]

    return arguments


def test_after_init_site_a_bare_check_knows_everything_in_one_line(live):
    (line,) = live.fabscan("--check").stdout.splitlines()
    assert line.startswith("OK: 0 errors, 0 warnings (site default; plan, links,")
    assert "topology, baseline, cabling" in line
    assert len(live.fabscan("--site", "none", "--check").stdout.splitlines()) == 2
    verbose = live.fabscan("--check", "--verbose").stdout
    assert "standby" in verbose and "static" in verbose
    live.command("Unlink {leaf2}[13]")
    result = live.report("--check", "--no-routes", status=1)
    assert {"link-missing", "cable-missing"} <= set(rules(result))
    assert result["site"]["name"] == "default" and result["check"]["error_causes"] == 1
    assert live.report("--check=links")["check"]["checked"] == ["links"]
    assert 'site="default",rule="link-missing"' in live.fabscan("--export", "prometheus").stdout


def test_every_action_runs_under_a_site_and_names_it(live, tmp_path):
    for action in (
        [],
        ["--list", "lids"],
        ["--show", "cn001"],
        ["--trace", "cn001", "--to", "oss1"],
    ):
        assert live.fabscan(*action).stdout.splitlines()[-1].startswith("Site: default (")
    assert "site default" in live.fabscan("--list", "sms", "--format", "csv").stderr
    assert "<dt>Site" in live.fabscan("--export", "html").stdout
    for export in ("slurm", "guid2lid", "dot", "ibnetdiscover"):
        assert live.fabscan("--export", export).stdout
    live.fabscan("--save", tmp_path / "etc/good.fab")
    assert "site" not in report("--load", SNAPSHOT)
    assert "site" in report("--load", SNAPSHOT, env={**os.environ, "FABSCAN_SITE": "default"})


def test_init_site_never_overwrites_and_refuses_a_part(live, tmp_path):
    mine = write(tmp_path / "plan.conf", "mine")
    assert "never overwrites" in live.fabscan("--init-site", tmp_path, status=2).stderr
    assert mine.read_text() == "mine" and not (tmp_path / "good.fab").exists()
    live.fabscan("--init-site", tmp_path / "etc/storage")
    assert live.report("--site", "storage", "--check")["site"]["name"] == "storage"
    live.command("Error {leaf2}[13] 100", "Error {cn005}[1] 100")
    live.fabscan("--init-site", tmp_path / "new", "-t", "10", status=3)
    assert list((tmp_path / "new").iterdir()) == []


def test_adapters_with_factory_names_pass_the_first_plan(tmp_path):
    net = nets.two_level()
    net["cn001"].name = net["cn002"].name = "MT4123 ConnectX6 Mellanox Technologies"
    source = ["--load", write(tmp_path / "net", net.text())]
    run(*source, "--init-site", tmp_path / "site")
    assert report(*source, "--check-cabling", tmp_path / "site/cables.csv")["findings"] == []


def test_a_waiver_applies_through_its_last_day_and_then_says_so(site):
    waiver = 'ignore = switch-missing:spine2 until {} "RMA #8812"'.format
    others = ["ignore = lid-unassigned", "ignore = link-inactive"]
    result = report(*site(waiver(TODAY + datetime.timedelta(1)), *others), "--check")
    (row,) = [row for row in result["waived"] if row["rule"] == "switch-missing"]
    assert row["waiver_reason"] == "RMA #8812" and row["waived_until"]
    if datetime.datetime.now().time() < datetime.time(23, 58):
        report(*site(waiver(TODAY), *others), "--check")
    text = run(*site(waiver("2020-02-29"), *others), "--check", status=1).stdout
    assert "switch-missing:spine2 (RMA #8812) expired after 2020-02-29" in text
    assert "error: switch-missing" in text


def test_the_command_line_wins_and_waivers_add_up(site, tmp_path):
    arguments = site("ignore = lid-unassigned", "format = csv", "name = one", "limit = 1")
    assert run(*arguments, "--list", "nodes").stdout.count("\n") == 2
    assert len(report(*arguments, "--list", "nodes", "--limit", "3")["nodes"]) == 3
    result = report(*arguments, "--check", "--ignore", "switch-missing", status=None)
    assert {"switch-missing", "lid-unassigned"} <= {row["rule"] for row in result["waived"]}
    own = report(*arguments, "--check", "--baseline", tmp_path / "now.net", status=None)
    assert "switch-missing" not in rules(own) and own["site"]["name"] == "one"


def test_an_action_passes_over_what_it_does_not_use(site, tmp_path):
    arguments = site(
        "cabling = gone.csv", "max-size = 4G", "expect-ports = 8", "strict", "json = no"
    )
    run(*arguments, "--list", "nodes")
    run(*arguments, "--export", "dot")
    assert "lab.conf:2: " in run(*arguments, "--check", status=2).stderr
    shutil.copy(tmp_path / "a site/cables.csv", tmp_path / "a site/gone.csv")
    (tmp_path / "link.conf").symlink_to(arguments[-1])
    assert "cable-missing" in rules(
        report(*arguments[:-1], tmp_path / "link.conf", "--check", status=1)
    )


@pytest.mark.parametrize(
    "line, message",
    [
        ("basline = x", "unknown key 'basline' (did you mean 'baseline'?)"),
        ("baseline = other.fab", "baseline: it may be given only once"),
        ("save = x", "--save belongs on the command line"),
        ("timeout = soon", "timeout: 'soon' is not a whole number"),
        ("max-size = big", "max-size: "),
        ("plan =", "plan: it needs a value"),
        ("strict = maybe", "strict: unknown value"),
        ("ignore = link-mising", "ignore: unknown rule"),
        ("ignore = link-missing until 2027-02-30", "ignore: '2027-02-30' is not a date"),
        ("ignore = link-missing until", "ignore: '' is not a date"),
        ("[site]", "expected KEY = VALUE"),
        ("m-key 0x5ec2e7", "expected KEY = VALUE"),
        ("m-key = 0x5ec2e7z", "m-key: the key must be"),
    ],
)
def test_a_mistake_is_named_before_the_fabric_is_touched(site, line, message):
    result = run(*site(line)[2:], "--list", "nodes", "-C", "no-such-device", status=2)
    assert f"lab.conf:2: {message}" in result.stderr and "5ec2e7" not in result.stderr


def test_a_site_file_given_as_config_points_to_site(site):
    arguments = site()
    assert "give that with --site" in run(*arguments[:2], "--config", arguments[-1]).stderr
