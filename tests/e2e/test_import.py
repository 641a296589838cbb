"""The dumps of other tools, as they print them and as people keep them."""

import gzip
import re
import subprocess

import pytest
from harness import FIXTURES, Live, need, report, run, write
from testbed import nets

TOPOLOGIES = {
    "plain": ["ibnetdiscover"],
    "full": ["ibnetdiscover", "--full"],
    "grouped": ["ibnetdiscover", "-g"],
    "ports": ["ibnetdiscover", "-p"],
    "linkinfo": ["iblinkinfo"],
    "linkinfo-lines": ["iblinkinfo", "-l"],
    "opensm-subnet.lst": None,
}
TABLES = {
    "fts": ["dump_fts"],
    "fts-n": ["dump_fts", "-n"],
    "fts-a": ["dump_fts", "-a"],
    "opensm-lfts.dump": None,
    "opensm.fdbs": None,
}
WARNING = "ibwarn: [4711] mad_dump_linkspeedext: bad speed 16\n"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    net = nets.two_level(3, 2, 3)
    net["leaf3"].name = "MF0;rack #3 (a):MQM8700/U1"
    net.host("old", net["leaf1"], "4xFDR10")
    net.cable(net["leaf2"], net["leaf2"], "1xSDR")
    with Live(net, tmp_path_factory.mktemp("fabric")) as fabric:
        fabric.manager = fabric.configure("-D", "0x43")
        fabric.dumps = {
            name: fabric.tool(*command)
            if command
            else (fabric.manager.directory / name).read_text()
            for name, command in {**TOPOLOGIES, **TABLES}.items()
        }
        yield fabric


def load(tmp_path, *contents, actions=("--list", "links,lids"), status=0):
    paths = [write(tmp_path / f"dump{number}", content) for number, content in enumerate(contents)]
    return report(*(word for path in paths for word in ("--load", path)), *actions, status=status)


def without(rows, *keys):
    return [{key: value for key, value in row.items() if key not in keys} for row in rows]


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_topology_says_what_the_live_fabric_says(live, tmp_path, name):
    loaded, real = load(tmp_path, live.dumps[name]), live.report("--list", "links,lids")
    assert without(loaded["links"], "state", "b_guid") == without(real["links"], "state", "b_guid")
    assert without(loaded["lids"], "lmc", "guid") == without(real["lids"], "lmc", "guid")
    has_node_guids = name not in ("ports", "linkinfo", "linkinfo-lines")
    assert {row["guid"] is not None for row in loaded["lids"] if row["port"]} == {has_node_guids}
    assert {row["lmc"] for row in loaded["lids"]} == {
        0 if name in ("plain", "full", "grouped") else None
    }
    assert live.report("--diff", tmp_path / "dump0")["changes"] == []


@pytest.mark.parametrize("name", TABLES)
def test_tables_combine_with_a_topology_in_any_order(live, tmp_path, name):
    actions = ("--list", "routes", "--check=routes", "--trace", "cn001", "--to", "cn009")
    real, topology, tables = live.report(*actions), live.dumps["plain"], live.dumps[name]
    real["trace"].update(shared_pkeys=None, pkey_index_0_works=None)  # no dump holds partitions
    for files in (
        (topology, tables),
        (tables, topology),
        ("$ ibnetdiscover\n" + topology + "$ dump\n" + tables,),
    ):
        assert load(tmp_path, *files, actions=actions) == real
    assert without(load(tmp_path, tables, actions=("--list", "routes"))["routes"], "name") != []
    load(tmp_path, tables, actions=("--check=routes",), status=3)


def test_a_directory_with_ibroute_files_and_other_things(live, tmp_path):
    write(tmp_path / "ports.txt", live.dumps["ports"])
    write(tmp_path / "notes.txt", "Switch 3 was replaced.\n0x0001 is the SM\n")
    write(tmp_path / "photo.jpg", bytes(range(256)))
    for row in live.report("--list", "lids")["lids"]:
        if row["port"] == 0:
            write(tmp_path / f"ibroute-{row['lid']}", live.tool("ibroute", str(row["lid"])))
    result = run("--load", tmp_path, "--check=routes")
    assert (
        "90 of 90 host pairs arrive" in result.stdout
        and "notes.txt" in result.stderr
        and "photo.jpg" in result.stderr
    )


def test_opensms_dump_directory_as_it_is(live):
    assert report("--load", live.manager.directory, "--list", "routes") == live.report(
        "--list", "routes"
    )


def broken_into(text):
    middle = len(text) // 2
    return (
        WARNING
        + text[:middle]
        + WARNING
        + "src/query_smp.c:197; mad (DR path 0,1 Attr 0xff90:1) bad status 0xc\n"
        + text[middle:]
    )


