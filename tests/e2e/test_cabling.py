"""--check-cabling and --export cabling."""

import csv
import io
import random
import zipfile

import pytest
from harness import findings, report, rules, run, write
from testbed import nets

FACTORY = "MT4129 ConnectX7   Mellanox Technologies"
HEADING = "a_name,a_port,b_name,b_port,rate,label\n"


class Site:
    """A rail cluster and its plan. A leaf has hosts on ports 1 to 6, and spines on 7 and 8."""

    def __init__(self, directory):
        self.directory, self.net = directory, nets.rail_cluster()
        draft = run("--load", self.dump(), "--export", "cabling").stdout.splitlines()
        self.plan = HEADING + "".join(f"{row}C{n:02}\n" for n, row in enumerate(draft[1:], 1))

    def dump(self):
        return write(self.directory / "fabric", self.net.text())

    def arguments(self, plan=None):
        return [
            "--load",
            self.dump(),
            "--check-cabling",
            write(self.directory / "plan.csv", plan or self.plan),
        ]

    def audit(self, plan=None, *more, status=1):
        result = report(*self.arguments(plan), *more, status=status)
        planned, *kinds, _ = result["cabling"].values()
        assert planned == sum(kinds)
        return result

    def refusal(self, plan):
        return run(*self.arguments(plan), status=2).stderr


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def counts(result):
    return tuple(result["cabling"].values())


def jobs(result):
    return [row["detail"] for row in result["work"]]


def test_every_kind_of_fault_is_one_job_in_floor_order(site):
    assert counts(site.audit(status=0)) == (32, 32, 0, 0, 0, 0)
    net = site.net
    net.swap("leaf0", 3, "leaf1", 3)
    net.swap("leaf3", 7, "leaf3", 8)
    net.plug("leaf3", 9, net.unplug("leaf2", 4))
    net.unplug("leaf1", 8)
    net.set_link_rate("leaf0", 5, "4xEDR")
    net.host("stray1", net["spine1"])
    result = site.audit()
    assert counts(result) == (32, 25, 6, 1, 0, 1)
    assert jobs(result) == [
        "swap leaf0:3 and leaf1:3",
        "replace the cable leaf0:5 to gpu005 mlx5_0 (4xEDR, not 4xHDR)",
        "connect leaf1:8 to spine2:2",
        "swap leaf3:7 and leaf3:8",
        "move gpu004 mlx5_2 from leaf3:9 to leaf2:4",
        "remove the cable spine1:5 to stray1 HCA-1, or add it to the plan",
    ]
    assert rules(result) == [
        f"cable-{kind}" for kind in "misplaced missing rate swapped swapped unplanned".split()
    ]
    rows = list(csv.reader(io.StringIO(run(*site.arguments(), "--format", "csv", status=1).stdout)))
    assert rows[:2] == [
        ["action", "name", "port", "to_name", "to_port", "detail", "label"],
        ["swap", "leaf0", "3", "leaf1", "3", "swap leaf0:3 and leaf1:3", "C11 / C03"],
    ]
    assert len(jobs(site.audit(None, "--ignore", "cable-unplanned:stray1"))) == 5


@pytest.mark.parametrize("seed", range(25))
def test_doing_the_jobs_gives_the_plan(site, seed):
    chance, net = random.Random(seed), site.net
    sockets = [(f"leaf{rail}", port) for rail in range(4) for port in range(1, 11)]
    for _ in range(chance.randint(1, 30)):
        a, b = chance.sample(sockets, 2)
        ends = [
            net.unplug(*socket) if socket[1] in net[socket[0]].cables else None for socket in (a, b)
        ]
        for socket, end in zip((b, a), ends):
            if end:
                net.plug(*socket, end)
    result = site.audit(status=None)
    assert (result["cabling"]["missing"], result["cabling"]["unplanned"]) == (0, 0)
    for job in result["work"]:
        here, there = (job["name"], job["port"]), (job["to_name"], job["to_port"])
        if job["action"] == "swap":
            net.swap(*here, *there)
        else:
            assert job["action"] == "move" and there[1] not in net[there[0]].cables
            net.plug(*there, net.unplug(*here))
    assert site.audit(status=0)["work"] == []


