"""A site's daily questions: the node check, the baseline as a map, and --bandwidth."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from . import flows
from .measure import median_run, require, run_once
from .simulator import tool

if TYPE_CHECKING:
    from .bench import Live, Offline

SITE = ["--site", "site/site.conf"]
# Each question, and the most MADs that it may send.
QUESTIONS = {
    "--check-local": 20,
    "--show cn01100": 200,
    "--trace cn00500 --to cn01100": 200,
    "--check --match cn[00101-00132]": 2500,
}
BANDWIDTH_SECONDS, BANDWIDTH_MEGABYTES = 5, 300


def bench_site(live: Live, size: str, rounds: int) -> dict[str, str]:
    environment = live.environment(False)
    run_once([live.fabscan, "--init-site", "site"], live.directory, environment)
    results = {}
    for question, most in QUESTIONS.items():
        command = [live.fabscan, *SITE, *question.split()]
        sent = live.counts(command)["sent"]
        require(0 < sent <= most, f"{question} sent {sent} MADs on {size}")
        run = median_run([run_once(command, live.directory, environment) for _ in range(rounds)])
        results[f"`{question}` with a site, {size}"] = f"{run.seconds * 1e3:.0f} ms, {sent:,} MADs"
    return results


def race_bandwidth(live: Live, dumps: Path, rounds: int) -> str:
    """ibdmsh counts only the all-to-all under the tables, which is a sixth of our work."""
    source = ["--load", str(dumps / "opensm-subnet.lst"), "--load", str(dumps / "opensm.fdbs")]
    listed = json.loads(live.time(*source, "--list", "lids", "--json", rounds=1).output.read_text())
    lids = [row["lid"] for row in listed["lids"] if row["name"].startswith("cn")]
    (live.directory / "flows.tcl").write_text(flows.ibdmsh_script(dumps, lids))
    theirs = run_once([tool("ibdmsh"), "flows.tcl"], live.directory)
    ours = live.time("--load", "out.fab", "--bandwidth", "--json", rounds=rounds)
    busiest = json.loads(ours.output.read_text())["bandwidth"][1]["flows"]
    counts = flows.ibdmsh_counts(theirs.output.read_text())
    require(busiest == max(counts.values()), "ibdmsh counts other flows")
    return (
        f"**{theirs.seconds / ours.seconds:.0f}×**: {ours.seconds:.2f} s, {ours.megabytes:.0f} MB. "
        f"`ibdmsh`, for the all-to-all alone: {theirs.seconds:.1f} s"
    )


def time_bandwidth(offline: Offline, snapshot: str, rounds: int) -> str:
    run = offline.time("--load", snapshot, "--bandwidth", rounds=rounds)
    return (
        f"{run.seconds:.1f} s, {run.megabytes:.0f} MB; "
        f"the limits are {BANDWIDTH_SECONDS} s and {BANDWIDTH_MEGABYTES} MB"
    )
