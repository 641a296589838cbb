"""ibdiagnet2's folder, its port labels, and the dates of dumps."""

import gzip
import re
import shutil

import pytest
from harness import FIXTURES, report, run, write

DUMPS = FIXTURES / "cases/dumps"
FOLDER = DUMPS / "ibdiagnet2-folder"


def cage_label(number):
    return f"1/{(number + 1) // 2}/{2 - number % 2}"


def with_cage_labels(text):
    return re.sub(r"\[(\d+)\]\(\1\)(?!\()", lambda m: f"[{m[1]}]({cage_label(int(m[1]))})", text)


@pytest.fixture
def folder(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "ibdiagnet2")
    packed = copy / "ibdiagnet2.ibnetdiscover.gz"
    write(packed, gzip.compress(with_cage_labels(gzip.open(packed, "rt").read()).encode()))
    return copy


@pytest.mark.parametrize(
    "name, switches, adapters, links",
    [
        ("ibdiagnet2-folder", 16, 0, 512),
        ("ibdiagnet2-folder/ibdiagnet2.ibnetdiscover.gz", 16, 0, 512),
        ("ibdiagnet2-2.6.ibnetdiscover", 2, 4, 6),
        ("ibdiagnet2-2.26.ibnetdiscover", 2, 4, 6),
        ("ibdiagnet2.iblinkinfo", 0, 2, 1),
    ],
)
def test_each_file_is_read_whole(name, switches, adapters, links):
    summary = report("--load", DUMPS / name, "--summary")["summary"]
    assert (summary["switches"], summary["cas"], summary["links"]) == (switches, adapters, links)


def test_labels_are_kept_and_shown_beside_the_numbers(folder, tmp_path):
    run("--load", folder, "--save", tmp_path / "saved.fab")
    for source in folder, tmp_path / "saved.fab":
        ports = report("--load", source, "--list", "ports")["ports"]
        assert len(ports) == 1024
        assert all(row["port_label"] == cage_label(row["port"]) for row in ports)
    assert "33 [1/17/1]" in run("--load", folder, "--show", "edge1:33").stdout


def test_an_adapters_label_is_not_its_guid(tmp_path):
    text = (DUMPS / "ibdiagnet2-2.26.ibnetdiscover").read_text()
    dump = write(tmp_path / "dump", text.replace("[1](1)(", "[1](B17D0F0/1/1)("))
    (row,) = report("--load", dump, "--list", "ports", "--where", "lid=3")["ports"]
    assert (row["port_label"], row["port_guid"]) == ("B17D0F0/1/1", "0x0a0b0c0000000030")


def iblinkinfo(labels):
    """A switch with one adapter on its third port."""
    down = '  1 {}[  ] ==(                Down/ Polling)==>             [  ] "" ( )\n'
    up = '  {}[  ] ==( 4X 106.25 Gbps Active/  LinkUp)==> {}[  ] "{}" ( )\n'
    lines = [down.format(label) for label in labels]
    lines[2] = up.format(f"1 {labels[2]}", "2 B17D0F0/1/1", "box1 mlx5_0")
    host = up.format("0x0a0b0c0000000031 2 B17D0F0/1/1", f"1 {labels[2]}", "edge1")
    return "Switch: 0x0a0b0c0000000010 edge1:\n" + "".join(lines) + "CA: box1 mlx5_0:\n" + host


def test_iblinkinfo_with_labels_in_place_of_numbers(tmp_path):
    labels = [cage_label(number) for number in range(1, 65)]
    (link,) = report("--load", write(tmp_path / "a", iblinkinfo(labels)), "--list", "links")[
        "links"
    ]
    assert (link["a_port"], link["a_port_label"], link["b_port"]) == (3, "1/2/1", 1)
    split = write(tmp_path / "b", iblinkinfo([f"{n // 2 + 1}/{n % 2 + 1}" for n in range(80)]))
    assert "no number for port 1/1" in run("--load", split, "--summary", status=3).stderr


UNREADABLE = iblinkinfo(["1/1/1", "1/1/2", "1/2/1"]) + "  1 ?[  ] ==( ?\n" * 2000


@pytest.mark.parametrize(
    "content",
    [UNREADABLE, gzip.compress(b"log\n" * 9000)[:-20], "x" * 3_000_000],
    ids=["bad lines", "cut", "long line"],
)
def test_a_file_that_is_not_needed_fails_no_directory(folder, content):
    run("--load", write(folder / "a-first", content), "--summary", status=2)
    result = run("--load", folder, "--summary")
    assert "a-first" in result.stderr and "512" in result.stdout


def test_a_file_that_is_needed_still_does(folder):
    for each in folder.iterdir():
        each.unlink()
    write(folder / "links", UNREADABLE)
    assert "lines cannot be read" in run("--load", folder, "--summary", status=2).stderr


@pytest.mark.parametrize(
    "header, date",
    [
        ("# Topology file: generated on Sun Oct  5 21:59:42 2014", "2014-10-05 21:59:42"),
        ("# Running timestamp : 2022-08-25 17:45:38 IDT +0300", "2022-08-25 17:45:38 +0300"),
        ("# Topology file: generated on some day", None),
    ],
)
def test_a_dump_keeps_its_date(tmp_path, header, date):
    dump = write(
        tmp_path / "dump", header + "\n" + (DUMPS / "ibdiagnet2-2.6.ibnetdiscover").read_text()
    )
    run("--load", dump, "--save", tmp_path / "saved.fab")
    for source in dump, tmp_path / "saved.fab":
        assert report("--load", source, "--list", "scan")["scan"][0]["generated"] == date
        assert (date or "does not say when") in run("--load", source, "--export", "html").stdout
