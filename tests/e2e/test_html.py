"""--export html, in a real browser."""

import base64
import re
import subprocess

import pytest
from cluster import with_lids
from harness import PLAN, SNAPSHOT, need, report, run, write
from testbed import nets

HOSTILE = "</script><img src=x onerror=alert(1)>&amp;<!--"


def test_the_verdict_findings_remedies_and_classes(show):
    page = show("--load", SNAPSHOT, "--plan", PLAN)
    assert page.one("#verdict").text == "FAIL 1 error, 1 warning"
    assert "leaf2:14 to spine1:4: SymbolErrorCounter 500" in page.one("#findings").text
    assert "clean or replace this cable" in page.one("#causes").text
    assert (
        page.texts("#classes tbody tr:first-child td")
        == "compute 0x0001-0x0FFF 24 4095 23 4072 1".split()
    )
    assert "does not hold them: partitions" in page.one("#limits").text
    assert page.texts(".switch text") == [
        "! spine1",
        "spine2",
        "× leaf1",
        "! leaf2",
        "leaf3",
        "leaf4",
    ]
    assert (len(page.all("#switches tbody tr")), len(page.all("#adapters tbody tr"))) == (6, 31)
    assert not re.search(r"\b(src=|href=(?!.#))|https?:|url\(|@import", page.path.read_text())


def test_a_click_shows_ports_and_a_search_finds_a_host(show):
    page = show("--load", SNAPSHOT)
    page.switch("leaf2").click()
    assert page.texts("#panel tbody tr:nth-child(14) td") == ["14", "spine1:4", "4xHDR", "!"]
    assert len(page.all("#chosen-cables line")) == 2
    page.one("#panel tbody tr:nth-child(14) button").click()
    assert page.one("#panel h3").text == "spine1" and page.texts("#panel .chosen td")[0] == "4"
    for text in ("CN007", "0x1005"):
        page.one("#search").clear()
        page.one("#search").send_keys(text)
        assert page.texts("#matches li") == ["cn007 HCA-1 on leaf1:7"]
        assert page.texts(".switch.chosen text") == ["leaf1"]


def test_it_works_by_keyboard(show):
    page = show("--load", SNAPSHOT)
    page.press(
        *["TAB"] * len(page.all("nav a, #causes button")),
        "TAB",
        "ARROW_RIGHT",
        "ARROW_DOWN",
        "ENTER",
    )
    assert page.one("#panel h3").text in ("leaf3", "leaf4")
    page.press("TAB")
    assert page.driver.switch_to.active_element == page.one("#search")


def test_tables_sort_by_value_and_filter(show):
    page = show("--load", SNAPSHOT)
    by_lid = page.one("#adapters th:nth-child(4) button")
    by_lid.click()
    by_lid.click()
    lids = page.texts("#adapters td:nth-child(4)")
    assert lids == sorted(lids, reverse=True) and len(lids) == 31
    page.one("#adapters th:nth-child(2) button").click()
    assert page.texts("#adapters td:nth-child(2)")[:2] == ["leaf1:1", "leaf1:2"]
    page.one("#adapters input").send_keys("oss edr")
    shown = page.texts("#adapters tbody tr:not([hidden]) td:first-child")
    assert shown and all(name.startswith("oss") for name in shown)
    assert page.one("#adapters p").text == f'{len(shown)} of 31 rows match "oss edr".'


def test_plans_a_baseline_and_names_that_stay_text(show, tmp_path):
    net = nets.rail_cluster()
    net["gpu001/0"].name, net["leaf1"].name = HOSTILE, "<b>leaf1</b>"
    good = write(tmp_path / "<i>good", net.text())
    draft = run("--load", good, "--export", "cabling").stdout
    plan = write(tmp_path / "plan", draft.replace(",\n", ",<u>rack</u>\n"))
    net.swap("leaf0", 1, "leaf0", 2)
    for port in list(net["spine2"].cables):
        net.unplug("spine2", port)
    now = write(tmp_path / "now", net.text())
    page = show(
        "--load", now, "--baseline", good, "--check-cabling", plan, "--ignore", "lid-unassigned"
    )
    assert page.texts(".absent span") == ["× spine2"]
    assert "spine2 is gone, with 4 cables" in page.texts("#findings td")
    assert page.texts("#work td")[:2] == ["swap leaf0:1 and leaf0:2", "<u>rack</u>"]
    page.one("#search").send_keys("onerror")
    assert HOSTILE in page.texts("#panel td") and HOSTILE in page.texts("#adapters td")
    assert "! <b>leaf1</b>" in page.texts(".switch text") and page.all("img, i, u, svg b") == []


