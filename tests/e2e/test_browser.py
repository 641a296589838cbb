"""The real browser, driven in tmux."""

import ctypes
import json
import os
import re
import resource
import signal
import unicodedata
from pathlib import Path

import pytest
from cluster import gpu_cluster, with_lids
from harness import (
    FABSCAN,
    FIXTURES,
    PLAN,
    SHIM,
    SNAPSHOT,
    need,
    report,
    run,
    sanitizer_runtime,
    write,
)
from testbed import nets
from testbed.simulator import wait_for
from testbed.terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    need("tmux")
    with Terminal(tmp_path) as opened:
        yield opened


def browse(terminal, *arguments, environment=None, shows="   checked "):
    terminal.start([FABSCAN, *map(str, arguments)], environment)
    return terminal.wait(shows)


def quit_cleanly(terminal):
    """Under a sanitizer, the status is also its verdict."""
    terminal.press("q")
    terminal.wait("status=0")


def wait_selected(terminal, *texts):
    def selected():
        lines = terminal.screen(colour=True).splitlines()[3:-2]
        inverse = [
            re.sub(r"\x1b\[[\d;]*m", "", line)
            for line in lines
            if re.match(r"(\x1b\[[\d;]*m)*\x1b\[(0;)?7m", line)
        ]
        return inverse and all(text in inverse[0] for text in texts)

    try:
        wait_for(selected, "the selection", 30)
    except TimeoutError:
        pytest.fail(f"{texts} is not selected:\n{terminal.screen()}")


def assert_restored(terminal):
    terminal.type("stty -g | cmp - before && echo same$((1+1))\n")
    terminal.wait("same2")
    assert terminal.tmux("display", "-p", "#{alternate_on}#{cursor_flag}").strip() == "01"


def fabscan_pid(terminal):
    shell = terminal.tmux("display", "-p", "#{pane_pid}").strip()
    return int(Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0])


def test_the_overview_leads_to_a_findings_subject(terminal):
    screen = browse(terminal, "--load", SNAPSHOT, "--plan", PLAN)
    for text in (
        "format-1.fab",
        "47 links",
        "SM mgmt1",
        "FAIL: 1 error, 1 warning",
        "master, priority",
        "Hosts: cn007",
        "q quit",
    ):
        assert text in screen
    assert screen.index("lid-out-of-range") < screen.index("port-errors")
    terminal.press("j", "Enter")
    terminal.wait("leaf2  leaf switch", "14!", "clean or replace")
    wait_selected(terminal, "14", "spine1:4", "500")
    terminal.press("Escape")
    terminal.wait("SUBNET MANAGERS")
    quit_cleanly(terminal)


def test_the_fabric_unfolds_and_cables_are_followed_and_retraced(terminal):
    browse(terminal, "--load", SNAPSHOT)
    terminal.press("Tab")
    terminal.wait("spine: 2 switches", "leaf: 4 switches", gone="cn001")
    terminal.press("Down", "j", "j", "Right")
    terminal.wait("cn008 HCA-1", "on port 9")
    terminal.press("Enter", "End", "Enter")
    terminal.wait("spine2  spine switch")
    wait_selected(terminal, "leaf1:16")
    terminal.press("Escape")
    wait_selected(terminal, "16", "spine2:2")
    terminal.press("Escape", "Left")
    terminal.wait("leaf: 4 switches", gone="cn008")
    quit_cleanly(terminal)


def test_links_sort_filter_and_page(terminal):
    browse(terminal, "--load", SNAPSHOT)
    terminal.press("3", "NPage")
    terminal.wait("19/47")
    terminal.type("gssss")
    wait_selected(terminal, "leaf2:14", "500")
    terminal.type("f4xfdr\n")
    terminal.wait("mgmt1", "mgmt2", "/2", gone="leaf2:14")
    terminal.press("Escape")
    terminal.wait("/47")
    quit_cleanly(terminal)


