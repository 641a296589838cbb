"""--check=failover on a snapshot: how an SM's files are read, and what is said about them."""

import re
import shutil
import subprocess

import pytest
from harness import FIXTURES, PLAN, SNAPSHOT, Live, report, rules, run, write
from testbed import nets
from testbed.simulator import tool

CACHE = (FIXTURES / "demo.guid2lid").read_text()
SECRET = 0x5EC2E7AA


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    directory = tmp_path_factory.mktemp("standby")
    with Live((FIXTURES / "demo.net").read_text(), directory) as live:
        live.start_master(live.ids["mgmt1"], guid2lid=CACHE)
        live.start_standby(live.ids["mgmt2"], guid2lid=CACHE)
        live.fabscan("--save", "all.fab", "--with", "partitions")
        live.fabscan("--save", "plain.fab")
    return directory / "all.fab"


@pytest.fixture
def files(tmp_path):
    def make(host, config="", **others):
        directory = tmp_path / host
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        priority = f"sm_priority {15 if host == 'mgmt1' else 10}\n"
        write(directory / "opensm.conf", config if isinstance(config, bytes) else config + priority)
        for name, content in others.items():
            write(directory / name.replace("_", "."), content)
        return f"--sm-files={host}={directory}"

    return make


@pytest.fixture
def check(snapshot):
    return lambda *arguments, status=0: report(
        "--load", snapshot, "--check=failover", *arguments, status=status
    )


def messages(result):
    return "\n".join(row["message"] for row in result["findings"])


def as_opensm_reads(config, tmp_path):
    """The options, as the real parser leaves them. With -c, OpenSM opens no port."""
    given, written = write(tmp_path / "given.conf", config), tmp_path / "written.conf"
    subprocess.run([tool("opensm"), "-F", given, "-c", written], check=True, capture_output=True)
    return written.read_text()


@pytest.mark.parametrize(
    "config",
    [
        "",
        "qos TRUE\nrouting_engine ftree,lash,nue\n",
        "max_op_vls 010\nsubnet_timeout 0x14 # comment\n  sweep_interval\t 30 \r\n",
        "routing_engine 'updn'\nconnect_roots true\nsweep_on_trap yes\npart_enforce \"in\"\n",
        "max_op_vls 2\nmax_op_vls 3\nsm_sl 1\nsm_sl 1x\nfdr10 2\nfdr10 256\nsa_key -1\n",
        "routing_engine ftree\nrouting_engine (null)\nsm_sl=3\nlmc 1\nlmc 9\n",
        "\ufeffsm_sl 3\nmax_op_vls 3\n",
    ],
)
def test_the_reader_agrees_with_opensm_s(check, files, tmp_path, config):
    written = as_opensm_reads(config, tmp_path)
    empty = {"partitions_conf": "", "qos-policy_conf": ""}
    result = check(files("mgmt1", written, **empty), files("mgmt2", config, **empty), status=None)
    assert result["complete"]
    assert [row["message"] for row in result["findings"] if "go down" not in row["message"]] == []


def test_every_option_of_opensm_has_its_default_and_its_effect(check, files, tmp_path):
    defaults = re.findall(
        r"^(\w+) (TRUE|FALSE|0x\w{1,16}|\d+)$", as_opensm_reads("", tmp_path), re.M
    )
    enabled = "qos TRUE\ncongestion_control TRUE\nrouting_engine ftree,lash,nue\n"
    flipped = {"TRUE": "FALSE", "FALSE": "TRUE"}
    same = "".join(f"{name} {value}\n" for name, value in defaults) + enabled
    other = "".join(f"{n} {flipped.get(v) or int(v, 0) ^ 1}\n" for n, v in defaults) + enabled
    assert (
        len(defaults) > 100
        and check(files("mgmt1", enabled), files("mgmt2", same))["findings"] == []
    )
    said = messages(check(files("mgmt1", enabled), files("mgmt2", other), status=1))
    for name in (
        "sm_key",
        "qos_ca_max_vls",
        "packet_life_time",
        "connect_roots",
        "nue_max_num_vls",
    ):
        assert re.search(f"^{name} ", said, re.M)
    assert not re.search("^(log_|perfmgr|console|guid |sm_priority|transaction)", said, re.M)