def test_what_was_not_read_is_on_the_page(show, demo):
    demo.command("Error {leaf3} 100 25")
    demo.fabscan("--save", "x.fab", status=3)
    page = show("--load", demo.directory / "x.fab", "--ignore", "sm-no-master", status=3)
    assert page.one("#verdict").text.startswith("INCOMPLETE") and "? leaf3" in page.texts(
        ".switch text"
    )
    assert "the forwarding table of leaf3: no answer" in page.texts("#unread td")


def test_paper_has_the_findings_and_no_controls(show, tmp_path):
    need("pdftotext")
    page = show("--load", SNAPSHOT, "--plan", PLAN)
    pdf = write(tmp_path / "report.pdf", base64.b64decode(page.driver.print_page()))
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)
    assert "SymbolErrorCounter 500" in text and "leaf4" in text and "Find a host" not in text


@pytest.mark.parametrize("net, switches", [(nets.ring(), 6), (nets.three_level(8, 3), 40)])
def test_every_switch_has_a_place_of_its_own(show, tmp_path, net, switches):
    page = show("--load", write(tmp_path / "net", net.text()), status=None)
    assert page.count_switches_placed_apart() == switches


def search(page, text):
    page.one("#search").clear()
    page.one("#search").send_keys(text)
    return page.texts("#matches li")


def test_the_search_finds_ports_and_forgets_an_old_match(show):
    page = show("--load", SNAPSHOT)
    row = report("--load", SNAPSHOT, "--list", "lids", "--match", "cn007")["lids"][0]
    assert search(page, row["port_guid"]) == ["cn007 HCA-1 on leaf1:7"]
    assert search(page, "leaf2:14") == ["leaf2:14 on spine1:4"]
    assert page.texts("#panel .chosen td")[0] == "14"
    assert len(search(page, "cn0")) == 24
    assert search(page, "nosuch") == ["Nothing matches."] and not page.all(".switch.chosen")
    link = page.all("#findings td:last-child button")[-1]
    name = link.text
    link.click()
    assert page.one("#panel h3").text == name


def test_tables_sort_as_the_command_line_does(show, tmp_path):
    net = nets.two_level(12, 2, 2)
    for leaf, rate in (("leaf2", "4xSDR"), ("leaf3", "1xHDR"), ("leaf4", "4xEDR")):
        net.set_link_rate(leaf, 1, rate)
    page = show("--load", write(tmp_path / "net", net.text()))
    page.one("#adapters th:nth-child(3) button").click()
    assert page.texts("#adapters td:nth-child(3)")[:4] == ["4xSDR", "1xHDR", "4xEDR", "4xHDR"]
    page.one("#adapters th:nth-child(5) button").click()
    guids = page.texts("#adapters td:nth-child(5)")
    assert guids == sorted(guids)
    page.one("#switches input").send_keys("leaf1")
    assert page.texts("#switches tbody tr:not([hidden]) td:first-child") == ["leaf1"]


def test_lost_hosts_are_found_and_the_work_list_prints_alone(show, tmp_path):
    need("pdftotext")
    net = nets.two_level(4, 2, 4)
    good = write(tmp_path / "good", net.text())
    plan = write(tmp_path / "plan", run("--load", good, "--export", "cabling").stdout)
    net.swap("leaf1", 1, "leaf1", 2)
    for port in list(net["leaf2"].cables):
        net.unplug("leaf2", port)
    now = write(tmp_path / "now", net.text())
    page = show("--load", now, "--baseline", good, "--check-cabling", plan)
    assert page.texts(".missing text") == ["× leaf2"] and len(page.all("line.missing")) == 2
    assert search(page, "cn006")[0].startswith("cn006 is missing: leaf2")
    (match,) = search(page, "leaf2")
    assert match.startswith("leaf2 is missing: ")
    assert "correct" in page.one(".result").text and "fabscan 0." in page.one(".dates").text
    assert len(page.all(".work input[type=checkbox]")) == len(page.all(".work tbody tr")) > 0
    assert all(page.all(a.get_attribute("hash")) for a in page.all("nav a"))
    page.driver.execute_script("window.print = () => {}")
    page.one(".action").click()
    pdf = write(tmp_path / "work.pdf", base64.b64decode(page.driver.print_page()))
    text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    assert "swap leaf1:1" in text and "Inventory" not in text and text.count("\f") == 1