def test_a_cable_between_the_right_switches_with_both_ends_wrong(site):
    spine, _, rate = site.net.unplug("leaf1", 7)
    site.net.plug("leaf1", 10, (spine, 7, rate))
    assert jobs(site.audit()) == [
        "move both ends of the cable leaf1:10 to spine1:7, to run from leaf1:7 to spine1:2"
    ]


def test_a_missing_switch_is_one_finding(site):
    for port in list(site.net["leaf2"].cables):
        site.net.unplug("leaf2", port)
    result = site.audit()
    assert findings(result) == [("cable-missing", "leaf2", None)] and counts(result) == (
        32,
        24,
        0,
        8,
        0,
        0,
    )
    assert jobs(result) == ["connect leaf2, which is off or missing, with its 8 cables"]
    assert site.audit(None, "--ignore", "cable-missing:leaf2", status=0)["work"] == []


def test_an_adapter_with_a_factory_name_is_unverified_and_not_wrong(site):
    node, cables = "gpu002/1", 1
    site.net[node].name = FACTORY
    result = site.audit(status=3)
    assert rules(result) == ["cable-unverified"] and counts(result) == (
        32,
        32 - cables,
        0,
        0,
        cables,
        0,
    )
    names = write(
        site.directory / "names", f'{site.net[node].guid:#x} "{nets.rail_cluster()[node].name}"\n'
    )
    site.audit(None, "--node-name-map", names, status=0)


def test_what_does_not_answer_is_unverified(simulate, site):
    live = simulate(site.net, site.net["gpu001/0"].id)
    live.command("Error {leaf2} 100")
    result = live.report("--check-cabling", write(live.directory / "plan", site.plan), status=3)
    assert findings(result) == [("cable-unverified", "leaf2", None)] and counts(result) == (
        32,
        24,
        0,
        0,
        8,
        0,
    )


def test_names_that_match_nothing_or_twice(site):
    (finding,) = site.audit(site.plan.replace("gpu003 mlx5_1", "gpu03 mlx5_1"))["findings"]
    assert "no node is called 'gpu03 mlx5_1' (the nearest is 'gpu003 mlx5_1')" in finding["message"]
    (finding,) = site.audit(site.plan.replace("spine2", "spine-2"))["findings"]
    assert finding["message"] == "no node is called 'spine-2', and its cables lead to 'spine2'"
    site.net["gpu004/0"].name = "gpu005 mlx5_0"
    assert "several nodes are called 'gpu005 mlx5_0'" in str(site.audit()["findings"])


def as_dot(rows):
    edges = "".join(
        f'  "{a}":"swp{p}" -- "{b.split()[0]}":"{(b.split() + [q])[1]}"; // x\n'
        for a, p, b, q, *_ in rows
    )
    return f'/* a\n -- comment */\ngraph G {{\n graph [hostnametype="hostname"];\n{edges}}}\n'


def as_ndt(rows):
    lines = [
        f"R1,{a.upper()},Port {p},{b.split()[0]},{b if ' ' in b else 'Port ' + q}, Data"
        for a, p, b, q, *_ in rows
    ]
    return "#Fields:Rack,StartDevice,StartPort,EndDevice,EndPort,LinkType\n" + "\n".join(lines)


def from_both_ends(rows):
    return HEADING + "".join(
        f"{a},{p},{b},{q}\n{b},{q},MF0;{a}:MQM8700/U1,{p}\n" for a, p, b, q, *_ in rows
    )