def test_lids_routes_local_and_help(terminal):
    browse(terminal, "--load", SNAPSHOT, "--plan", PLAN)
    terminal.press("4")
    terminal.wait("23/4095 used 1 stray", "storage", "0x2FFF", "0x0001  cn001 HCA-1")
    terminal.press("5")
    terminal.wait("leaf1  static routes", "DESTINATION", "3 hops")
    terminal.press("Right")
    terminal.wait("leaf2  static routes")
    terminal.press("6")
    terminal.wait("ibsim0: GUID", "cabled to leaf1:1")
    terminal.press("7")
    terminal.wait("Nothing to compare with yet")
    terminal.press("?")
    terminal.wait("3  Links", "move by a row")
    terminal.press("End")
    terminal.wait("search names, GUIDs and LIDs", "mark a node")
    quit_cleanly(terminal)


@pytest.mark.parametrize("text", ["CN012", "0x000c", "12", "0x0002c90300000120", "c90300000121"])
def test_search_shows_the_switch_port(terminal, text):
    browse(terminal, "--load", SNAPSHOT)
    terminal.type(f"6/{text}\n")
    terminal.wait("Match 1 of 1: cn012 HCA-1 (on leaf2:4)")
    wait_selected(terminal, "cn012")


def test_search_steps_on(terminal):
    browse(terminal, "--load", SNAPSHOT)
    terminal.type("/oss\nn")
    terminal.wait("Match 2 of 4: oss2")
    terminal.type("NN")
    terminal.wait("Match 4 of 4: oss4")
    terminal.type("/quux\n")
    terminal.wait("No name, GUID or LID matches 'quux'")
    quit_cleanly(terminal)


def test_a_cable_is_pulled_on_a_live_fabric(terminal, demo, tmp_path):
    browse(terminal, environment=demo.fabscan_variables())
    terminal.type("3fleaf\nG")
    wait_selected(terminal, "leaf4:16", "spine2:8")
    demo.command("Unlink {leaf1}[13]")
    terminal.press("r")
    terminal.wait("46 links", "view 7 lists them", "LOAD")
    wait_selected(terminal, "leaf4:16", "spine2:8")
    terminal.press("7")
    terminal.wait("link-removed", "spine1:1 to leaf1:13")
    terminal.type("/cn001\nm/cn009\nm")
    terminal.wait(
        "There: cn001 HCA-1 to cn009 HCA-1 does not arrive", "dies at leaf1:13, which is down"
    )
    terminal.type("wnow.fab\n")
    terminal.wait("Saved now.fab")
    assert report("--load", tmp_path / "now.fab")["summary"]["links"] == 46

    demo.command("Unlink {cn001}[1]")
    terminal.press("r")
    terminal.wait("Rescan failed", "46 links")
    demo.command("ReLink {cn001}[1]", "ReLink {leaf1}[13]")
    terminal.press("a")
    terminal.wait("47 links", "auto-refresh")
    quit_cleanly(terminal)


def test_keys_work_during_a_scan(terminal, demo, tmp_path):
    (tmp_path / "wiring").write_text("1 0\n")
    slow = {"SHIM_MODEL": str(tmp_path / "wiring"), "SHIM_SERVICE_US": "400000"}
    stuck = demo.fabscan_variables(slow)
    browse(terminal, "-t", "60000", environment=stuck, shows="discovering")
    terminal.press("?")
    terminal.wait("2  Fabric", "discovering")
    quit_cleanly(terminal)


def test_a_recording_opens_at_any_moment(terminal):
    browse(terminal, "--load", FIXTURES / "recording-1", shows="sm-master-elected")
    terminal.type("froutes-broken\n\n")
    terminal.wait("as at", "NO MASTER", "route-black-hole")
    terminal.press("7", "Escape", "End", "Enter")
    terminal.wait("SM mgmt1", "47 links")
    quit_cleanly(terminal)


def test_changes_since_a_given_snapshot(terminal):
    first, *_, last = sorted((FIXTURES / "recording-1").glob("*.fab"))
    browse(terminal, "--browse", "--load", last, "--diff", first, shows="link-removed")
    terminal.type(f"d{last}\n")
    terminal.wait("No changes.")
    terminal.type("d/no/such\n")
    terminal.wait("No such file")
    quit_cleanly(terminal)


