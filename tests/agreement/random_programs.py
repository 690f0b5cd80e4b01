#!/usr/bin/env python3
"""Holds random programs of several passes, fused under random choices, to the reference, bit for bit."""
from __future__ import annotations

import argparse
import functools
import json
import multiprocessing
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cases import Comparer
from program_generator import generate

BATCH = 10


@dataclass
class Tally:
    programs: int = 0
    #: The programs that have a fused kernel.
    fused: int = 0
    faults: list[str] = field(default_factory=list)


def random_choices(rng: random.Random) -> str:
    flags = [f"--fuse {rng.choice(['on', 'on', 'on', 'auto'])}",
             f"--target {rng.choice(['device', 'device', 'desktop', 'vulkan1.0'])}"]
    for flag, values in {
            "--coarsen": ["1x1", "2x2", "4x1", "1x3"],
            "--mode": ["fetch", "read", "buffer"],
            "--workgroup": ["8x4", "4x2", "7x3"],
            "--stage": ["on"],
            "--hoist": ["on", "off"],
            "--fuse-depth": ["2", "3"],
            "--specialize": ["src", "n"],
    }.items():
        if rng.random() < 0.3:
            flags.append(f"{flag} {rng.choice(values)}")
    return " ".join(flags)


def check(seeds: Sequence[int], folder: Path) -> Tally:
    """Saves each program that differs, with its flags and inputs."""
    tally = Tally()
    with Comparer() as comparer:
        for seed in seeds:
            program, flags = generate(seed), random_choices(random.Random(seed))
            outcome = comparer.compare(program.source, program.inputs, [flags])
            tally.programs += 1
            tally.fused += any(outcome.fused)
            if fault := outcome.error or outcome.faults[0]:
                folder.mkdir(parents=True, exist_ok=True)
                path = folder / f"p{seed}.mlir"
                path.write_text(f"{program.source}// {flags}\n// {json.dumps(program.inputs)}\n")
                tally.faults.append(f"{path} [{flags}]: {fault}")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("mismatches"),
                        help="the folder for programs that differ")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    size = max(BATCH, len(seeds) // (8 * options.jobs))
    total = Tally()
    with multiprocessing.Pool(options.jobs) as pool:
        batches = [seeds[start:start + size] for start in range(0, len(seeds), size)]
        for tally in pool.imap_unordered(functools.partial(check, folder=options.out), batches):
            total = Tally(total.programs + tally.programs, total.fused + tally.fused,
                          total.faults + tally.faults)
            for fault in tally.faults:
                print(fault, flush=True)
    print(f"{total.programs} programs, {total.fused} with a fused kernel; {len(total.faults)} differ")
    return 1 if total.faults else 0


if __name__ == "__main__":
    sys.exit(main())
