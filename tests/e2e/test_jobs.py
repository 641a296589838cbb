"""Answers for hosts: --check --match, --list hosts, host lists, the baseline as a map, --trend."""

import os

import pytest
from harness import report, rules, run, write
from testbed import nets

JOB = ["--check", "--match", "cn[001-008]"]
MAP = ["--baseline", "good.fab"]


@pytest.fixture
def live(simulate):
    live = simulate(nets.two_level(8, 2, 4), "cn032")
    live.master = live.start_master(live.ids["cn031"])
    live.fabscan("--save", "good.fab")
    return live


def damage(live, place, count=30000):
    node, port = place.split(":")
    live.command(f"PerformanceSet {{{node}}}[{port}] PortCounters.SymbolErrorCounter={count}")


def statuses(result):
    return {row["name"]: row["status"] for row in result["hosts"] if row["status"] != "ok"}


def test_own_links_come_first_then_the_routes_then_a_count(live):
    for place, count in (("leaf1:2", 200), ("leaf2:5", 30000), ("leaf3:1", 500), ("leaf4:5", 500)):
        damage(live, place, count)
    result = live.report(*JOB)
    assert [(row["scope"], row["name"], row["port"]) for row in result["findings"]] == [
        ("own", "leaf1", 2),
        ("routes", "leaf2", 5),
    ]
    assert {"cn005", "cn008"} <= set(result["findings"][1]["crossed_by"])
    assert result["job"]["elsewhere"] == 3  # with sm-no-standby
    text = live.fabscan(*JOB).stdout
    assert text.index("own links") < text.index("on the routes of cn[") < text.index("Elsewhere: 3")
    assert live.report(*JOB, *MAP)["check"]["warnings"] == 2
    assert rules(live.report("--check", "--match", "cn[005-008]")) == []
    assert len(live.report(*JOB, "--list", "nodes")["findings"]) == 5  # here it chooses the rows


def test_the_drain_list_has_only_hosts_that_are_at_fault(live):
    damage(live, "leaf1:2")
    damage(live, "leaf2:5")
    live.master.kill()
    live.command("Unlink {cn007}[1]", "Unlink {leaf4}", "Error {cn020}[1] 100")
    result = live.report("--list", "hosts", *MAP, "-t", "20", status=3)
    lost = dict.fromkeys(["cn007", "cn013", "cn014", "cn015", "cn016"], "missing")
    assert statuses(result) == {"cn002": "warning", "cn020": "unknown", **lost}
    assert result["hosts"][1]["reason"].startswith("port-errors: leaf1:2 to cn002")
    assert (result["hosts"][0]["adapters"], result["hosts"][0]["min_gbps"]) == (1, 200)
    drain = ["--list", "hosts", *MAP, "-t", "20", "--where", "status!=ok", "--format", "hostlist"]
    assert live.fabscan(*drain, status=3).stdout == "cn[002,007,013-016,020]\n"
    assert live.fabscan(*drain, "--match", "cn[003-008]", status=None).stdout == "cn007\n"
    assert live.fabscan(*drain, "--match", "cn001", status=None).stdout == ""


def test_a_listed_host_that_is_not_there_is_never_fine(live):
    assert (
        "about cn[033-034], which are not"
        in live.fabscan("--check", "--match", "cn[030-034]", status=3).stdout
    )
    live.command("Unlink {cn007}[1]")
    assert "host-missing" in rules(live.report(*JOB, *MAP, status=None))
    assert "no host fits" in live.fabscan("--check", "--match", "gpu1", status=2).stderr


def test_a_lost_spine_limits_the_job_and_a_silent_host_elsewhere_does_not(live):
    live.command("Error {cn020}[1] 100")
    assert live.report(*JOB, "-t", "20")["complete"]
    live.command("Unlink {spine2}")
    result = live.report(*JOB, *MAP, "-t", "20", status=1)
    assert (result["findings"][0]["rule"], result["findings"][0]["scope"]) == (
        "switch-missing",
        "routes",
    )
    assert "switch-missing" not in rules(
        live.report("--check", "--match", "cn[001-004]", *MAP, "-t", "20", status=None)
    )


QUESTIONS = [
    ["--show", "cn006"],
    ["--show", "cn[005-006]"],
    ["--trace", "cn001", "--to", "cn006"],
    JOB,
]


