#!/usr/bin/python3
"""Imports every compute shader below some folders, and compares its results with `--lowering direct`.

Inputs are seeded noise. Where the two differ, `texel check` decides: a shader that races, or leaves its
memory, has no one right result, and otherwise the reference's is right.
"""
from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from harness import TEXEL  # noqa: E402

SIDE = 32
ELEMENTS = 4096


def texel(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([TEXEL, *map(str, arguments)], capture_output=True, text=True, errors="replace")


def first_error(said: str) -> str:
    return next((line.partition("error: ")[2] for line in said.splitlines() if "error: " in line), said)[:200]


def input_flags(arguments: list[dict[str, Any]], folder: str, side: int, elements: int) -> list[str]:
    random = np.random.default_rng(1)
    flags = []
    for argument in arguments:
        name, element = argument["name"], argument["element"]
        lanes = [int(count) for count in re.findall(r"(\d+)x", element)]
        kind, bits = re.findall(r"([if])(\d+)>?$", element)[0]
        if argument["kind"] == "parameter":
            if "default" not in argument and argument["feed"] == "none":
                count = int(np.prod(lanes + argument.get("shape", [])))
                values = random.uniform(0.25, 1, count).round(2) if kind == "f" else [4 if bits != "1" else 1]
                flags += ["--set", f"{name}={','.join(map(str, values))}"]
            continue
        fill = side if argument["kind"] == "image" else elements
        shape = [extent if extent > 0 else fill for extent in argument["shape"]]
        if argument["kind"] == "image" and len(shape) == 3:
            shape[0] = 6
        noise = random.uniform(0.05, 1, shape + lanes)
        if kind == "f":
            values = noise.astype(f"f{int(bits) // 8}")
        elif argument["kind"] == "buffer" and bits == "32" and not lanes and argument.get("holds_floats"):
            values = noise.astype("f4").view("i4")
        else:
            values = (noise * 8).astype(f"i{max(int(bits) // 8, 1)}")
        np.save(f"{folder}/{name}.npy", values)
        flags += ["--in", f"{name}={folder}/{name}.npy"]
    return flags


def verdict(shader: Path, flags: list[str], side: int = SIDE, elements: int = ELEMENTS) -> tuple[str, str]:
    """How it went, and the details."""
    imported = texel("import", shader, *flags)
    if imported.returncode:
        return "refused", first_error(imported.stderr)
    compiled = texel("compile", shader, "--json", "--target", "device", *flags)
    if compiled.returncode:
        return "NOT LOWERED", first_error(compiled.stderr)
    arguments = json.loads(compiled.stdout)["arguments"]
    for argument in arguments:
        argument["holds_floats"] = bool(re.search(r"bitcast .*i32>? to .*f32", imported.stdout))
    with tempfile.TemporaryDirectory() as folder:
        flags = flags + input_flags(arguments, folder, side, elements)
        diff = texel("diff", shader, "-a", "--lowering direct", "-b", "", "--json", *flags)
        if diff.returncode == 0:
            report = json.loads(diff.stdout)
            return "same as direct", " ".join(f"{report[side]['time']['median_ms']:.4f}"
                                              for side in "ab") + " ms"
        check = texel("check", shader, *flags)
    findings = re.findall(r"(?:note|warning|error): (.*)", check.stdout + check.stderr)
    if diff.returncode == 2 and check.returncode == 0:
        return "same as the reference, where direct does not run", first_error(diff.stderr)
    for finding in findings:
        if re.search("race|out of range|uninitiali|barrier", finding):
            return "not well defined", finding[:200]
    if check.returncode == 0:
        return "same as the reference, unlike direct", ""
    return "DIFFERS", first_error(diff.stderr + check.stderr) + check.stdout[-300:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path,
                        help="shaders, or folders of .comp and .comp.spv files")
    parser.add_argument("-I", dest="includes", action="append", default=[])
    parser.add_argument("--side", type=int, default=SIDE, help="of images")
    parser.add_argument("--elements", type=int, default=ELEMENTS, help="of buffers")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    shaders = [file for path in options.paths
               for file in (sorted([*path.rglob("*.comp"), *path.rglob("*.comp.spv")]) or [path])
               if file.suffix == ".spv" or "hlsl" not in file.parts]
    includes = [word for folder in options.includes for word in ("-I", folder)]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = pool.map(lambda file: verdict(file, includes * (file.suffix != ".spv"), options.side,
                                                 options.elements), shaders)
        for shader, (outcome, details) in zip(shaders, verdicts):
            counts[outcome] += 1
            print(f"{outcome}: {shader}: {details}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return int(any(outcome.isupper() for outcome in counts))


if __name__ == "__main__":
    sys.exit(main())