@pytest.mark.parametrize(
    "config, rule, text",
    [
        (
            "routing_engine ftree\n",
            "failover-reroutes",
            "ftree (DIR/mgmt2/opensm.conf:1) on mgmt2, and minhop",
        ),
        ("qos TRUE\n", "failover-settings", "qos is TRUE"),
        ("ar_sl_mask 0xfff0\n", "failover-settings", "and not set on mgmt1"),
        ("key_mgr_seed 7\n", "failover-keys", "key_mgr_seed differs"),
        ("lmc 2\n", "failover-renumbers", "mgmt2 runs with lmc 2"),
        ("reassign_lids TRUE\n", "failover-renumbers", "and 6 switches would get new LIDs"),
        (
            "subnet_prefix 0xfec0000000000000\n",
            "failover-prefix",
            "the fabric has 0xfe80000000000000",
        ),
    ],
)
def test_one_difference_is_one_finding(check, files, tmp_path, config, rule, text):
    result = check(files("mgmt1"), files("mgmt2", config), status=None)
    assert rules(result) == [rule] and text.replace("DIR", str(tmp_path)) in messages(result)


def test_a_named_file_counts_by_its_contents(check, files):
    master = files("mgmt1", "root_guid_file /a/roots\n", roots="0x1A\n0x2\n")
    assert (
        rules(check(master, files("mgmt2", "root_guid_file /b/r\n", r="# x\n0x2\r\n 0x1a\n"))) == []
    )
    assert rules(check(master, files("mgmt2", "root_guid_file /a/roots\n", roots="0x2\n"))) == [
        "failover-reroutes"
    ]


@pytest.mark.parametrize(
    "config, missing, unknown",
    [
        ("root_guid_file /etc/opensm/roots\n", "roots", None),
        (
            "partition_config_file /etc/opensm/partitions.conf\n",
            "partitions.conf",
            "pkeys_changing",
        ),
        ("honor_guid2lid_file TRUE\n", "guid2lid", "lids_changing"),
    ],
)
def test_a_file_that_is_not_supplied_is_unknown(check, files, config, missing, unknown):
    result = check(files("mgmt1", config), files("mgmt2", config), status=3)
    assert result["findings"] == [] and missing in result["check"]["undecided"][-1]
    assert not unknown or result["failover"][unknown] is None


def test_no_output_has_a_key(snapshot, files):
    config = f"m_key {SECRET:#x}\nsa_key {SECRET:#x}z\n"
    config += f"sm_key={SECRET:#x}\n{SECRET:#x}\nvs_key {SECRET}\n"
    arguments = ["--load", snapshot, "--check=failover", files("mgmt1"), files("mgmt2", config)]
    for form in (["--verbose"], ["--json"], ["--format", "csv"], ["--export", "html"]):
        result = run(*arguments, *form, status=None)
        assert "m_key differs" in result.stdout
        assert not re.search(f"{SECRET:x}|{SECRET}", result.stdout + result.stderr, re.I)


def test_a_stale_cache_that_changes_no_lid_at_once(check, files):
    stale = (FIXTURES / "sm-files/mgmt2/guid2lid").read_text()
    result = check(files("mgmt2", guid2lid=stale))
    assert rules(result) == ["failover-cache-stale"] and "for cn[003-004];" in messages(result)
    honours, short = "honor_guid2lid_file TRUE\n", CACHE.split("\n\n", 1)[1]
    assert "lacks cn001," in messages(check(files("mgmt2", honours, guid2lid=short)))
    off = nets.guid2lid_text({0x99: 0x99})
    both = files("mgmt1", honours, guid2lid=CACHE + off), files("mgmt2", honours, guid2lid=CACHE)
    assert "for 1 port that is not on the fabric" in messages(check(*both))
    assert "outside the LID plan" in messages(check(files("mgmt2"), "--plan", PLAN))
    run_on = check(files("mgmt2", honours, guid2lid=CACHE.replace("\n\n", "\n")), status=3)
    assert "no empty line" in messages(run_on) and run_on["failover"]["lids_changing"] is None


