#!/usr/bin/python3
"""Measures the studio in a real window under Xvfb: latency, a long file, idling and memory."""
from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder) for folder in ("", "studio")]
os.environ["TEXEL_VALIDATE"] = "0"

from harness import EXAMPLES  # noqa: E402
from window import Screen, State, Studio  # noqa: E402

BLUR = (EXAMPLES / "blur.mlir").read_text()
CONSTANT = "-0.5"


def open_at_constant(screen: Screen, folder: Path, text: str, *flags: str) -> Studio:
    """With the cursor after a constant, where a typed digit gives another shader."""
    (folder / "blur.mlir").write_text(text)
    studio = Studio(screen, folder, "blur.mlir", *flags)
    studio.settle(lambda state: state["runs"] > 0)
    studio.keys("ctrl+f")
    studio.type(CONSTANT)
    studio.keys("Escape", "Right")
    studio.type("0000")
    studio.settle(lambda state: CONSTANT + "0000" in state["text"])
    return studio


def compiler_milliseconds(studio: Studio) -> float:
    tasks = (task for child in studio.compilers() for task in Path(f"/proc/{child}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e6


def edit(studio: Studio, number: int, pause: float = 0.0) -> State:
    """Sets the constant's last four digits, and returns the state once the pixels are on the screen."""
    digits = f"{number:04}"
    studio.keys(*["shift+Left"] * 4)
    if pause:
        studio.type(digits[:3])
        studio.settle(lambda state: f"{CONSTANT}{digits[:3]} " in state["text"])
    before = compiler_milliseconds(studio)
    studio.type(digits[3:] if pause else digits)
    # Polling would take a core from what is being measured.
    time.sleep(pause)
    state = studio.settle(lambda state: f"{CONSTANT}{digits} " in state["text"]
                          and state["pixelsShownMilliseconds"])
    return state | {"work": compiler_milliseconds(studio) - before}


def show(name: str, samples: list[float]) -> None:
    low, median, high = statistics.quantiles(samples)
    print(f"{name:58}{median:7.1f} ms   (quartiles {low:.1f} to {high:.1f})")


def latency(screen: Screen, folder: Path, rounds: int) -> None:
    studio = open_at_constant(screen, folder, BLUR)
    # The driver's cache on disk must not have seen these shaders.
    first = int(time.time()) % 900
    states = [edit(studio, 10 * (first + index) + 7, 0.3) for index in range(rounds)]
    show("the compiler's processor time", [state["work"] for state in states])
    show("keystroke to new code", [state["codeMilliseconds"] for state in states])
    show("keystroke to new code on the screen", [state["codeShownMilliseconds"] for state in states])
    show("the driver's compile and run", [state["driverMilliseconds"] for state in states])
    show("keystroke to new pixels on the screen, beyond the driver",
         [state["pixelsShownMilliseconds"] - state["driverMilliseconds"] for state in states])
    frames = studio.settle()["framesDrawn"]
    time.sleep(3)
    print(f"frames drawn in 3 idle seconds: {studio.state()['framesDrawn'] - frames}")
    studio.keys("ctrl+s")
    studio.settle(lambda state: not state["modified"])
    studio.close()


def frame_times(screen: Screen, folder: Path, lines: int, rounds: int) -> None:
    filler = "".join(f"  %unused{i} = arith.addi %x, %c1 : index\n" for i in range(lines - BLUR.count("\n")))
    (folder / "long.mlir").write_text(BLUR.replace("  %mean =", filler + "  %mean ="))
    studio = Studio(screen, folder, "long.mlir", "--size", "src=32x32")
    studio.settle(lambda state: state["runs"] > 0)
    for name, keys in (("scrolling", ("Next", "Next", "Prior", "Prior")), ("typing", ("space", "BackSpace"))):
        studio.go_to_line(lines // 2 if name == "typing" else max(lines // 2 - 40, 24))
        samples = []
        for index in range(rounds):
            before = studio.settle()["keystrokes"]
            studio.keys(keys[index % len(keys)])
            state = studio.wait(lambda state: state["keystrokes"] > before)
            samples.append(state["keystrokeShownMilliseconds"])
        show(f"{name} in {lines} lines, keystroke to screen", samples)
    studio.keys("ctrl+s")
    studio.settle(lambda state: not state["modified"])
    studio.close()


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory(screen: Screen, folder: Path, edits: int) -> None:
    studio = open_at_constant(screen, folder, BLUR, "--size", "src=64x64")
    for number in range(1, edits + 1):
        edit(studio, number)
        if number % (edits // 8) == 0:
            print(f"after {number} edits: the studio holds {resident_megabytes(studio.process.pid):.0f} MB, "
                  f"its compilers {sum(map(resident_megabytes, studio.compilers())):.0f} MB", flush=True)
    studio.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=24, help="samples for each median; 0 skips them")
    parser.add_argument("--edits", type=int, default=2000, help="edits for the memory figure; 0 skips it")
    options = parser.parse_args()
    print(f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    screen = Screen()
    try:
        with tempfile.TemporaryDirectory() as name:
            if options.rounds:
                latency(screen, Path(name), options.rounds)
                for lines in 100, 5000:
                    frame_times(screen, Path(name), lines, options.rounds)
            if options.edits:
                memory(screen, Path(name), options.edits)
    finally:
        screen.close()


if __name__ == "__main__":
    main()