def from_a_spreadsheet(rows):
    body = "".join(
        f'"two\r\nlines; ""x""";{a} ;{p}.0;{b};{q};200G;;\r\n;;;;;\r\n' for a, p, b, q, *_ in rows
    )
    return (
        "Cabling, hall 2\r\n\r\nNote;A Name;A Port;B Name;B Port;Rate;;\r\n" + body + "Total;32\r\n"
    ).encode("utf-16")


@pytest.mark.parametrize("form", [as_dot, as_ndt, from_both_ends, from_a_spreadsheet])
def test_other_forms_of_a_plan(site, form):
    site.net.swap("leaf0", 3, "leaf1", 3)
    result = site.audit(form([line.split(",") for line in site.plan.splitlines()[1:]]))
    assert counts(result) == (32, 30, 2, 0, 0, 0) and jobs(result) == ["swap leaf0:3 and leaf1:3"]


def test_a_dump_or_a_list_of_links_as_the_plan(site):
    plans = [
        site.net.text(),
        run("--load", site.dump(), "--list", "links", "--format", "csv").stdout,
    ]
    site.net.set_link_rate("leaf1", 7, "1xHDR")
    for plan in plans:
        assert rules(site.audit(plan)) == ["cable-rate"]


@pytest.mark.parametrize(
    "rate, status",
    [
        ("4xHDR", 0),
        ("hdr", 0),
        ("HDR100", 0),
        ("200 Gb/s", 0),
        ("2xNDR", 0),
        ("4x", 0),
        ("NDR", 1),
        ("400G", 1),
        ("8x", 1),
    ],
)
def test_rates(site, rate, status):
    site.audit(site.plan.replace("4xHDR", rate), status=status)


@pytest.mark.parametrize(
    "rows, message",
    [
        (
            "leaf0,1,a x,1\nLEAF0,1,b x,1\n",
            "plan.csv:3: LEAF0:1 is planned twice: to b x here, and to a x at",
        ),
        ("leaf0,1-2,a x,1\n", "plan.csv:2: '1-2' is not a port of leaf0"),
        ("leaf0,0,a x,1\n", "numbered from 1 to 254"),
        ("leaf0,1,a x,1,fast\n", "plan.csv:2: 'fast' is not a rate"),
        (",1,a x,1\n", "plan.csv:2: the first end has a port and no name"),
        ('leaf0,1,"a x,1\n', "plan.csv:2: a quote is not closed"),
        ("leaf0,1,leaf0,1\n", "both ends"),
        (f"{'x' * 300},1,a,1\n", "limit of 255 bytes"),
        ("", "the plan has no cables"),
    ],
)
def test_a_bad_row_is_named(site, rows, message):
    assert message in site.refusal(HEADING + rows)


def test_what_is_not_a_plan(site):
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    assert "Save As > CSV" in site.refusal(workbook.getvalue())
    assert "plan.csv:1: the heading has no column b_port" in site.refusal(
        "a_name,a_port,b_name\nx,1,y\n"
    )
    assert "may be cut off" in site.refusal('graph G {\n"a":"1" -- "b":"2"\n')
    assert "limit of 64 columns" in site.refusal(HEADING.strip() + ",x" * 70 + "\n")


def test_a_plans_own_columns_stay_text(site):
    site.net.unplug("leaf0", 1)
    plan = 'a_name,a_port,b_name,b_port,name,"R""ack"\nleaf0,1,gpu001,mlx5_0,=1+1,<b>\n'
    (job,) = site.audit(plan, "--ignore", "cable-unplanned")["work"]
    assert (job["name"], job["plan_name"], job["r_ack"]) == ("leaf0", "=1+1", "<b>")


@pytest.mark.parametrize(
    "heading",
    ["Rate (Gb/s)", "Speed (Gbps)", "Link Speed", "Link rate", "Cable Speed", "Bandwidth"],
)
def test_other_headings_of_the_rate(site, heading):
    site.net.set_link_rate("leaf0", 5, "2xHDR")
    plan = site.plan.replace("rate", heading).replace("4xHDR", "200")
    assert rules(site.audit(plan)) == ["cable-rate"]
    (job,) = site.audit(site.plan.replace("label", heading))["work"]
    assert "C05" in job.values(), "beside `rate`, it is a column like any other"