def test_ports_that_would_leave_the_plan_are_counted(check, files):
    moved = re.sub(r" .*", " 0x7000 0x7000", CACHE, count=1)
    result = check(
        files("mgmt2", "honor_guid2lid_file TRUE\n", guid2lid=moved), "--plan", PLAN, status=1
    )
    assert messages(result).endswith("guid2lid:1); 1 port would leave the LID plan")


def test_fewer_vls_show_without_the_master_s_files(check, files):
    assert "47 links would go down and come back with 1 VL" in messages(
        check(files("mgmt2", "max_op_vls 1\n"))
    )


def test_what_an_older_source_lacks_is_unknown_or_taken_from_the_master_s_files(snapshot, files):
    for source in (snapshot.with_name("plain.fab"), SNAPSHOT):
        arguments = ["--load", source, "--check=failover", files("mgmt2")]
        assert report(*arguments, status=3)["failover"]["pkeys_changing"] is None
        assert report(*arguments, files("mgmt1"))["failover"]["pkeys_changing"] == []
    dump = ["--load", FIXTURES / "demo.net", "--check=links", files("mgmt2")]
    assert "what these need: failover" in run(*dump, status=3).stdout


def test_without_files_the_answer_is_incomplete_and_all_leaves_it_out(snapshot, check, files):
    result = check(status=3)
    assert (
        result["failover"]["standby"] == "mgmt2" and result["failover"]["takeover_seconds"] is None
    )
    assert "failover" not in report("--load", snapshot, "--check=all", status=None)
    assert "failover" in report("--load", snapshot, "--check=all", files("mgmt2"), status=None)
    assert "failover" not in run("--load", snapshot, "--check").stdout


def test_the_winner_and_a_shared_switch(simulate):
    live = simulate(nets.two_level(), "cn009")
    live.start_master(live.ids["cn001"])
    assert rules(live.report("--check=failover")) == ["sm-no-standby"]
    live.start_standby(live.ids["cn003"])
    live.start_standby(live.ids["cn002"])
    result = live.report("--check=failover", status=3)
    assert result["failover"]["standby"] == "cn002"  # the lower GUID
    assert messages(result) == "all subnet managers (cn001, cn002 and cn003) are behind leaf1"
    live.start_standby(live.ids["cn016"], "-p", "11")
    result = live.report("--check=failover", status=3)
    assert result["failover"]["standby"] == "cn016" and result["findings"] == []


def test_bad_input_is_named(snapshot, check, files, tmp_path):
    def refusal(*arguments):
        return run("--load", snapshot, "--check=failover", *arguments, status=2).stderr

    assert "expected HOST=DIR" in refusal("--sm-files", "mgmt2")
    assert f"{tmp_path}/opensm.conf is missing" in refusal("--sm-files", f"mgmt2={tmp_path}")
    assert "is not a directory" in refusal("--sm-files", f"mgmt2={tmp_path}/nope")
    assert "given twice" in refusal(files("mgmt2"), files("mgmt2"))
    assert "UTF-16" in refusal(files("mgmt2", "lmc 2\n".encode("utf-16")))
    assert "limit of 4096" in refusal(files("mgmt2", "".join(f"o{n} 1\n" for n in range(5000))))
    assert "needs --check" in run("--list", "sms", files("mgmt2"), status=2).stderr
    assert "cn001 runs no SM" in str(check(files("mgmt2"), files("cn001"), status=3)["check"])
    assert "only TRUE, in capitals" in str(check(files("mgmt2", "reassign_lids true\n"))["check"])
    assert "runs with priority 10" in str(check(files("mgmt2", b"lmc 0\n"))["check"])


def test_drift_reaches_prometheus_and_the_page(snapshot, files, show):
    arguments = ["--load", snapshot, files("mgmt2", "lmc 2\n")]
    metrics = run(*arguments, "--export", "prometheus").stdout
    assert 'fabscan_findings{rule="failover-renumbers",severity="error"} 1' in metrics
    assert 'fabscan_findings{rule="failover-keys",severity="error"} 0' in metrics
    (text,) = show(*arguments).texts("body")
    assert "mgmt2 takes over after 50 to 60 s" in text and "would get new LIDs" in text