def test_any_size_of_terminal(terminal):
    browse(terminal, "--load", SNAPSHOT, "--plan", PLAN)
    for width, height in ((1, 1), (2, 40), (300, 2), (20, 7), (57, 11), (171, 5)):
        terminal.resize(width, height)
        terminal.type("12j\n345\n67?\x1b")
    terminal.resize(200, 60)
    terminal.type("3g")
    terminal.wait("leaf4:16", "leaf1  leaf switch", "31 adapters")
    quit_cleanly(terminal)


def test_no_color_and_no_utf8(terminal):
    browse(terminal, "--load", SNAPSHOT, "--plan", PLAN)
    assert "\x1b[38;5;" in terminal.screen(colour=True)
    quit_cleanly(terminal)
    browse(
        terminal, "--load", SNAPSHOT, "--plan", PLAN, environment={"NO_COLOR": "1", "LC_ALL": "C"}
    )
    for keys, text in (
        ("1", "error"),
        ("4", "! stray"),
        ("/cn007\n", " 7!"),
        ("m/oss1\nm", "arrives over 4 cables"),
    ):
        terminal.type(keys)
        assert terminal.wait(text).isascii() and not re.search(
            r"\x1b\[3[0-8]", terminal.screen(colour=True)
        )


def test_wide_characters_stay_aligned_and_escapes_stay_text(terminal, tmp_path):
    names = write(
        tmp_path / "map",
        '0x2c90300000070 "计算节点一号非常长的名字啊啊啊啊啊"\n0x2c90300000080 "e\u0301\u202eb\x9b2J"\n',
    )
    browse(terminal, "--load", SNAPSHOT, "--node-name-map", names)
    terminal.press("3")
    screen = terminal.wait("计算", "\\xe2\\x80\\xae", "1/47")  # the position is below the rows
    lines = [line for line in screen.splitlines() if " 4xHDR" in line]
    widths = {
        sum(
            2 if unicodedata.east_asian_width(c) == "W" else not unicodedata.combining(c)
            for c in line[: line.index("4xHDR")]
        )
        for line in lines
    }
    assert len(widths) == 1 and len(lines) > 10


@pytest.mark.parametrize(
    "number",
    [getattr(signal, f"SIG{name}") for name in "INT TERM HUP QUIT TSTP SEGV BUS ABRT".split()],
)
def test_the_terminal_is_restored(terminal, number):
    terminal.type("ulimit -c 0; stty -g > before\n")
    browse(terminal, "--load", SNAPSHOT)
    os.kill(fabscan_pid(terminal), number)
    terminal.wait(f"status={128 + number}", gone="SUBNET MANAGERS")
    assert_restored(terminal)
    if number == signal.SIGTSTP:
        terminal.type("fg\n")
        terminal.wait("SUBNET MANAGERS")


def test_a_fabric_from_standard_input_and_a_terminal_that_cannot(terminal):
    terminal.type(f"{FABSCAN} --load - < {SNAPSHOT}; echo status=$?\n")
    terminal.wait("standard", "SUBNET MANAGERS")
    quit_cleanly(terminal)
    browse(terminal, "--load", SNAPSHOT, environment={"TERM": "dumb"}, shows="Nodes     6 switches")


def test_a_save_that_fails_as_the_browser_quits_is_an_error(terminal, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    browse(terminal, "--load", SNAPSHOT)
    terminal.type(f"w{tmp_path}/pipe\n")
    terminal.wait("a pipe or a device")
    terminal.type("w/no/such/file\nq")
    terminal.wait("status=2", "cannot write /no/such/file")


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGBUS])
def test_a_crash_of_the_worker_restores_the_terminal(terminal, demo, tmp_path, number):
    (tmp_path / "wiring").write_text("1 0\n")
    slow = {"SHIM_MODEL": str(tmp_path / "wiring"), "SHIM_SERVICE_US": "400000"}
    terminal.type("ulimit -c 0; stty -g > before\n")
    browse(terminal, "-t", "60000", environment=demo.fabscan_variables(slow), shows="discovering")
    pid = fabscan_pid(terminal)
    worker = max(int(task.name) for task in Path(f"/proc/{pid}/task").iterdir())
    assert worker != pid and ctypes.CDLL(None).tgkill(pid, worker, int(number)) == 0
    terminal.wait(f"status={128 + number}", gone="discovering")
    assert_restored(terminal)


