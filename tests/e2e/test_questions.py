"""--show, the choice of rows and columns, traffic, rails, and how a diff is told."""

import csv
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import gpu_cluster
from harness import PLAN, SNAPSHOT, report, run, write
from testbed import nets

DEMO = ("--load", SNAPSHOT, "--plan", PLAN)


@pytest.fixture
def dump(tmp_path):
    return write(tmp_path / "cluster.topo", gpu_cluster().text())


@pytest.fixture
def cluster(simulate):
    net = gpu_cluster()
    live = simulate(net, host=net["gpu1.0"].id)
    live.ids = {key.replace(".", "_"): node.id for key, node in net.nodes.items()}
    live.configure()
    return live


def column(rows, key):
    return [row[key] for row in rows]


def first_words(text):
    return [line.split()[0] for line in text.splitlines()[1:]]


@pytest.mark.parametrize(
    "name, where, test",
    [
        ("ports", "port>14", lambda row: row["port"] > 14),
        ("ports", "port <= 2", lambda row: row["port"] <= 2),
        ("ports", "state=down", lambda row: row["state"] == "Down"),
        ("ports", "speed!=HDR", lambda row: row["speed"] != "HDR"),
        ("ports", "peer_name=null", lambda row: row["peer_name"] is None),
        ("ports", "peer_name~oss[2-3]*", lambda row: str(row["peer_name"])[:4] in ("oss2", "oss3")),
        ("ports", "name!~leaf*", lambda row: not row["name"].startswith("leaf")),
        ("links", "speed<HDR", lambda row: row["speed"] in ("FDR", "EDR")),
        ("links", "speed>fdr", lambda row: row["speed"] in ("EDR", "HDR")),
        ("links", "data_gbps=100", lambda row: row["data_gbps"] == 100),
        ("lids", "lid>=0x2000", lambda row: row["lid"] >= 0x2000),
        ("lids", "class = 'storage'", lambda row: row["class"] == "storage"),
        ("nodes", "guid=0x2C90200000040", lambda row: row["name"] == "leaf2"),
        ("counters", "errors>0", lambda row: row["symbol_errors"]),
        ("routes", "port=13", lambda row: row["port"] == 13),
    ],
)
def test_where_keeps_exactly_the_rows_that_pass(name, where, test):
    rows = report(*DEMO, "--list", name)[name]
    expected = [row for row in rows if test(row)]
    assert 0 < len(expected) < len(rows)
    assert report(*DEMO, "--list", name, "--where", where)[name] == expected


def test_the_options_combine_alike_in_every_format():
    query = [*DEMO, "--list", "ports", "--match", "leaf[1-2]", "--where", "port>12"]
    query += ["--where", "peer_name=spine1", "--sort", "-port,-name", "--limit", "3"]
    query += ["--columns", "port,name,peer_port"]
    expected = [["14", "leaf2", "4"], ["14", "leaf1", "2"], ["13", "leaf2", "3"]]
    heading = ["port", "name", "peer_port"]
    rows = report(*query)["ports"]
    assert [list(map(str, row.values())) for row in rows] == expected and list(rows[0]) == heading
    lines = run(*query, "--format", "csv").stdout.splitlines()
    assert list(csv.reader(lines)) == [heading, *expected]
    assert [line.split() for line in run(*query).stdout.lower().splitlines()] == [
        heading,
        *expected,
    ]


@pytest.mark.parametrize("name", run("--complete", "list").stdout.split())
def test_every_column_of_every_list_sorts_without_losing_a_row(name):
    rows = report(*DEMO, "--list", name, status=None)[name]
    heading = run(*DEMO, "--list", name, "--format", "csv", status=None).stdout.split("\n")[0]
    query = ["--sort", heading, "--columns", heading]
    ordered = report(*DEMO, "--list", name, *query, status=None)[name]
    assert sorted(map(json.dumps, ordered)) == sorted(map(json.dumps, rows))


@pytest.mark.parametrize("sign", ["", "-"])
def test_unknown_sorts_last_and_equal_rows_keep_their_order(sign):
    rows = report(*DEMO, "--list", "ports")["ports"]
    known = [row for row in rows if row["peer_port"] is not None]
    known.sort(key=lambda row: row["peer_port"], reverse=bool(sign))
    ordered = report(*DEMO, "--list", "ports", "--sort", f"{sign}peer_port")["ports"]
    assert ordered == known + [row for row in rows if row["peer_port"] is None]