def answer(result):
    if "show" in result:
        return {key: result["show"][key] for key in ("ports", "findings", "counters", "lids")}
    return result.get("trace") or result["findings"]


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_map_gives_the_same_answer_for_less(live, question):
    damage(live, "leaf2:2")
    live.master.kill()
    live.fabscan("--check=sm", status=None)  # ibsim then drops the dead SM's claim
    quick, whole = (live.report(*question, *more, status=None) for more in (MAP, []))
    for result in (quick, whole):
        for row in result.get("show", result).get("findings", []):
            row["message"] = None  # the baseline makes it say "since"
        for row in result.get("show", {}).get("counters", []):
            row.update(dict.fromkeys(key for key in row if key.endswith(("bytes", "packets"))))
    assert answer(quick) == answer(whole)
    sent = [live.traffic(*question, *more, status=None)["sent"] for more in (MAP, [])]
    assert sent[0] < sent[1] * 0.7


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    "change",
    [
        ["Unlink {cn006}[1]", "Link {cn006}[1] {leaf5}[8]"],
        [
            "Unlink {cn006}[1]",
            "Unlink {cn009}[1]",
            "Link {cn009}[1] {leaf2}[2]",
            "Link {cn006}[1] {leaf3}[1]",
        ],
    ],
)
def test_a_surprise_leads_to_the_whole_walk(live, question, change):
    live.master.kill()
    live.command(*change)
    live.configure()
    text = live.fabscan(*question, *MAP, "-v", status=None).stdout
    assert ("leaf5" if len(change) == 2 else "leaf3") in text
    assert (
        live.traffic(*question, *MAP, status=None)["sent"] > live.traffic("--list", "nodes")["sent"]
    )


def test_show_by_name_costs_the_walk_and_its_subject(live):
    assert live.traffic("--show", "cn006")["sent"] < live.traffic("--list", "nodes")["sent"] + 20


def test_a_slow_link_shows_by_lid_and_in_a_trace(simulate):
    net = nets.two_level(2, 2, 8)
    net.set_link_rate("leaf2", 2, "4xEDR")
    live = simulate(net)
    live.configure()
    assert rules(live.report("--show", live.lids()["cn010"])["show"]) == ["link-slower-than-peers"]
    trace = ["--trace", "cn001", "--to", "cn010"]
    assert "The slowest link is leaf2:2 to cn010 HCA-1, at 4xEDR" in live.fabscan(*trace).stdout
    assert live.report(*trace)["trace"]["slowest"]["gbps"] == 100
    assert (
        "6 of 6 routes arrive"
        in live.fabscan("--trace", "cn[001-003]", "--to", "cn[001-003]").stdout
    )


def test_a_dead_adapter_is_a_rail_that_does_not_arrive(simulate):
    net = nets.rail_cluster()
    net.unplug("leaf2", 2)
    net.host("oss1", net["leaf0"])
    live = simulate(net, net["gpu001/0"].id)
    live.configure()
    for ends in (["gpu002", "gpu001"], ["gpu001", "gpu002"]):
        text = live.fabscan("--trace", ends[0], "--to", ends[1], status=1).stdout
        assert "3 of 4 rails arrive" in text and "gpu001 mlx5_2 has no partner" in text
    assert "4 of 4 routes arrive" in live.fabscan("--trace", "gpu001", "--to", "oss1").stdout


def test_the_far_end_s_errors_are_not_hidden(live):
    damage(live, "leaf1:2")
    listing = ["--list", "counters", "--match", "cn002"]
    (row,) = live.report(*listing)["counters"]
    assert (row["errors"], row["link_errors"]) == (0, 30000)
    assert "leaf1:2, at the far end" in live.fabscan(*listing, "--where", "errors>0").stdout


def test_a_rising_link_ranks_above_a_larger_burst(live, tmp_path):
    nights = tmp_path / "nights"
    nights.mkdir()
    for night, (rising, burst) in enumerate([(0, 0), (1, 9000), (10, 9000), (100, 0), (1000, 0)]):
        damage(live, "leaf1:2", rising)
        damage(live, "leaf3:5", burst)
        live.fabscan("--save", nights / f"night{9 - night}")
    write(nights / "README", "not a snapshot")
    trend = ["--trend", nights, "--where", "counter=symbol_errors"]
    assert [
        (row["name"], row["trend"], row["total"], row["series"]) for row in report(*trend)["trends"]
    ] == [
        ("leaf1", "rising", 1000, [1, 9, 90, 900]),
        ("leaf3", "burst", 9000, [9000, 0, 0, 0]),
    ]
    assert "█▁▁▁" in run(*trend, env={**os.environ, "LC_ALL": "C.UTF-8"}).stdout
    assert "#___" in run(*trend, env={**os.environ, "LC_ALL": "C"}).stdout
    assert run(*trend, "--match", "cn002", "--format", "hostlist").stdout == "cn002\n"
    assert report(*trend, "--where", "series~nothing")["trends"] == []
    assert "1 9 90 900" in run(*trend, "--format", "csv").stdout
    since = report(*trend)["trend_times"][2]
    assert [row["total"] for row in report(*trend, "--since", since)["trends"]] == [990]
    write(nights / "cut.fab", (nights / "night9").read_bytes()[:40])
    assert "cut.fab" in run(*trend, status=3).stderr