KEPT = {
    "CRLF and a BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
    "zstd": lambda text: need("zstd")
    or subprocess.check_output(["zstd", "-c"], input=text.encode()),
    "lost tabs": lambda text: text.replace("\t", ""),
    "spaces": lambda text: "".join(f"    {line.expandtabs()}  \n" for line in text.splitlines()),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text).rstrip(),
    "standard error": broken_into,
    "terminal log": lambda text: (
        "=~=~=~= PuTTY log 2026.03.01 =~=~=~=\r\r\n"
        "\x1b]0;root@m\x07\x1b[1m[root@m ~]#\x1b[0m ibx\b\r\n[1] 4711\r\n"
        + text.replace("\n", "\r\n")
        + "[ 812.5] mlx5_core: up\r\n\r[root@m ~]# "
    ),
}


@pytest.mark.parametrize("name", [*TOPOLOGIES, *TABLES])
def test_a_file_reads_the_same_however_it_was_kept(live, tmp_path, name):
    actions = ("--list", "routes" if name in TABLES else "links,lids,nodes")
    clean = load(tmp_path, live.dumps[name], actions=actions)
    for form, keep in KEPT.items():
        assert load(tmp_path, keep(live.dumps[name]), actions=actions) == clean, form


@pytest.mark.parametrize("name", [*TOPOLOGIES, *TABLES])
def test_a_file_that_was_cut_off_is_never_taken_for_whole(live, tmp_path, name):
    text, others = live.dumps[name], [live.dumps["plain"]] * (name in TABLES)
    actions = ["--list", "routes" if others else "links", "--json"]
    clean = load(tmp_path, text, *others, actions=actions[:2])
    for length in range(200, len(text), len(text) // 40):
        sources = [
            word
            for number, content in enumerate([text[:length], *others])
            for word in ("--load", write(tmp_path / f"cut{number}", content))
        ]
        result = run(*sources, *actions, status=None)
        assert result.returncode in (2, 3) or report(*sources, *actions[:2]) == clean, length


@pytest.mark.parametrize(
    "name, good, bad",
    [
        ("plain", '[2]\t"H-', '[2]\t"H~'),
        ("plain", "Ca\t1 ", "Ca\t1x "),
        ("plain", '\n[3]\t"', '\n3]\t"'),
        ("ports", " 0x0002c903", " 0y0002c903"),
        ("linkinfo", "LinkUp)==>", "LinkUp=>"),
        ("opensm-subnet.lst", "PN:02", "PN:"),
        ("fts", "0x0004 0", "0x0004 o"),
        ("fts", "\n0x0004", "\n0x0003"),
        ("fts", "\n0x0004", "\nx0004"),
        ("opensm.fdbs", "0x0004 : 0", "0x0004 : x"),
    ],
)
def test_a_damaged_line_is_named(live, tmp_path, name, good, bad):
    text = live.dumps[name]
    line = text[: text.index(good) + 1].count("\n") + 1
    others = [live.dumps["plain"]] * (name in TABLES)
    result = load(tmp_path, text.replace(good, bad, 1), *others, actions=("--check",), status=3)
    assert any(f"dump0:{line}: " in row["message"] for row in result["unread"])
    assert not [row for row in result["findings"] if row["severity"] == "error"]


def test_forms_from_published_dumps(tmp_path):
    result = load(
        tmp_path,
        (FIXTURES / "odd-forms.topo").read_text(),
        actions=("--summary", "--list", "lids", "--check"),
        status=3,
    )
    assert result["summary"]["rates"] == {"1xXDR": 1, "2xHDR": 1, "4xEDR": 1, "4x": 1}
    assert (result["summary"]["cas"], result["summary"]["routers"]) == (4, 1)
    assert [(row["name"], row["lmc"]) for row in result["lids"]] == [
        ('a "b" #1', 0),
        ("cn1", 2),
        ("gw", 0),
        ("ghost", None),
        ("cn2", 0),
    ]
    assert [row["rule"] for row in result["findings"]] == ["link-mismatch"]
    assert "'ghost' is cabled here but has no record of its own" in result["unread"][0]["message"]


def test_sources_that_do_not_go_together(live, tmp_path):
    first, second = (write(tmp_path / name, live.dumps["plain"]) for name in "ab")
    assert (
        "are both ibnetdiscover topologies"
        in run("--load", first, "--load", second, status=2).stderr
    )
    assert (
        "cannot be combined"
        in run("--load", first, "--load", FIXTURES / "format-1.fab", status=2).stderr
    )
    assert "not a snapshot, nor a dump" in run("--load", FIXTURES / "plan.conf", status=2).stderr
    renumbered = re.sub(r"lid (\d+)", lambda found: f"lid {int(found[1]) + 1}", live.dumps["plain"])
    result = load(tmp_path, renumbered, live.dumps["fts"], actions=("--check=routes",), status=3)
    assert "of different times" in result["unread"][0]["message"] and result["findings"] == []