def test_running_out_of_memory_restores_the_terminal_and_says_so(terminal, tmp_path):
    if sanitizer_runtime():
        pytest.skip("a sanitizer's allocator does not fail as the system's does")
    big = write(tmp_path / "big.topo", nets.three_level(24, 8).text())
    terminal.type("stty -g > before\n")
    browse(terminal, "--load", SNAPSHOT, environment={"LD_PRELOAD": SHIM, "SHIM_SLOW_EXIT": "1"})
    resource.prlimit(fabscan_pid(terminal), resource.RLIMIT_DATA, (4096, 4096))
    terminal.type(f"d{big}\n")
    terminal.wait("fabscan: out of memory", "status=3", gone="SUBNET MANAGERS")
    assert_restored(terminal)


def test_a_worker_without_its_descriptor_is_an_error_and_no_hang(terminal):
    """The usual three and the terminal's five leave none."""
    terminal.type(f"(ulimit -n 8; exec {FABSCAN} --load {SNAPSHOT}); echo status=$?\n")
    terminal.wait("cannot start the browser's worker", "status=3")


def test_rescans_count_changes_and_keep_them(terminal, tmp_path):
    net = gpu_cluster()
    path = write(tmp_path / "now.topo", with_lids(net))
    browse(terminal, "--load", path)
    terminal.press("r")
    terminal.wait("Rescanned: 0 changes.")
    net.swap("leaf1", 1, "leaf2", 1)
    write(path, with_lids(net))
    terminal.press("r")
    terminal.wait("Rescanned: 1 change; view 7")
    net.unplug("leaf3", 3)
    write(path, with_lids(net))
    terminal.type("7r")
    terminal.wait("Rescanned: 1 change;", "over 3 rescans", "link-swapped", "link-removed")
    # What could not be read is no change.
    write(path, with_lids(net)[:-400])
    terminal.press("r")
    terminal.wait("Rescanned: 0 changes.", "over 4 rescans", "link-swapped", "INCOMPLETE")
    quit_cleanly(terminal)


def test_sharp_s_links_are_hidden_and_not_counted(terminal, tmp_path):
    browse(terminal, "--load", write(tmp_path / "cluster", with_lids(gpu_cluster())))
    terminal.wait("12 CA", "36 links", "6 hosts; fat tree of 2 tiers", "lids, topology")
    terminal.press("3")
    screen = terminal.wait("leaf1:21", "gpu1 mlx5_0", "12 SHARP hidden", "1/36", gone="Mellanox")
    assert screen.splitlines()[3].split() == ["FROM", "TO", "RATE"] and "MF0;" not in screen
    terminal.press("i")
    terminal.wait("leaf1:25", "1/48")
    quit_cleanly(terminal)


def test_the_filter_finds_down_ports_in_a_dump_and_takes_conditions(terminal, tmp_path):
    browse(terminal, "--load", write(tmp_path / "cluster", with_lids(gpu_cluster())))
    terminal.type("2fdown\n")
    terminal.wait("spine1:13", f"/{2 * 12 + 12 * 21}")
    terminal.type("/gpu1 mlx5_0\nfdown\n")
    terminal.wait("leaf1  leaf switch", "1/21")
    terminal.type("\x1b")
    terminal.wait("/24")
    terminal.type("fspine port>3\n")
    terminal.wait("spine2:1", "1/1")
    terminal.type("f prot=1\n")
    terminal.wait("did you mean 'port'?")
    quit_cleanly(terminal)


@pytest.mark.parametrize(
    "pattern", ["dc1-room4-{}-infiniband-edge-switch-unit", "{}.edge.infiniband.dc1.example.org"]
)
def test_long_names_still_differ_and_the_fault_is_whole(terminal, tmp_path, pattern):
    net = nets.two_level(hosts=5)
    net.set_link_rate("leaf1", 1, "4xSDR")
    for name, node in net.nodes.items():
        node.name = pattern.format(name)
    browse(terminal, "--load", write(tmp_path / "net", with_lids(net)))
    terminal.press("3")
    screen = terminal.wait("! link-slower-than-peers", "…")
    ends = [line.split()[0] for line in screen.splitlines() if " 4x" in line]
    assert len(set(ends)) == len(ends) > 14
    quit_cleanly(terminal)