def test_a_plan_without_rates_says_so(site):
    assert "gives no rates" in run(*site.arguments(site.plan.replace("rate", "kind"))).stderr
    assert run(*site.arguments()).stderr == ""


@pytest.mark.parametrize("rates", [("EDR", "HDR"), ("200G", "EDR"), ("4x", "HDR")])
def test_of_two_rates_the_higher_counts(site, rates):
    site.net.set_link_rate("leaf0", 7, "4xEDR")
    plan = HEADING + "leaf0,7,spine1,1,{}\nspine1,1,leaf0,7,{}\n".format(*rates)
    assert "cable-rate" in rules(site.audit(plan))


def test_a_row_that_starts_with_a_hash(site):
    rows = site.plan.splitlines()
    plan = f"no,{rows[0]}\n" + "".join(f"#{n},{row}\n" for n, row in enumerate(rows[1:]))
    assert counts(site.audit(plan + "# a, b, c, d, e\n", status=0)) == (32, 32, 0, 0, 0, 0)
    result = run(*site.arguments(site.plan.replace("leaf0,2,", "#leaf0,2,")))
    assert "plan.csv:3: this row starts with #" in result.stderr and "31 planned" in result.stdout


def test_qdr_may_be_fdr10(site):
    plan = site.plan.replace("4xHDR", "4xFDR10")
    site.net.set_link_rate("leaf0", 5, "4xQDR")
    result = site.audit(plan, status=3)
    assert counts(result) == (32, 31, 0, 0, 1, 0) and jobs(result) == []
    assert "FDR10" in result["findings"][0]["remedy"]
    assert rules(site.audit(site.plan.replace("4xHDR", "4xFDR"))) == ["cable-rate"]
    site.net.set_link_rate("leaf0", 5, "1xQDR")
    assert rules(site.audit(plan)) == ["cable-rate"]


def test_a_draft_of_a_part_orders_nothing_removed(simulate, site):
    live = simulate(site.net, site.net["gpu001/0"].id)
    live.command("Error {leaf2} 100")
    draft = live.fabscan("--export", "cabling", status=3).stdout
    result = site.audit(draft, status=3)
    assert counts(result) == (24, 24, 0, 0, 0, 0) and jobs(result) == []
    assert len(jobs(site.audit(draft.split("\n", 1)[1], status=0))) == 8


def test_the_advice_fits_the_doubt(simulate, site):
    live = simulate(site.net, site.net["gpu001/0"].id)
    plan = write(live.directory / "plan", site.plan)
    adapter = site.net["gpu002/1"].id
    live.command(f'Error "{adapter}" 100 16')
    (finding,) = live.report("--check-cabling", plan, status=3)["findings"]
    assert finding["message"].endswith("the name of the node there was not read")
    assert "description" in finding["remedy"]
    live.command(f'Error "{adapter}" 100')
    (finding,) = live.report("--check-cabling", plan, status=3)["findings"]
    assert "does not answer" in finding["remedy"]


def test_cables_in_a_ring_are_swapped_and_a_chain_starts_at_its_free_end(site):
    net = site.net
    net.swap("leaf1", 1, "leaf1", 2)
    net.swap("leaf1", 2, "leaf1", 3)
    net.plug("leaf2", 9, net.unplug("leaf2", 2))
    net.plug("leaf2", 2, net.unplug("leaf2", 3))
    net.unplug("leaf3", 1)
    net.plug("leaf3", 1, net.unplug("leaf3", 2))
    assert jobs(site.audit()) == [
        "swap leaf1:3 and leaf1:1",
        "swap leaf1:2 and leaf1:3, after the jobs above",
        "move gpu003 mlx5_2 from leaf2:2 to leaf2:3",
        "move gpu002 mlx5_2 from leaf2:9 to leaf2:2, once that is free",
        "move gpu002 mlx5_3 from leaf3:1 to leaf3:2",
        "connect leaf3:1 to gpu001 mlx5_3",
    ]


