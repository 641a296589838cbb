"""Drives a program in a tmux server of its own."""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .simulator import wait_for


class Terminal:
    def __init__(self, directory: Path, width: int = 80, height: int = 24) -> None:
        self.socket = directory / "tmux"
        self.tmux(
            "new-session",
            "-d",
            "-x",
            str(width),
            "-y",
            str(height),
            "-c",
            str(directory),
            "env PS1='$ ' HISTFILE= TERM=screen-256color LC_ALL=C.UTF-8 bash --norc --noprofile",
            ";",
            "set",
            "status",
            "off",
            ";",
            "set",
            "-s",
            "escape-time",
            "0",
        )
        self.resize(width, height)
        self.wait("$")

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *exception: object) -> None:
        self.tmux("kill-server")

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *arguments]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def start(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        """Types the command into the shell, which prints its exit status afterwards."""
        variables = [f"{name}={value}" for name, value in (environment or {}).items()]
        self.type(f"clear; {shlex.join(['env', *variables, *command])}; echo status=$?\n")

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def screen(self, colour: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colour else []))

    def wait(self, *texts: str, gone: str | None = None) -> str:
        """Returns the screen once it shows all the texts."""

        def shown() -> str:
            screen = self.screen()
            ready = all(text in screen for text in texts) and not (gone and gone in screen)
            return screen if ready else ""

        try:
            return wait_for(shown, "the screen", 30)
        except TimeoutError:
            raise TimeoutError(f"expected {texts}, without {gone!r}:\n{self.screen()}") from None