def test_many_findings_of_one_rule_fold(terminal, tmp_path):
    browse(terminal, "--load", write(tmp_path / "net", nets.two_level().text()))
    terminal.wait("FAIL: 1 error,", "21 more lid-unassigned", "not checked", "1/2")
    terminal.press("Right")
    terminal.wait("1/23")
    terminal.press("Left")
    terminal.wait("1/2", gone="1/23")
    quit_cleanly(terminal)


def test_the_whole_report_has_the_work_list(terminal, tmp_path):
    before, after = nets.two_level(), nets.two_level()
    after.unplug("leaf1", 1)
    plan, net = write(tmp_path / "old", with_lids(before)), write(
        tmp_path / "new", with_lids(after)
    )
    browse(terminal, "--browse", "--load", net, "--check-cabling", plan)
    terminal.press("v")
    terminal.wait("Cables: 24 planned: 23 correct", "connect leaf1:1 to cn001 HCA-1")
    terminal.press("Escape")
    terminal.wait("   checked ")
    quit_cleanly(terminal)


def test_unrelated_findings_of_one_rule_fold(terminal, tmp_path):
    before, after = nets.two_level(), nets.two_level()
    for leaf in range(1, 4):
        for port in (1, 2):
            after.unplug(f"leaf{leaf}", port)
    old, new = write(tmp_path / "old", before.text()), write(tmp_path / "new", after.text())
    browse(terminal, "--load", new, "--baseline", old, "--ignore", "lid-unassigned")
    terminal.wait("6 warnings", "and 3 more; Space", "1/9")
    terminal.type("jjj\n")
    terminal.wait("4/11", gone="and 3 more; Space")
    quit_cleanly(terminal)


def test_the_browser_shows_an_audit_and_honours_strict(terminal, tmp_path):
    before, after = nets.two_level(), nets.two_level()
    after.host("cn099", after["leaf1"])
    old, new = write(tmp_path / "old", before.text()), write(tmp_path / "new", after.text())
    options = ["--check-cabling", old, "--ignore", "lid-unassigned", "--strict"]
    browse(terminal, "--load", new, "--browse", *options)
    terminal.wait("FAIL: 0 errors, 1 warning", "cable-unplanned")
    quit_cleanly(terminal)


def test_a_view_of_a_part_has_a_tab_only_with_it(terminal, demo):
    assert "P_Keys" not in browse(terminal, "--load", SNAPSHOT)
    terminal.press("9")
    terminal.wait("--with firmware")
    terminal.press("Tab")
    terminal.wait("[1 Overview]")
    quit_cleanly(terminal)
    terminal.resize(120, 40)
    browse(terminal, "--with", "partitions", environment=demo.fabscan_variables(), shows="p P_Keys")
    terminal.type("/cn003\n\n")
    terminal.wait("cn003 HCA-1  adapter", "0x7FFF")
    quit_cleanly(terminal)


def test_the_verdict_follows_a_given_baseline(terminal, tmp_path):
    first, *_, last = sorted((FIXTURES / "recording-1").glob("*.fab"))
    assert " link-missing" not in browse(terminal, "--load", last)
    quit_cleanly(terminal)
    browse(terminal, "--load", last, "--baseline", first)
    terminal.wait("FAIL", "link-missing", "against the baseline")
    quit_cleanly(terminal)


def test_watching_asks_for_counters_and_notices_a_lost_host(terminal, demo, tmp_path):
    scan = demo.traffic("--save", "one.fab")
    counted = {"SHIM_REPORT": str(tmp_path / "shim.json")}
    browse(terminal, "--interval", "0.1", environment=demo.fabscan_variables(counted), shows="%")
    terminal.wait("BUSIEST LINKS", "against the scan of")
    terminal.press("7")
    wait_for(lambda: re.search(r"over ([3-9]|\d\d+) rescans", terminal.screen()), "refreshes", 30)
    quit_cleanly(terminal)
    watched = json.loads((tmp_path / "shim.json").read_text())
    assert watched["table_blocks"] == scan["table_blocks"] and watched["sent"] > scan["sent"]

    quick = ["--interval", "0.1", "-t", "50", "--retries", "2"]
    browse(terminal, *quick, environment=demo.fabscan_variables(), shows="against the scan of")
    demo.command("Unlink {cn020}[1]")
    terminal.wait("host-missing", "46 links")
    terminal.press("b")
    terminal.wait("46 links", gone="host-missing")
    quit_cleanly(terminal)


