"""The manual's picture of the HTML report: python -m testbed.report_picture FABSCAN PNG"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from .chromium import chromium
from .demo import miscabled_cluster
from .simulator import Simulator


def write_page(fabscan: str, directory: Path) -> Path:
    net, plan = miscabled_cluster(fabscan, directory)
    host, page = net["gpu001/0"].id, directory / "report.html"
    with Simulator(net.text(), directory) as simulator, open(page, "wb") as out:
        simulator.start_master(host)
        simulator.start_standby(net["gpu002/0"].id)
        command = [fabscan, "--export", "html", "--check-cabling", plan.name]
        subprocess.run(command, env=simulator.environment(host), cwd=directory, stdout=out)
    return page


def main(fabscan: str, picture: str) -> None:
    with tempfile.TemporaryDirectory(prefix="fabscan-report-") as directory:
        page = write_page(fabscan, Path(directory))
        with chromium(1280, 1420) as driver:
            driver.get(page.as_uri())
            # The name of the machine that made the picture is of no use to a reader.
            driver.execute_script(
                "const dates = document.querySelector('.dates');"
                "dates.textContent = dates.textContent.replace(/from \\S+ /, '')"
            )
            driver.save_screenshot(picture)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), sys.argv[2])
