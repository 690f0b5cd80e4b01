#!/usr/bin/env python3
"""Has an installed release write the files that these tests hold all later versions to.

usage: TEXEL=PREFIX/bin/texel PYTHONPATH=tests tests/compatibility/record.py VERSION
"""
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from harness import TEXEL, texel
from studio.window import Screen, Studio, wait_until
from surface import HERE, PARTS

# Every input and every choice, none at its default.
FLAGS = ["--in", "src=pattern:white", "--size", "src=8x4", "--mips", "src", "--in", "table=a table é.npy",
         "--set", "gain=0.5", "--grid", "6x4", "--kernel", "scale", "--mode", "fetch", "--mode", "dst=buffer",
         "--target", "vulkan1.1", "--cap=+Int16,-Int8", "--unsupported", "error", "--workgroup", "4x2",
         "--coarsen", "1x2", "--opt", "size", "--specialize", "gain", "--uniform", "table", "--stage", "off",
         "--gather", "off", "--hoist", "off", "--passes", "cse, canonicalize", "--format", "dst=rgba32f",
         "--unchecked", "--relaxed"]


def record_studio(screen: Screen, work: Path, release: Path) -> None:
    shutil.copy(HERE / "work.mlir", work)
    np.save(work / "a table é.npy", np.array([3, 0, 0, 0], np.float32))
    studio = Studio(screen, work, "work.mlir", *FLAGS)
    studio.settle(lambda state: state["runs"] > 0)
    studio.keys("ctrl+p", "ctrl+End")
    studio.type("// saved\n")
    studio.keys("ctrl+alt+s")
    studio.answer_file_dialog("work.texel")
    wait_until((work / "work.texel").exists)
    left, top, _, bottom = studio.box("inspector pane")
    middle = int(top + bottom) // 2
    studio.drag((int(left) - 1, middle), (int(left) - 60, middle))
    studio.keys("ctrl+l", "ctrl+b", "ctrl+minus")
    studio.settle()
    studio.close()
    for name in "work.mlir", "work.texel", "a table é.npy", "config/texel/studio.json":
        shutil.copy(work / name, release / "stored")

    studio = Studio(screen, work, "example:grade", "--in", "src=pattern:bars", "--size", "src=8x4", "--mode",
                    "src=read")
    studio.settle(lambda state: state["runs"] > 0)
    studio.keys("ctrl+p")
    studio.type("// never saved\n")
    studio.settle()
    studio.kill()
    left_behind, = (work / "state/texel/recovery").iterdir()
    shutil.copytree(left_behind, release / "stored/recovery")


def main() -> None:
    release = HERE / sys.argv[1]
    (release / "stored").mkdir(parents=True)
    for name, part in PARTS.items():
        facts = sorted(set(part(Path(TEXEL).parents[1])))
        (release / f"{name}.txt").write_text("".join(f"{fact}\n" for fact in facts))
    screen = Screen()
    try:
        with tempfile.TemporaryDirectory(prefix="texel-") as work:
            record_studio(screen, Path(work), release)
    finally:
        screen.close()
    with tempfile.TemporaryDirectory(prefix="texel-") as work:
        texel("export", "work.mlir", "--kernel", "scale", "--in", "src=pattern:white", "--size", "src=2x2",
              "--in", "table=pattern:white", "-o", work, cwd=HERE)
        shutil.make_archive(str(release / "export"), "gztar", work)


if __name__ == "__main__":
    main()