def test_a_refresh_does_not_report_its_own_dropped_queries(terminal, simulate):
    live = simulate(nets.two_level(leaves=3, spines=1, hosts=3))
    live.start_master(live.ids["cn002"])
    many_tries = ["--interval", "1", "--retries", "40"]
    browse(terminal, *many_tries, environment=live.fabscan_variables(), shows="against the scan of")
    live.command("Unlink {leaf3}")
    assert "port-errors" not in terminal.wait("switch-missing")
    quit_cleanly(terminal)


def test_a_standby_s_files_are_audited(terminal):
    browse(
        terminal, "--load", SNAPSHOT, f"--sm-files=mgmt2={FIXTURES}/sm-files/mgmt2", shows="FAIL"
    )
    terminal.wait("failover-renumbers", "cn[003-004] would get new LIDs", "mgmt2 takes over after")
    quit_cleanly(terminal)


def test_the_topology_is_checked_and_the_filter_takes_a_host_list(terminal, tmp_path):
    net = nets.two_level(6, 3, 4)
    net.unplug("leaf2", max(net["leaf2"].cables))
    browse(terminal, "--load", write(tmp_path / "net", with_lids(net)))
    terminal.wait("WARN", "uplink")
    terminal.type("2fcn[002-004]\n")
    terminal.wait("cn002", "cn004", "/3", gone="cn005")
    quit_cleanly(terminal)


def test_old_errors_stay_until_the_user_takes_a_baseline(terminal, demo):
    demo.command("PerformanceSet {leaf2}[1] PortCounters.SymbolErrorCounter=30000")
    variables = demo.fabscan_variables()
    browse(terminal, "--interval", "0.1", environment=variables, shows="against the scan of")
    terminal.wait("SymbolErrorCounter 30,000")
    terminal.press("b")
    terminal.wait("against the scan of", gone="port-errors")
    quit_cleanly(terminal)


def test_findings_are_whole_on_a_narrow_screen(terminal, tmp_path):
    net = nets.two_level(leaves=16, hosts=16)
    for leaf in range(1, 7):
        net.set_link_rate(f"leaf{leaf}", 1, ("4xSDR", "4xDDR", "4xQDR")[leaf % 3])
    for name, node in net.nodes.items():
        node.name = f"dc1-room4-{name}-infiniband-edge-unit"
    path = write(tmp_path / "net", with_lids(net))
    messages = [row["message"] for row in report("--load", path, "--check=links")["findings"]]
    assert len(messages) == 6 and min(map(len, messages)) > 80
    browse(terminal, "--load", path)
    terminal.press("Right")
    for number, message in enumerate(messages, 1):
        screen = terminal.wait(f" {number}/7", "warning: link-slower-than-peers")
        assert message in " ".join(screen.split())
        wait_selected(terminal, message[:30])
        terminal.press("j")
    quit_cleanly(terminal)


@pytest.mark.parametrize("causes", [4, 5])
def test_the_rest_of_a_group_is_counted_as_the_verdict_counts(terminal, tmp_path, causes):
    net = nets.two_level(leaves=16, spines=8)
    for leaf in range(1, causes + 1):
        net.unplug(f"leaf{leaf}", 4 + leaf)
    net.unplug("leaf16", 4 + causes)  # to the same spine as the last, and so the same cause
    terminal.resize(120, 40)
    browse(terminal, "--load", write(tmp_path / "net", with_lids(net)))
    screen = terminal.wait(f"{causes} warnings", "not checked")
    assert re.findall(r"and (\d+) more; Space", screen) == (["2"] if causes == 5 else [])
    quit_cleanly(terminal)