def test_a_swapped_cable_may_be_slow_too(site):
    site.net.swap("leaf0", 3, "leaf1", 3)
    site.net.set_link_rate("leaf1", 3, "1xSDR")
    result = site.audit()
    assert counts(result) == (32, 30, 2, 0, 0, 0) and jobs(result) == [
        "swap leaf0:3 and leaf1:3",
        "replace the cable leaf0:3 to gpu003 mlx5_0 (1xSDR, not 4xHDR), if it is still slow there",
    ]


def test_a_host_that_is_off_is_one_finding(site):
    for rail in range(3):
        site.net.unplug(f"leaf{rail}", 3)
    assert rules(site.audit()) == ["cable-missing"] * 3, "one adapter shows that it is on"
    site.net.unplug("leaf3", 3)
    result = site.audit()
    assert findings(result) == [("cable-missing", "gpu003", None)]
    assert counts(result) == (32, 28, 0, 4, 0, 0)
    assert jobs(result)[0].endswith("its 4 cables, to leaf0:3, leaf1:3, leaf2:3, leaf3:3")
    site.audit(None, "--ignore", "cable-missing:gpu003", status=0)


@pytest.mark.parametrize(
    "alive, gone", [("spine1", "ib1"), ("ib1/S01/U1", "ib1/L02"), ("ib1/L02/U3", None)]
)
def test_a_director_or_a_blade_is_one_finding(site, alive, gone):
    site.net["spine1"].name = f"MF0;{alive.replace('/', ':MCS8500/', 1)}" if "/" in alive else alive
    plan = HEADING + "".join(f"leaf{n},9,ib1,Blade 2_Port {n // 2 + 1}/{n + 3}\n" for n in range(4))
    result = site.audit(plan, "--ignore", "cable-unplanned")
    names = [name for rule, name, _ in findings(result) if rule == "cable-missing"]
    assert names == ([gone] if gone else ["ib1/L02/U1", "ib1/L02/U2"])
    assert result["cabling"]["missing"] == 4 and "nearest" not in str(result)


def test_switches_with_each_others_names(site):
    site.net.swap("leaf0", 1, "leaf3", 1)
    site.net["leaf1"].name, site.net["leaf2"].name = "leaf2", "leaf1"
    plain, *hinted = jobs(site.audit())
    assert plain == "swap leaf0:1 and leaf3:1" and len(hinted) == 8
    assert all(job.endswith("leaf1 and leaf2 only have each other's names") for job in hinted)


def test_a_missing_switch_keeps_its_guid(site):
    site.net["spine2"].name = "Quantum Mellanox Technologies"
    plan = run("--load", site.dump(), "--export", "cabling").stdout
    for port in list(site.net["spine2"].cables):
        site.net.unplug("spine2", port)
    result, guid = site.audit(plan), f"{site.net['spine2'].guid:#018x}"
    assert guid in result["findings"][0]["message"] and guid in jobs(result)[0]
    site.audit(plan, "--ignore", f"cable-missing:guid:{guid}", status=0)


@pytest.mark.parametrize(
    "waiver, left",
    [
        ("cable-missing:gpu001", ["cable-swapped"]),
        ("cable-missing:gpu002", ["cable-missing", "cable-swapped"]),
        ("cable-swapped:leaf1:3", ["cable-missing"]),
        ("cable-swapped:leaf1:4", ["cable-missing", "cable-swapped"]),
    ],
)
def test_a_waiver_may_name_any_planned_end(site, waiver, left):
    site.net.unplug("leaf2", 1)
    site.net.swap("leaf0", 3, "leaf1", 3)
    actions = {"connect": "cable-missing", "swap": "cable-swapped"}
    result = site.audit(None, "--ignore", waiver)
    assert sorted(actions[job["action"]] for job in result["work"]) == left