def test_order_is_natural_and_speeds_go_by_speed(dump):
    text = run("--load", dump, "--list", "nodes", "--match", "type:switch").stdout
    assert first_words(text) == [f"leaf{n}" for n in range(1, 13)] + ["spine1", "spine2"]
    query = ["--list", "ports", "--match", "spine1", "--where", "peer_port=3"]
    rows = report("--load", dump, *query, "--sort", "-peer_name")["ports"]
    assert column(rows, "peer_name") == [f"MF0;leaf{n}:MQM8700/U1" for n in range(12, 0, -1)]
    speeds = column(report(*DEMO, "--list", "links", "--sort", "speed")["links"], "speed")
    assert list(dict.fromkeys(speeds)) == ["FDR", "EDR", "HDR"]


def test_text_goes_by_short_names_and_json_keeps_its_order(dump):
    query = ["--load", dump, "--list", "nodes", "--match", "gpu6,leaf1"]
    assert first_words(run(*query).stdout) == ["gpu6", "gpu6", "leaf1"]
    assert column(report(*query)["nodes"], "short_name") == ["leaf1", "gpu6 mlx5_0", "gpu6 mlx5_1"]


def test_match_takes_either_end_of_a_cable_and_one_end_of_a_port(dump):
    found = report("--load", dump, "--list", "links,ports", "--match", "gpu2 mlx5_1")
    assert column(found["links"], "a_name") == ["MF0;leaf4:MQM8700/U1"]
    assert column(found["ports"], "name") == ["gpu2 mlx5_1"]
    assert "no node fits" in run("--load", dump, "--list", "ports", "--match", "gpu").stderr


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("--list ports --sort -sped", "unknown column 'sped' (did you mean 'speed'?)"),
        ("--list ports --columns name,peer_nmae", "did you mean 'peer_name'?"),
        ("--list ports,links --where port=1", "--list links: unknown column 'port'"),
        ("--list ports --where port", "is not COLUMN OP VALUE"),
        ("--list ports --where port<>1", "is not COLUMN OP VALUE"),
        ("--list ports --columns name,,port", "empty name"),
        ("--list ports --limit -1", "not a whole number"),
        ("--summary --limit 1", "need --list, --diff, --trend or"),
        ("--diff old --where kind=node-remved", "did you mean 'node-removed'?"),
    ],
)
def test_a_slip_is_told_before_the_fabric_is_read(arguments, complaint):
    assert complaint in run("--load", "/no/such/file", *arguments.split(), status=2).stderr


def test_a_test_that_cannot_be_made_says_so(dump):
    result = run(*DEMO, "--list", "ports", "--where", "port>many", "--json", status=2)
    assert "holds a number" in result.stderr and not result.stdout
    assert "such as HDR" in run(*DEMO, "--list", "links", "--where", "speed<HRD", status=2).stderr
    result = run("--load", dump, "--list", "ports", "--where", "mtu<4096")
    assert "no row has a known 'mtu'" in result.stderr


def test_sharp_is_out_of_the_way_in_text_only(dump):
    for name in ("nodes", "links", "ports"):
        result = run("--load", dump, "--list", name)
        assert "Aggregation" not in result.stdout and "--verbose lists them" in result.stderr
        assert "Aggregation" in run("--load", dump, "--list", name, "-v").stdout
    assert len(report("--load", dump, "--list", "nodes")["nodes"]) == 2 + 3 * 12
    asked_for = run("--load", dump, "--list", "nodes", "--where", "aggregation=true").stdout
    assert asked_for.count("Aggregation Node") == 12


def test_a_dump_has_down_ports_too(dump):
    query = ["--list", "ports", "--match", "leaf1", "--where", "state=down"]
    down = column(report("--load", dump, *query)["ports"], "port")
    assert down == [port for port in range(1, 26) if port not in (1, 3, 21, 25)]


def test_lid_and_counter_rows_have_the_peer():
    found = report(*DEMO, "--list", "lids,counters", "--match", "cn012")
    for row in found["lids"] + found["counters"]:
        assert (row["peer_name"], row["peer_port"]) == ("leaf2", 4)