def test_what_was_not_read_folds_too(terminal, tmp_path):
    text = with_lids(nets.two_level()).replace("\n[1]", "\n[one]")
    browse(terminal, "--load", write(tmp_path / "damaged", text))
    terminal.press("End", "k")
    terminal.wait("not read", "more; Space unfolds them")
    terminal.press("Enter")
    terminal.wait("not read", gone="more; Space unfolds them")
    quit_cleanly(terminal)


def test_the_hosts_view_has_the_worst_first_and_opens_a_host_s_ports(terminal, tmp_path):
    before, after = gpu_cluster(), gpu_cluster()
    after.unplug("gpu5.0", 1)
    after.unplug("gpu5.1", 1)
    after.set_link_rate("gpu3.1", 1, "4xSDR")
    old, new = write(tmp_path / "old", with_lids(before)), write(tmp_path / "new", with_lids(after))
    source = ["--load", new, "--baseline", old]
    listed = {row["name"]: row["status"] for row in report(*source, "--list=hosts")["hosts"]}
    browse(terminal, *source)
    terminal.press("8")
    screen = terminal.wait("missing: 1", "ok: 4")
    shown = dict(re.findall(r"^ (gpu\d) .*?(missing|error|warning|ok)", screen, re.M))
    assert shown == listed and list(shown)[:3] == ["gpu5", "gpu3", "gpu1"]
    terminal.press("Enter")
    terminal.wait("This host is not on the fabric")
    terminal.press("j", "Enter")
    terminal.wait("gpu3 mlx5_0", "gpu3 mlx5_1", "4xSDR", "1/2")
    terminal.press("Escape")
    terminal.type("fstatus=ok\n")
    terminal.wait("/4", gone="gpu5")
    quit_cleanly(terminal)


@pytest.mark.parametrize(
    "keys, subject", [("2", "spine1"), ("2jjj", "leaf1"), ("3fcn004\n", "leaf1:4"), ("8j", "cn002")]
)
def test_the_impact_of_the_selection_is_that_of_the_command_line(terminal, keys, subject):
    expected = run("--load", SNAPSHOT, "--impact", subject, status=None).stdout
    browse(terminal, "--load", SNAPSHOT)
    terminal.type(keys + "x")
    assert " ".join(expected.split()) in " ".join(terminal.wait("Without").split())
    terminal.press("Escape")
    terminal.wait("? help", gone="Without")
    terminal.type("6x")
    terminal.wait("Select a switch, a host or a cable")
    quit_cleanly(terminal)


def test_watching_charts_new_errors_and_puts_them_first(terminal, demo):
    terminal.resize(120, 40)
    demo.command("PerformanceSet {leaf2}[1] PortCounters.SymbolErrorCounter=30000")
    browse(terminal, environment=demo.fabscan_variables())
    for rescans, errors in enumerate((0, 60, 70, 70), 1):
        demo.command(f"PerformanceSet {{leaf3}}[2] PortCounters.SymbolErrorCounter={errors}")
        terminal.type("7r")
        terminal.wait(f"over {rescans} rescan")
    terminal.press("1")
    screen = terminal.wait("NEW ONES FIRST", "70 ▁█▃▁", "30,000 ▁▁▁▁")
    assert screen.index("70 ▁█▃▁") < screen.index("30,000 ▁▁▁▁")
    terminal.type("3fcn018\n")
    terminal.wait("NEW ERRORS", "▁█▃▁")
    terminal.press("Enter")
    terminal.wait("load ▁▁▁▁  new errors ▁█▃▁")
    quit_cleanly(terminal)


def test_the_site_s_audits_run(terminal, tmp_path):
    net = nets.two_level()
    run("--load", write(tmp_path / "good", with_lids(net)), "--init-site", tmp_path / "lab")
    net.swap("leaf1", 1, "leaf2", 1)
    terminal.resize(120, 40)
    browse(terminal, "--load", write(tmp_path / "now", with_lids(net)), "--site", tmp_path / "lab")
    terminal.wait("site lab", "plan, links", "baseline, cabling", "error: cable-swapped")
    terminal.type("fcn005\n")
    terminal.wait("cable-swapped", "Hosts: cn[001,005]", gone="not checked")
    quit_cleanly(terminal)
