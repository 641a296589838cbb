"""One event is one cause across all areas, and every report of it agrees."""

from harness import report, run, write
from testbed import nets

NO_LIDS = ["--ignore", "lid-unassigned"]


def causes(result):
    return [row for row in result["findings"] if row["caused_by"] is None]


def files(tmp_path, before, after):
    return write(tmp_path / "old", before.text()), write(tmp_path / "new", after.text())


def test_a_swap_is_one_cause_under_a_baseline_and_a_plan(tmp_path):
    before, after = nets.two_level(), nets.two_level()
    after.swap("leaf1", 1, "leaf2", 1)
    old, new = files(tmp_path, before, after)
    arguments = ["--load", new, "--baseline", old, "--check-cabling", old]
    result = report(*arguments, status=1)
    assert [(row["rule"], row["hosts"]) for row in causes(result)] == [
        ("cable-swapped", ["cn001", "cn005"])
    ]
    assert [row["caused_by"] for row in result["findings"]] == [None, 0, 0]
    assert (result["check"]["warnings"], result["check"]["warning_causes"]) == (2, 0)
    text = run(*arguments, status=1).stdout
    assert text.startswith("FAIL: 1 error, 0 warnings") and "with 2 link-moved" in text
    assert "<b>FAIL</b> 1 error, 0 warnings" in run(*arguments, *NO_LIDS, "--export", "html").stdout
    metrics = run(*arguments, "--export", "prometheus").stdout
    assert 'fabscan_findings{rule="cable-swapped",severity="error"} 1' in metrics
    assert "cable-swapped" in run(*arguments, *NO_LIDS, "--export", "dot").stdout


def test_a_waived_cause_explains_nothing(tmp_path):
    before, after = nets.two_level(), nets.two_level()
    after.swap("leaf1", 1, "leaf2", 1)
    old, new = files(tmp_path, before, after)
    waiver = ["--ignore", "cable-swapped:cn005"]
    result = report("--load", new, "--baseline", old, "--check-cabling", old, *waiver, status=0)
    assert [row["rule"] for row in causes(result)] == ["link-moved"]


def test_two_dead_switches_that_were_cabled_together_are_two_causes(tmp_path):
    before, after = nets.two_level(), nets.two_level()
    for port in range(1, 7):
        after.unplug("leaf2", port)
    for port in (1, 3, 4):
        after.unplug("spine2", port)
    old, new = files(tmp_path, before, after)
    result = report("--load", new, "--check-cabling", old, status=1)
    assert [row["name"] for row in causes(result)] == ["leaf2", "spine2"]


def test_one_cable_does_not_explain_a_finding_about_many(tmp_path):
    before, after = nets.two_level(hosts=8), nets.two_level(hosts=8)
    for leaf in range(1, 5):
        for port in (1, 2):
            after.set_link_rate(f"leaf{leaf}", port, "4xEDR")
            if (leaf, port) != (1, 1):
                before.set_link_rate(f"leaf{leaf}", port, "4xEDR")
    old, new = files(tmp_path, before, after)
    result = report("--load", new, "--check=links", "--check-cabling", old, status=1)
    assert [row["rule"] for row in causes(result)] == ["cable-rate", "link-slower-than-peers"]


def test_a_switch_with_most_of_its_links_slow_is_one_cause(tmp_path):
    for slow, expected in ((5, 5), (6, 1)):
        before, after = nets.two_level(hosts=8), nets.two_level(hosts=8)
        for port in range(1, slow + 1):
            after.set_link_rate("leaf2", port, "1xHDR")
        old, new = files(tmp_path, before, after)
        assert len(causes(report("--load", new, "--check-cabling", old, status=1))) == expected


def test_a_fabric_without_an_sm_has_one_cause(simulate):
    result = simulate(nets.two_level()).report("--check", status=1)
    assert [row["rule"] for row in causes(result)] == ["sm-no-master"]
    assert result["check"]["error_causes"] == 1 and result["check"]["errors"] > 22


def test_a_spine_that_has_lost_its_cables_is_one_cause(tmp_path):
    net = nets.two_level(leaves=12, spines=4)
    for port in range(1, 5):
        net.unplug("spine2", port)
    result = report("--load", write(tmp_path / "net", net.text()), "--check=topology", status=0)
    assert [row["rule"] for row in result["findings"]] == ["uplink-missing"] * 4
    assert len(causes(result)) == 1


def test_a_note_about_the_input_is_in_the_report(tmp_path):
    write(tmp_path / "net", nets.two_level().text())
    write(tmp_path / "other", "shopping list\n")
    arguments = ["--load", tmp_path, "--check=topology"]
    assert "other" in report(*arguments)["check"]["remarks"][0]
    assert "other" in run(*arguments).stdout