@pytest.mark.parametrize(
    "what", ["cn007", "CN007 hca-1", "cn007:1", "0x1005", "4101", "0x0002c903000000d1"]
)
def test_show_finds_a_host_in_every_way(what):
    shown = report(*DEMO, "--show", what)["show"]
    assert shown["ports"] == report(*DEMO, "--list", "ports", "--match", "cn007")["ports"]
    assert column(shown["findings"], "rule") == ["lid-out-of-range"]
    text = run(*DEMO, "--show", what).stdout
    for fact in ("LID 0x1005 (4101), class compute", "leaf1:7", "4xHDR", "lid-out-of-range"):
        assert fact in text


def test_show_has_the_errors_and_findings_of_both_ends_of_a_cable():
    text = run(*DEMO, "--show", "spine1:4").stdout
    assert "Errors at the far end: SymbolErrorCounter 500" in text and "port-errors" in text
    assert "No findings here" in run(*DEMO, "--show", "spine1:3").stdout
    shown = report(*DEMO, "--show", "leaf2")["show"]
    assert column(shown["ports"], "port") == list(range(1, 17))
    assert column(shown["findings"], "rule") == ["port-errors"]
    assert "Subnet manager: standby" in run(*DEMO, "--show", "mgmt2").stdout


def test_show_takes_raw_mapped_and_short_names(dump, tmp_path):
    net = gpu_cluster()
    names = f'{net["leaf2"].guid:#x} "rack7-top"\n{net["gpu1.0"].guid:#x} "zeus port0"\n'
    source = ["--load", dump, "--node-name-map", write(tmp_path / "map", names)]
    for what in ("rack7-top:1", "leaf2:1", "MF0;leaf2:MQM8700/U1:1"):
        assert column(report(*source, "--show", what)["show"]["ports"], "peer_name") == [
            "gpu1 mlx5_1"
        ]
    for what in ("zeus", "gpu1 mlx5_0"):
        assert column(report(*source, "--show", what)["show"]["nodes"], "name") == ["zeus port0"]


def test_show_covers_all_adapters_of_a_host_and_no_namesakes(dump):
    text = run("--load", dump, "--show", "gpu3").stdout
    assert "gpu3: host with 2 adapters" in text and "leaf5:1" in text and "leaf6:1" in text
    assert "is ambiguous" in run("--load", dump, "--show", "Mellanox", status=2).stderr
    assert "did you mean 'spine1'" in run("--load", dump, "--show", "spnie1", status=2).stderr
    assert "has no known port 26" in run("--load", dump, "--show", "leaf1:26", status=2).stderr


