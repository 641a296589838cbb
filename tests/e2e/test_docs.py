"""The manual is true: its commands run, and it names everything."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, FIXTURES, PLAN, ROOT, SNAPSHOT, need, report, run, sanitizer_runtime
from testbed.simulator import wait_for

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)
OPTIONS = re.findall(r"^  (?:-., )?(--[\w-]+)", run("--help").stdout, re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_the_commands_do_what_the_page_shows(simulate, page):
    live, cache = (
        simulate((FIXTURES / "demo.net").read_text()),
        (FIXTURES / "demo.guid2lid").read_text(),
    )
    live.start_master(live.ids["mgmt1"], guid2lid=cache)
    live.start_standby(live.ids["mgmt2"], guid2lid=cache)
    (live.directory / "fixtures").symlink_to(FIXTURES)
    variables = " ".join(f"{name}='{value}'" for name, value in live.fabscan_variables().items())
    blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.S))
    for example in re.split(r"^\$ ", blocks, flags=re.M)[1:]:
        command, *shown = example.splitlines()
        result = subprocess.run(
            f"{variables} {BUILD}/{command}",
            shell=True,
            cwd=live.directory,
            capture_output=True,
            text=True,
        )
        assert result.returncode == ("# exits 1" in command), (
            command + result.stdout + result.stderr
        )
        assert set(shown) <= {"", *result.stdout.splitlines()}, result.stdout


def test_the_table_of_rules_has_one_row_for_each_rule():
    page = (ROOT / "docs/rules.md").read_text()
    table = page.partition("\n## All rules\n")[2].partition("\n## ")[0]
    documented, area = [], None
    for name, severity in re.findall(r"^\| ([`*]\S+) \| ?(\w*) ?\|", table, re.M):
        if name.startswith("**"):
            area = name.strip("*")
        else:
            documented.append((name.strip("`"), area, severity))
    rules = report("--explain", "all")["explain"]
    assert sorted(documented) == sorted(
        (row["rule"], row["area"], row["severity"]) for row in rules
    )


def test_every_option_and_key_is_documented():
    man_page = (ROOT / "docs/man/fabscan.1").read_text().replace("\\-", "-")
    assert len(OPTIONS) > 35 and [option for option in OPTIONS if option not in man_page] == []
    lists = "nodes,ports,links,lids,routes,sms,counters,scan"
    result = report(
        "--load",
        SNAPSHOT,
        "--summary",
        "--list",
        lists,
        "--check",
        "--check-lid-plan",
        PLAN,
        "--trace",
        "1",
        "--to",
        "2",
        "--bandwidth",
        "--impact",
        "1",
        "--local",
        "--postmortem",
        FIXTURES / "recording-1",
        status=1,
    )
    for key, value in result.items():
        if value and isinstance(value, (list, dict)):
            line = "".join(re.findall(rf"^\| (?:`\w+`, )*`{key}`.*", MANUAL, re.M))
            assert [
                name
                for name in (value[0] if isinstance(value, list) else value)
                if f"`{name}`" not in line
            ] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), target
            assert not anchor or re.search(
                f"^#+ {anchor.replace('-', ' ')}$", (page.parent / target).read_text(), re.M | re.I
            )


def test_the_man_pages_render_without_warnings():
    need("man")
    for page in (ROOT / "docs/man").iterdir():
        result = subprocess.run(
            ["man", "--warnings", "-l", page],
            capture_output=True,
            text=True,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
        assert result.stderr == "" and "SEE ALSO" in result.stdout


@pytest.mark.parametrize(
    "words, expected",
    [
        ("--check-", "--check-lid-plan --check-partitions --check-cabling --check-local"),
        ("--list li", "links lids"),
        ("--check = links,r", "links,routes"),
        ("--explain sm-no", "sm-no-master sm-no-standby"),
        ("--load x", ""),
    ],
)
def test_completion(words, expected):
    script = (
        f". {ROOT}/packaging/fabscan.bash; COMP_WORDS=(fabscan {words}); "
        f'COMP_CWORD={len(words.split())}; _fabscan {BUILD}/fabscan; echo "${{COMPREPLY[*]}}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == expected


def start_demo(tmp_path, *arguments):
    need("ibsim", "opensm")
    program = BUILD / "fabscan"
    if sanitizer_runtime():
        program = tmp_path / "fabscan"
        program.write_text(
            f'#!/bin/sh\nLD_PRELOAD="{sanitizer_runtime()[0]} $LD_PRELOAD" '
            f'exec {BUILD}/fabscan "$@"\n'
        )
        program.chmod(0o755)
    (tmp_path / "work").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "work")}
    return subprocess.Popen(
        [ROOT / "scripts/run-python", "testbed.demo", program, *arguments],
        cwd=tmp_path / "work",
        env=env,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_the_demo_stages_a_failover(tmp_path):
    demo = start_demo(tmp_path, "failover")
    output = demo.stdout.read()
    assert (
        demo.wait() == 0
        and "failover from mgmt1 HCA-1 to mgmt2 HCA-1" in output
        and "leaf2:13 is down" in output
    )
    assert list((tmp_path / "work").iterdir()) == []


@pytest.mark.parametrize(
    "scene, expected",
    [
        ("standby", "cn002 would lose partition 0x0010"),
        ("dead-spine", "spine2 is gone, with 8 cables"),
        ("miscabled", "swap leaf0:3 and leaf1:3"),
    ],
)
def test_the_demo_stages_what_only_a_site_s_files_show(tmp_path, scene, expected):
    demo = start_demo(tmp_path, scene)
    assert expected in demo.stdout.read() and demo.wait() == 1


def test_the_demo_cleans_up_on_ctrl_c(tmp_path):
    demo = start_demo(tmp_path, "--record", tmp_path / "recording")
    wait_for(lambda: list(tmp_path.glob("recording/*.fab")), "the recorder")
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    demo.send_signal(signal.SIGINT)
    demo.wait(60)
    assert len(children) == 4 and not [pid for pid in children if Path("/proc", pid).exists()]
    assert list((tmp_path / "work").iterdir()) == []