@pytest.mark.parametrize("ignored", [0, 2])
def test_a_plan_with_ignored_rows_gets_no_plain_ok(show, tmp_path, ignored):
    net = write(tmp_path / "net", with_lids(nets.two_level()))
    draft = run("--load", net, "--export", "cabling").stdout
    plan = write(tmp_path / "plan", draft + "".join(f"leaf1,{15 + n},,,\n" for n in range(ignored)))
    arguments = ["--load", net, "--check-cabling", plan]
    headline = "0 errors, 0 warnings" + ", 2 plan rows ignored" * bool(ignored)
    assert run(*arguments).stdout.startswith(f"OK: {headline} (")
    page = show(*arguments)
    assert page.one("#verdict").text == f"OK {headline}"
    is_green = page.one("#verdict b").value_of_css_property("color") == "rgba(23, 105, 58, 1)"
    assert is_green == ("Everything that" in page.one("#limits").text) == (not ignored)
    assert ("one end only" in page.one("main").text) == bool(ignored)


def test_a_large_fabric_has_the_differing_part_of_each_name_on_its_box(show, tmp_path):
    net = nets.three_level(12, 6)
    for node in net.nodes.values():
        node.name = f"dc1-{node.name}-ib"
    page = show("--load", write(tmp_path / "net", with_lids(net)))
    boxes = page.driver.execute_script(
        "return Array.from(document.querySelectorAll('.switch'), (box) => box.textContent)"
    )
    assert len(boxes) > 72
    for box in boxes:
        title, text = box.split("\n")
        assert re.fullmatch(rf"dc1-[a-z]+{text}-ib", title) and text.isdigit()
    assert "6 leaves: dc1-leaf007-ib to dc1-leaf012-ib" in page.texts("#picture .range")
    assert "Pod 2: 36 adapters, 36 cables to the top tier" in page.texts("#picture .caption")


def test_causes_come_first_and_the_hosts_are_counted_and_named(show, tmp_path):
    net = nets.two_level(4, 3, 4)
    good = write(tmp_path / "good", with_lids(net))
    for name in ("leaf2", "spine2"):
        for port in list(net[name].cables):
            net.unplug(name, port)
    page = show("--load", write(tmp_path / "now", with_lids(net)), "--baseline", good)
    assert page.texts("h2")[0] == "Causes" and "Shape:" not in page.one("main").text
    assert page.texts("#causes h3") == ["error switch-missing (2)"]
    assert page.texts("#causes li")[0] == "leaf2 is gone, with cn[005-008]"
    figures = [" ".join(text.split()) for text in page.texts(".figures li")]
    assert figures == ["5 switches", "18 cables", "12 hosts ok", "4 hosts missing"]
    assert page.texts("#hosts td:first-child") == [f"cn00{n}" for n in range(5, 9)]
    # To the spines that are left, from the leaves that are left, and between the two.
    assert len(page.all("line.missing")) == 2 + 3 + 1


def test_switches_that_a_cut_dump_has_in_part_are_marked(show, tmp_path):
    text = with_lids(nets.two_level(4, 2, 4))
    whole = show("--load", write(tmp_path / "whole", text))
    assert not whole.all(".switch.unread") and "could not be" not in whole.one(".result").text
    cut = text[: text.index("[3]", text.index('"leaf3" enhanced'))]
    page = show("--load", write(tmp_path / "cut", cut), status=3)
    assert page.texts(".switch.unread text") == ["? leaf3", "? leaf4"]
    assert "could not be completed" in page.one(".result").text


def test_a_phone_shows_every_column_and_long_plan_columns_leave_the_job_room(show, tmp_path):
    net = nets.two_level()
    rows = run("--load", write(tmp_path / "good", with_lids(net)), "--export", "cabling").stdout
    heading, *cables = [row for row in rows.splitlines() if not row.startswith("#")]
    remarks = ",".join(["by the third tray from the cold aisle and then under the floor"] * 4)
    lines = [heading + ",route,note,more,most", *(f"{row},{remarks}" for row in cables)]
    net.swap("leaf1", 1, "leaf2", 1)
    now, plan = write(tmp_path / "now", with_lids(net)), write(tmp_path / "plan", "\n".join(lines))
    page = show("--load", now, "--check-cabling", plan)
    assert page.all(".work td")[0].rect["width"] > 300
    metrics = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        right = "return Math.max(...Array.from(document.querySelectorAll('td, p, li, dd'), "
        right += "(cell) => cell.getBoundingClientRect().right))"
        assert page.driver.execute_script(right) <= 390
        assert page.all(".switch text")[0].rect["height"] >= 11
    finally:
        page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
