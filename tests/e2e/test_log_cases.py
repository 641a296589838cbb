"""Excerpts in the forms that real adapters and NVIDIA's SM give, and faults that the real OpenSM
logs without an error number."""

import pytest
from harness import FIXTURES, report, run, write
from test_log_lines import MASTER, UP, log, trap
from test_postmortem import NET, details, given, outline
from testbed.simulator import FAST_FAILOVER

CASES = FIXTURES / "cases" / "logs"
CLOCK = ["--log-year", "2026", "--log-zone", "UTC"]


def case(name, *arguments):
    return report(*given(CASES / name), *CLOCK, *arguments)


def flapping(result):
    return [(row["name"], row["downs"]) for row in result["flapping"]]


def test_polls_that_an_adapter_refuses_are_failed_polls():
    (incident,) = case("polls-refused.log")["incidents"]
    assert (incident["kind"], incident["cause"]) == ("failover", "exited")
    assert (incident["polls_missed"], round(incident["no_master_seconds_min"])) == (5, 50)


def test_two_standbys_are_one_incident():
    result = case("both-standby.log")
    (incident,) = result["incidents"]
    assert round(incident["no_master_seconds_max"]) == 40
    assert [row["name"] for row in result["masters"]] == ["smtwo", "smone"]


@pytest.mark.parametrize("name", ["begins-at-discovering.log", "master-asks-standbys.log"])
def test_an_excerpt_shows_no_role_that_its_lines_do_not(name):
    result = case(name)
    assert result["incidents"] == [] and result["timeline"] and not details(result, "sm-slow")


def test_a_log_gives_the_names_that_it_has():
    result = case("names-dropped.log")
    ipoib, ipv6 = details(result, "sm-error")
    assert "box1 HCA-1" in ipoib and "IPoIB broadcast" in ipoib and "ff12:401b" in ipoib
    assert "box2 HCA-1" in ipv6 and "harmless" in ipv6
    assert details(result, "port-state") == [
        "the link at edge1:7 [1/4/1] went down, from ACTIVE to DOWN"
    ]


def test_an_sm_that_could_not_start_was_not_stopped():
    assert details(case("never-started.log"), "sm-changed")[-1].endswith("could not start")


def test_a_trap_and_its_change_of_state_are_one_flap():
    assert flapping(case("nvidia-flap.log")) == [("Switch1:61", 3)]


def test_a_lost_trap_blames_no_healthy_cable():
    result = case("healthy-cable-blamed", "--load", CASES / "healthy-cable-blamed/fabric.topo")
    assert flapping(result) == [("spine1:2 to leaf2:5", 3), ("spine2:3 to leaf3:6", 3)]


@pytest.mark.parametrize(
    "name, kind, words",
    [
        ("partitions-dropped.log", "partitions-rejected", ["line 4", "isolation is off"]),
        ("engine-fell-back.log", "routing-fallback", ["updn", "minhop routes"]),
    ],
)
def test_a_setting_without_effect_is_no_clean_start(name, kind, words):
    (detail,) = details(case(name), kind)
    assert all(word in detail for word in words)
    assert detail in run(*given(CASES / name)).stdout


def test_errors_and_traps_that_are_not_known_are_kept(tmp_path):
    path = log(tmp_path / "a", (0, MASTER, UP), (1, trap(1999, 7)), (2, "frob_init: no frobs"))
    write(path, path.read_text().replace("0x02 -> frob", "0x01 -> frob"))
    unknown_trap, unnumbered = details(report(*given(path)), "sm-error")
    assert "trap 1999" in unknown_trap and "no frobs" in unnumbered


def test_two_masters_are_no_failover():
    result = case("two-masters")
    assert [row[0] for row in outline(result)] == ["two-masters"]
    assert not details(result, "sm-master-lost") and len(result["masters"]) == 2


def test_the_real_opensm_rejects_a_partition_file_and_falls_back(simulate):
    live = simulate(NET.read_text())
    partitions = write(live.directory / "p.conf", "Default=0x7fff: ALL;\nblue=0x2: nobody;\n")
    roots = write(live.directory / "roots", "0x1234\n")
    manager = live.sweep(live.ids["mgmt1"], "-P", str(partitions), "-R", "updn", "-a", str(roots))
    result = report(*given(manager.directory / "log"))
    assert "line 2" in details(result, "partitions-rejected")[0]
    assert "updn" in details(result, "routing-fallback")[0]


def test_real_sms_with_different_keys_are_two_masters(simulate):
    live = simulate(NET.read_text())
    first = live.start_master(live.ids["mgmt1"])
    second = live.start_sm(live.ids["mgmt2"], "-p", "10", config=FAST_FAILOVER + "sm_key 0x77\n")
    second.wait_for_log("Entering MASTER")
    logs = given(first.directory / "log", second.directory / "log")
    assert [row[0] for row in outline(report(*logs))] == ["two-masters"]