def test_show_of_a_name_in_a_cut_dump_cannot_tell(dump):
    text = dump.read_text()
    write(dump, text[: len(text) // 2])
    assert "could not be read in full" in run("--load", dump, "--show", "nobody", status=3).stderr


def test_show_says_when_it_cannot_judge_the_subjects_cable(tmp_path):
    net = nets.two_level()
    net.set_link_rate("leaf1", 1, "")
    path = write(tmp_path / "net", net.text())
    text = run("--load", path, "--show", "cn001", status=3).stdout
    assert "Could not tell: the rate of 1 link here" in text
    assert report("--load", path, "--show", "cn002")["show"]["undecided"] == []


def test_live_show_has_the_other_parts_and_a_lid_needs_no_walk(cluster):
    assert "0x7FFF" in cluster.fabscan("--show", "gpu4", "--with", "partitions").stdout
    whole = cluster.report("--show", "gpu4 mlx5_1")["show"]
    lid = whole["ports"][0]["lid"]
    assert cluster.report("--show", lid)["show"]["ports"] == whole["ports"]
    assert sent(cluster, "--show", lid) * 5 < sent(cluster, "--show", "gpu4 mlx5_1")


def test_live_show_of_a_lid_still_audits_the_plan(demo):
    shown = demo.report("--show", "0x1005", "--plan", PLAN)["show"]
    assert column(shown["findings"], "rule") == ["lid-out-of-range"]


def sent(live, *arguments):
    return live.traffic(*arguments)["sent"]


def test_a_trace_between_hosts_follows_each_rail(cluster):
    trace = cluster.report("--trace", "gpu1", "--to", "gpu5")["trace"]
    assert [(rail["name"], rail["to_name"], rail["arrives"]) for rail in trace["rails"]] == [
        ("gpu1 mlx5_0", "gpu5 mlx5_0", True),
        ("gpu1 mlx5_1", "gpu5 mlx5_1", True),
    ]
    assert column(trace["hops"], "rail") == [0] * 5 + [1] * 5 and trace["shared_pkeys"] == [0x7FFF]
    uplink = next(hop for hop in trace["hops"] if hop["rail"] == 1 and hop["hop"] == 1)["out_port"]
    cluster.command(f"Unlink {{leaf2}}[{uplink}]")
    trace = cluster.report("--trace", "gpu1", "--to", "gpu5", status=1)["trace"]
    assert column(trace["rails"], "arrives") == [True, False] and trace["arrives"] is False
    assert trace["outcome"] == f"dies at leaf2:{uplink}, which is down"
    text = cluster.fabscan("--trace", "gpu1", "--to", "gpu5", status=1).stdout
    assert "1 of 2 rails arrive" in text and "gpu1 mlx5_0 to" not in text


@pytest.mark.parametrize(
    "ours, theirs, pairs",
    [
        ("0 1 2", "0 2 4", ["0-0", "1-2", "2-4"]),
        ("0 1 2", "0 2", ["0-0", "1-0", "2-2"]),
        ("1 2", "0 1 2 10", ["1-0", "1-1", "2-2", "1-10"]),
    ],
)
def test_every_adapter_is_on_some_rail(tmp_path, ours, theirs, pairs):
    net = nets.Net()
    switch = net.switch("leaf")
    for host, devices in (("a", ours), ("b", theirs)):
        for device in devices.split():
            net.host(host + device, switch).name = f"{host} mlx5_{device}"
    path = write(tmp_path / "net", net.text())
    rails = report("--load", path, "--trace", "a", "--to", "b", status=None)["trace"]["rails"]
    assert [f"{rail['name'][7:]}-{rail['to_name'][7:]}" for rail in rails] == pairs


def test_traffic_tops_with_the_busy_port_and_a_cleared_counter_is_unknown(demo):
    words_per_second = 20e9 / 32
    with ThreadPoolExecutor() as pool:
        query = ["--list", "traffic", "--sample", "1", "--sort", "-utilization"]
        listed, start = pool.submit(demo.report, *query), time.monotonic()
        while not listed.done():
            words = int((time.monotonic() - start) * words_per_second) + 10**6
            demo.command(
                f"PerformanceSet {{leaf2}}[14] PortCountersExtended.PortXmitData={words}",
                f"PerformanceSet {{leaf3}}[13] PortCountersExtended.PortXmitData={10**13 - words}",
            )
    top, *rest = listed.result()["traffic"]
    assert (top["name"], top["port"], top["peer_name"]) == ("leaf2", 14, "spine1")
    assert 5 < top["xmit_gbps"] < 60 and top["rcv_gbps"] < 1 and top["new_errors"] == 0
    assert top["utilization"] == pytest.approx(top["xmit_gbps"] / 200)
    assert [(row["name"], row["port"]) for row in rest if row["xmit_gbps"] is None] == [
        ("leaf3", 13)
    ]
    assert len(rest) + 1 == 2 * 47


def test_a_match_asks_only_for_those_counters_and_a_file_has_no_traffic(demo):
    walk = sent(demo, "--list", "ports")
    matched = sent(demo, "--list", "counters", "--match", "cn009")
    assert (matched - walk) * 10 < sent(demo, "--list", "counters") - walk
    assert "no data on the second sample" in run(*DEMO, "--list", "traffic", status=3).stderr


def diff(tmp_path, change, *arguments, status=1):
    net = gpu_cluster()
    old = write(tmp_path / "old", net.text())
    change(net)
    return run(
        "--load", write(tmp_path / "new", net.text()), "--diff", old, *arguments, status=status
    ).stdout


def lose_leaf9(net):
    for port in list(net["leaf9"].cables):
        net.unplug("leaf9", port)


def lines_of(text):
    return [re.sub(" +", " ", line) for line in text.splitlines()[1:]]


def test_a_lost_switch_comes_first_and_stands_for_its_cables(tmp_path):
    assert lines_of(diff(tmp_path, lose_leaf9)) == [
        "node-removed leaf9 is gone, with links to gpu5"
    ]
    assert diff(tmp_path, lose_leaf9, "-v").count("link-removed") == 4
    changes = json.loads(diff(tmp_path, lose_leaf9, "--json"))["changes"]
    assert changes[0]["name"] == "MF0;leaf9:MQM8700/U1" and len(changes) == 7
    assert set(column(changes, "cause")) == {"leaf9 is gone, with links to gpu5"}
    assert column(changes, "caused_by") == [None] + [0] * 6 and changes[0]["hosts"] == ["gpu5"]


def test_a_replaced_adapter_is_one_change_for_people_and_four_for_scripts(tmp_path):
    def replace(net):
        net["gpu2.1"].guid += 0x100000

    (line,) = lines_of(diff(tmp_path, replace))
    assert line.startswith("node-replaced gpu2 mlx5_1 (on leaf4:1) was replaced: GUID")
    changes = json.loads(diff(tmp_path, replace, "--json", "--where", "kind=node-replaced"))
    assert column(changes["changes"], "kind") == [
        f"{what}-{how}" for what in ("node", "link") for how in ("removed", "added")
    ]


@pytest.mark.parametrize(
    "swap, told",
    [
        (
            ("leaf1", 1, "leaf2", 1),
            "leaf1:1 and leaf2:1 are swapped: they now lead to gpu1 mlx5_1 and gpu1 mlx5_0",
        ),
        (("leaf3", 3, "leaf3", 21), "leaf3:3 and leaf3:21 are swapped: they now lead to spine2:3"),
        (("spine1", 1, "spine1", 2), "spine1:1 and spine1:2 are swapped"),
    ],
)
def test_a_swap_is_told_as_a_swap(tmp_path, swap, told):
    (line,) = lines_of(diff(tmp_path, lambda net: net.swap(*swap)))
    assert line.startswith(f"link-swapped {told}")
    text = diff(tmp_path, lambda net: net.swap(*swap), "--json", "--where", "kind=link-swapped")
    assert column(json.loads(text)["changes"], "kind") == ["link-removed"] * 2 + ["link-added"] * 2


def test_three_cables_in_a_ring_are_moves_and_no_swap(tmp_path):
    def rotate(net):
        net.swap("leaf1", 1, "leaf2", 1)
        net.swap("leaf2", 1, "leaf3", 1)

    assert lines_of(diff(tmp_path, rotate)) == [
        "link-moved gpu1 mlx5_0 has moved from leaf1:1 to leaf3:1",
        "link-moved gpu1 mlx5_1 has moved from leaf2:1 to leaf1:1",
        "link-moved gpu2 mlx5_0 has moved from leaf3:1 to leaf2:1",
    ]


def test_a_diff_is_filtered_and_its_status_follows(tmp_path):
    text = diff(tmp_path, lose_leaf9, "--where", "kind=link-removed")
    assert text.startswith("4 of 7 changes") and first_words(text) == ["link-removed"] * 4
    assert len(lines_of(diff(tmp_path, lose_leaf9, "--match", "gpu5"))) == 2
    assert "0 of 7" in diff(tmp_path, lose_leaf9, "--where", "kind~*-added", status=0)
    diff(tmp_path, lose_leaf9, "--limit", "0")


def test_a_hole_is_printed_once(demo):
    demo.command("Error {cn020}[1] 100")
    quick = ["-t", "20", "--retries", "0"]
    demo.fabscan("--save", "old.fab", *quick, status=3)
    for action in ("--diff old.fab", "--list ports,links --show leaf3 --trace cn001 --to cn009"):
        result = demo.fabscan(*action.split(), *quick, status=None)
        assert (result.stdout + result.stderr).count("leaf3:4: no answer") == 1, result.stderr


def test_where_takes_a_hosts_name(dump):
    assert len(report("--load", dump, "--list", "nodes", "--where", "name=gpu1")["nodes"]) == 2


def test_rails_that_cannot_be_followed_are_not_called_lost(cluster):
    cluster.fabscan("--save", "x.fab", "--no-routes")
    text = cluster.fabscan("--load", "x.fab", "--trace", "gpu1", "--to", "gpu5", status=3).stdout
    assert "Could not follow 2 of 2 rails" in text and "0 of 2" not in text
