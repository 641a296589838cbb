"""What scripts/screenshot runs: python -m testbed.screenshot FABSCAN PICTURE.png"""

from __future__ import annotations

import html
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .demo import FIXTURES, DemoFabric, demo_fabric, node_id
from .simulator import wait_for
from .terminal import Terminal

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
DARK = ("#d8dee9", "#16191f")
LIGHT = ("#1c1c1c", "#ffffff")
SETTLE_SECONDS = 12
TRAFFIC = (
    ("leaf2", 13, 150),
    ("spine1", 7, 120),
    ("leaf4", 1, 70),
    ("leaf3", 15, 90),
    ("spine2", 1, 50),
)


@dataclass(frozen=True)
class Look:
    colour: str | None = None
    bold: bool = False
    faint: bool = False
    inverse: bool = False


def cube_colour(index: int) -> str:
    """One of the 216 mixed colours of a 256-colour terminal."""
    levels = [(index - 16) // divisor % 6 for divisor in (36, 6, 1)]
    return "#" + "".join(f"{level * 40 + 55 if level else 0:02x}" for level in levels)


def apply_codes(look: Look, parameters: str) -> Look:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 38:
            next(codes)
            look = replace(look, colour=cube_colour(next(codes)))
        else:
            look = {
                0: Look(),
                1: replace(look, bold=True),
                2: replace(look, faint=True),
                7: replace(look, inverse=True),
                39: replace(look, colour=None),
            }.get(code, look)
    return look


def cells(capture: str) -> Iterator[tuple[int, int, str, Look]]:
    look, row, column = Look(), 0, 0
    for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", capture, re.S):
        if character == "\n":
            row, column = row + 1, 0
        elif character:
            yield row, column, character, look
            column += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        else:
            look = apply_codes(look, parameters)


def render(capture: str, columns: int, picture: Path, theme: tuple[str, str] = DARK) -> None:
    """Draws what tmux captured, with its colours, cell by cell."""
    width = columns * CELL_WIDTH + 2 * MARGIN
    height = capture.count("\n") * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="DejaVu Sans Mono" font-size="15">'
        f'<rect width="100%" height="100%" fill="{theme[1]}"/>'
    ]
    for row, column, character, look in cells(capture):
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        ink = look.colour or theme[0]
        if look.inverse:
            parts.append(f'<path d="M{x} {y}h{CELL_WIDTH}v{CELL_HEIGHT}H{x}z" fill="{ink}"/>')
        if character != " ":
            parts.append(
                f'<text x="{x}" y="{y + 14}" fill="{theme[1] if look.inverse else ink}"'
                f' font-weight="{700 if look.bold else 400}" opacity="{0.6 if look.faint else 1}">'
                f"{html.escape(character)}</text>"
            )
    svg = "".join(parts) + "</svg>"
    subprocess.run(["rsvg-convert", "-o", str(picture)], input=svg.encode(), check=True)


def send_traffic(fabric: DemoFabric, seconds: float) -> None:
    """The simulator carries no data, so its counters are set to what they would have reached."""
    for switch, port, gbps in TRAFFIC:
        words = int(seconds * gbps * 1e9 / 32)
        fabric.simulator.console(
            f'PerformanceSet "{node_id(switch)}"[{port}] PortCountersExtended.PortXmitData={words}'
        )


def main(fabscan: str, picture: Path) -> None:
    columns = 120
    with tempfile.TemporaryDirectory() as name, demo_fabric(Path(name)) as fabric:
        directory = Path(name)
        (directory / "plan.conf").write_text((FIXTURES / "plan.conf").read_text())
        with Terminal(directory, columns, 34) as terminal:
            variables = fabric.simulator.variables(node_id("cn001"))
            terminal.start([fabscan, "--plan", "plan.conf", "--interval", "3"], variables)
            terminal.wait("   checked ")
            fabric.simulator.console(
                f'PerformanceSet "{node_id("leaf1")}"[14] PortCounters.SymbolErrorCounter=4211',
                f'Unlink "{node_id("cn020")}"[1]',
            )
            start = time.monotonic()

            def settled_screen() -> str:
                send_traffic(fabric, time.monotonic() - start + 1)
                screen = terminal.screen(colour=True)
                is_settled = "host-missing" in screen and time.monotonic() - start > SETTLE_SECONDS
                return screen if is_settled and "reading" not in screen else ""

            render(wait_for(settled_screen, "the overview", 60), columns, picture)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]))
