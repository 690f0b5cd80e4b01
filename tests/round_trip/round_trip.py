#!/usr/bin/env python3
"""Emits kernels as GLSL and HLSL, compiles that with glslang, runs it, and compares with the reference.
GLSL ES runs through EGL. Its programs give that for the reference's results, so where the image matrix and
the random kernels are compared in one process, it is compared with the SPIR-V on Vulkan.

It takes the shared cases (held to their own values), the examples, the image matrix and random kernels.
"""
from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/agreement"))

import cases  # noqa: E402
import image_matrix  # noqa: E402
from chains import generate_chains  # noqa: E402
from generator import generate  # noqa: E402
from random_kernels import random_choices  # noqa: E402

PROGRAMS = Path(os.environ.get("TEXEL_THROUGH_FOLDER", ROOT / "build/tests/round_trip"))
TEXEL = os.environ.get("TEXEL", str(ROOT / "build/texel"))
THROUGH = str(PROGRAMS / "texel_through_text")
SHARED = Path(os.environ.get("TEXEL_SHARED_DIR", ROOT.parent / "shared"))
LANGUAGES = ["glsl", "hlsl"]
#: `import` is GLSL that Texel reads back and lowers again.
ROUTES = [*LANGUAGES, "import"]
THROUGH_GLES = str(PROGRAMS / "texel_through_gles")
#: Choices that leave only what GLSL ES has.
MOBILE = ["--target android-2022 --cap=-Int16", "--target vulkan1.0 --mode buffer"]
#: What HLSL lacks, and what glslang cannot read in it.
BEYOND_HLSL = "--cap=-Int8," + ",".join(f"-{storage}" for bits in (8, 16) for storage in (
    f"StorageBuffer{bits}BitAccess", f"UniformAndStorageBuffer{bits}BitAccess", f"StoragePushConstant{bits}"))
#: A case that fails as SPIR-V too says nothing about the text.
NO_SPIRV = "fails as SPIR-V"

#: What was run, and why it did not agree; empty if it did.
Result = tuple[str, str]


@dataclass
class Tally:
    agree: int = 0
    #: Texel's causes for not writing the text.
    refused: Counter[str] = field(default_factory=Counter)
    unread: int = 0
    no_spirv: int = 0
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (f"{self.agree} agree, {len(self.faults)} differ, {self.refused.total()} refused by Texel, "
                f"{self.unread} beyond glslang or the test"
                + f", {self.no_spirv} fail as SPIR-V too" * bool(self.no_spirv))


def tally(language: str, results: Iterable[Result]) -> Tally:
    """The results must be made lazily, since the programs take the language from the environment."""
    os.environ["TEXEL_THROUGH"] = language
    counts = Tally()
    for name, fault in results:
        if not fault:
            counts.agree += 1
        elif fault == NO_SPIRV:
            counts.no_spirv += 1
        elif refusal := re.search(r"cannot be written as [\w ]+: ([^;]*)", fault):
            counts.refused[refusal[1]] += 1
        elif "glslang cannot read" in fault or "this test cannot run" in fault:
            counts.unread += 1
        else:
            counts.faults.append(f"{name}: {fault}")
    return counts


def is_essl() -> bool:
    return os.environ["TEXEL_THROUGH"] == "essl"


def through(flags: str) -> tuple[str, str]:
    """The program that runs the text, and its flags."""
    return (THROUGH_GLES, f"{flags} --device reference") if is_essl() else (THROUGH, flags)


def comparer() -> cases.Comparer:
    cases.PROGRAM = str(PROGRAMS / f"compare_cases_through_{'gles' if is_essl() else 'text'}")
    return cases.Comparer()


def faults_of(program: str, files: Iterable[Path], choices: str) -> dict[str, str]:
    """By the names of the shared cases that fail."""
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            Path(folder, file.name).symlink_to(file)
        said = subprocess.run([sys.executable, SHARED / "cases/run", program, folder, f"--with={choices}"],
                              capture_output=True, text=True).stdout
    assert said.endswith(" failed\n"), said
    return dict(re.findall(r"^\w+/(\S+) \[.*?\]: (.*)$", said, re.M))


def shared_cases(choices: Sequence[str]) -> Iterator[Result]:
    for folder in sorted({path.parent for path in SHARED.resolve().glob("cases/*/*.mlir")}):
        files = sorted(folder.glob("*.mlir"))
        for flags in choices:
            program, more = through(flags)
            faults = faults_of(program, files, more)
            for name in faults_of(TEXEL, [file for file in files if file.stem in faults], flags):
                faults[name] = NO_SPIRV
            for file in files:
                yield f"{folder.name}/{file.name} [{flags}]", faults.get(file.stem, "")


