"""Drives the real studio: xdotool for input, screenshots for pixels, and its state report to wait on."""
from __future__ import annotations

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Sequence, TypeVar

from PIL import Image, ImageGrab

from harness import TEXEL

# Only a failing test waits this long.
PATIENCE_SECONDS = 120
# GLFW takes two presses of a key in one millisecond for one.
KEY_MILLISECONDS = 4

State = dict[str, Any]
Found = TypeVar("Found")


def wait_until(condition: Callable[[], Found | None], describe: Callable[[], str] = str) -> Found:
    deadline = time.monotonic() + float(os.environ.get("TEXEL_UI_PATIENCE", PATIENCE_SECONDS))
    while not (found := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{describe()}"
        time.sleep(0.01)
    return found


class Screen:
    """An X server of its own, on the first free display. Keys do not repeat, since load can hold one down."""

    def __init__(self, width: int = 1280, height: int = 720) -> None:
        self.size = (width, height)
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp",
             "-noreset", "-r"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.server.stdout
        self.name = ":" + self.server.stdout.readline().strip()
        assert self.name != ":", "Xvfb did not start"

    def run(self, *command: object) -> str:
        return subprocess.run(list(map(str, command)), env={**os.environ, "DISPLAY": self.name}, check=True,
                              stdout=subprocess.PIPE, text=True, timeout=PATIENCE_SECONDS).stdout

    def close(self) -> None:
        self.server.terminate()
        self.server.communicate()


class Studio:
    """One running studio. Its settings, recovery files and working folder are all in `folder`."""

    def __init__(self, screen: Screen, folder: Path, *arguments: object, env: dict[str, str] | None = None,
                 launcher: Sequence[str] = ()) -> None:
        self.screen = screen
        self.report = folder / "state.json"
        self.report.unlink(missing_ok=True)
        self.log = folder / "studio.log"
        screen.run("xdotool", "mousemove", 600, 10)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*launcher, TEXEL, *map(str, arguments)], cwd=folder, stderr=log,
                env={**os.environ, "DISPLAY": screen.name, "TEXEL_STUDIO_STATE": str(self.report),
                     "XDG_CONFIG_HOME": str(folder / "config"), "XDG_STATE_HOME": str(folder / "state"),
                     **(env or {})})

    def state(self) -> State:
        assert self.process.poll() is None, f"status {self.process.returncode}\n{self.log.read_text()}"
        return json.loads(self.report.read_text()) if self.report.exists() else {}

    def describe(self) -> str:
        brief = {key: value for key, value in self.state().items() if key not in ("spirv", "shader", "text")}
        lines = ("source/", "spirv/", "shader/")
        names = [name for name in brief.pop("controls", ()) if not name.startswith(lines)]
        return f"{brief}\n{names}\n{self.log.read_text()}"

    def wait(self, condition: Callable[[State], object]) -> State:
        return wait_until(lambda: state if (state := self.state()) and condition(state) else None,
                          self.describe)

    def settle(self, condition: Callable[[State], object] = lambda state: True) -> State:
        """Waits until the condition holds and no work is left."""
        return self.wait(lambda state: not state["busy"] and condition(state))

    def xdotool(self, *arguments: object) -> str:
        return self.screen.run("xdotool", *arguments)

    def window(self) -> str:
        return self.xdotool("search", "--class", "texel").split()[0]

    def keys(self, *chords: str) -> None:
        """Returns once the studio has taken them."""
        before = self.state()["keystrokes"]
        self.xdotool("key", "--delay", KEY_MILLISECONDS, *chords)
        self.wait(lambda state: state["keystrokes"] >= before + len(chords))

    def type(self, text: str) -> None:
        before = self.state()["keystrokes"]
        self.xdotool("type", "--delay", KEY_MILLISECONDS, "--", text.replace("\n", "\r"))
        # A space counts as a key and as a character.
        self.wait(lambda state: state["keystrokes"] >= before + len(text) + text.count(" "))

    def replace_line(self, line: int, text: str) -> None:
        self.go_to_line(line)
        self.keys("shift+End")
        self.type(text)
        self.wait(lambda state: state["text"].split("\n")[line - 1] == text)

    def go_to_line(self, line: int) -> None:
        self.keys("ctrl+g")
        self.type(f"{line}\n")
        self.wait(lambda state: state["line"] == line and "dialog" not in state["controls"])

    def answer_file_dialog(self, path: object) -> None:
        self.box("file name")
        self.type(f"{path}\n")

    def box(self, control: str) -> list[float]:
        box: list[float] = self.wait(lambda state: control in state["controls"])["controls"][control]
        return box

    def point(self, control: str, x: float = 0.5, y: float = 0.5) -> tuple[int, int]:
        left, top, right, bottom = self.box(control)
        return int(left + x * (right - left)), int(top + y * (bottom - top))

    def character(self, view: str, line: int, column: int) -> tuple[int, int]:
        """The middle of a character of a code view; lines count from 1, and columns from 0."""
        cell = self.box(f"{view}/cell")
        left, top, _, bottom = self.box(f"{view}/{line}")
        return int(left + (column + 0.4) * (cell[2] - cell[0])), int((top + bottom) / 2)

    def hover(self, where: str | tuple[int, int]) -> None:
        self.xdotool("mousemove", *(self.point(where) if isinstance(where, str) else where))

    def click(self, where: str | tuple[int, int]) -> None:
        self.hover(where)
        self.xdotool("click", "--delay", 0, 1)

    def right_click(self, where: str | tuple[int, int]) -> None:
        self.hover(where)
        self.xdotool("click", "--delay", 0, 3)

    def control(self, start: str) -> str:
        """The rest of the name of a control that starts so."""
        found = self.settle(lambda state: any(name.startswith(start) for name in state["controls"]))
        return str(next(name for name in found["controls"] if name.startswith(start))[len(start):])

    def scroll_to(self, control: str, pane: str = "inspector pane") -> None:
        """Turns the wheel down until the control is whole in the pane."""
        self.hover(self.point(pane, 0.02))

        def shown() -> bool:
            before = self.settle()
            if (box := before["controls"].get(control)) and box[3] <= before["controls"][pane][3]:
                return True
            self.xdotool("click", 5)
            self.wait(lambda state: state["controls"] != before["controls"])
            return False

        wait_until(shown, self.describe)

    def choose(self, picker: str, option: str) -> None:
        self.click(picker)
        self.click(f"{picker}/{option}")

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        self.xdotool("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def screenshot(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.screen.name)  # type: ignore[no-any-return, unused-ignore]

    def color(self, x: float = 0.5, y: float = 0.5) -> tuple[int, ...]:
        """What the screen shows at a place in the picture."""
        return tuple(self.screenshot().getpixel(self.point("picture area", x, y)))

    def wait_for_color(self, expected: Sequence[int], x: float = 0.5, y: float = 0.5) -> None:
        wait_until(lambda: all(abs(seen - wanted) <= 1 for seen, wanted in zip(self.color(x, y), expected)),
                   lambda: f"the screen shows {self.color(x, y)}, not {expected}\n{self.describe()}")

    def compilers(self) -> list[int]:
        """The ids of its child processes."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return [int(child) for task in tasks for child in (task / "children").read_text().split()]

    def asleep(self) -> bool:
        """Whether its main thread is waiting, in several looks in a row."""
        stat = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/stat")
        return all(stat.read_text().rpartition(") ")[2].startswith("S") for _ in range(50))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        """Ends it as a logout does. Any message of the validation layers gives another status."""
        if self.process.poll() is None:
            self.process.terminate()
            try:
                assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()
            finally:
                self.kill()