def outputs_of(program: str, path: Path, flags: list[str]) -> dict[str, npt.NDArray[np.float64]]:
    """Of an example on a small scene."""
    interface = subprocess.run([TEXEL, "compile", path, "--json"], capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder:
        for result in json.loads(interface)["results"]:
            flags = flags + ["--out", f"{result['name']}={folder}/{result['name']}.npy"]
        for argument in json.loads(interface)["arguments"]:
            name = argument["name"]
            if argument["kind"] == "parameter" or argument["previous_of"] is not None:
                continue
            flags = flags + (["--out", f"{name}={folder}/{name}.npy"] if argument["written"]
                             else ["--in", f"{name}=pattern:scene"])
            flags += ["--size", f"{name}=32x16"] * (argument["shape"] == [-1, -1])
        subprocess.run([program, "run", path, "--frames", "2", *flags], capture_output=True, text=True,
                       check=True)
        return {file.stem: np.load(file).astype(float) for file in Path(folder).iterdir()}


def examples(choices: Sequence[str]) -> Iterator[Result]:
    """Hardware filters coarsely, so four steps of 8 bits are allowed."""
    for path in sorted((ROOT / "assets/examples").glob("*.mlir")):
        right = outputs_of(TEXEL, path, ["--device", "reference"])
        assert any(values.any() for values in right.values()), path
        for flags in choices:
            program, more = through(flags)
            try:
                got = outputs_of(program, path, more.split())
                fault = ", ".join(f"{name} differs" for name in right
                                  if not np.allclose(got[name], right[name], rtol=1e-4, atol=4 / 255))
            except subprocess.CalledProcessError as error:
                fault = error.stderr
            yield f"{path.name} [{flags}]", fault


def images(chosen: Sequence[image_matrix.Case], layout: str = "readable") -> Iterator[Result]:
    with comparer() as compare:
        for case in chosen:
            kernel = image_matrix.ImageKernel(case)
            target = MOBILE[0] if is_essl() else f"--target {case.target}"
            flags = f"--mode {case.mode} {target} --layout {layout}"
            outcome = compare.compare(f"{kernel.source()}\n// choices: {flags}", kernel.inputs(), [flags],
                                      kernel.tolerances())
            yield repr(case), outcome.error or outcome.faults[0]


def random_kernels(seeds: Sequence[int], layout: str = "readable") -> Iterator[Result]:
    """Of each three, one is for the device, one for the default target, and one for any, less BEYOND_HLSL.
    One in ten is a chain of integer operations."""
    with comparer() as compare:
        for seed in seeds:
            kernel = generate_chains(seed) if seed % 10 == 9 else generate(seed)
            flags = random_choices(kernel, random.Random(seed), native=seed % 6 in (0, 2, 3))
            if is_essl():
                # With f64, the refusal is then the text's and not the target's.
                flags = MOBILE[seed % 2] + " --cap=+Float64" * ("f64" in kernel.source())
            elif seed % 3 == 1:
                flags = "--target desktop --cap=+SignedZeroInfNanPreserve"
                flags += ",+Float64" * ("f64" in kernel.source())
            elif seed % 3 == 2:
                flags += f" {BEYOND_HLSL}"
            flags += f" --layout {layout}"
            outcome = compare.compare(f"{kernel.source()}\n// choices: {flags}", kernel.inputs(), [flags])
            yield f"seed {seed} [{flags}]", outcome.error or outcome.faults[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="random kernels")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--languages", nargs="+", choices=[*ROUTES, "essl"], default=[*ROUTES, "essl"])
    parser.add_argument("--sets", nargs="+", choices=["cases", "examples", "images", "random"])
    parser.add_argument("--layout", choices=["readable", "exact"], default="readable")
    options = parser.parse_args()

    def choices() -> list[str]:
        targets = MOBILE if is_essl() else ["--target desktop", "--target device", MOBILE[1]]
        return [f"--layout {options.layout} {target}" for target in targets]

    sets: dict[str, Callable[[], Iterator[Result]]] = {
        "cases": lambda: shared_cases(choices()),
        "examples": lambda: examples(choices()),
        "images": lambda: images(image_matrix.covering_cases(), options.layout),
        "random": lambda: random_kernels(range(options.first, options.first + options.count), options.layout)
    }
    failed = False
    for name in options.sets or sets:
        for language in options.languages:
            os.environ["TEXEL_THROUGH"] = language
            counts = tally(language, sets[name]())
            print(f"{name} as {language}: {counts}", *counts.faults,
                  *(f"{count} refused: {cause}" for cause, count in counts.refused.most_common()), sep="\n  ",
                  flush=True)
            failed |= bool(counts.faults) or counts.agree == 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
