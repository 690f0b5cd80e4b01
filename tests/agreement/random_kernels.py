#!/usr/bin/env python3
"""Holds the GPU, under random choices, and stock MLIR on the CPU, to the reference on random kernels.

Each mismatch is cut down to a few lines, and saved with its inputs.
"""
from __future__ import annotations

import argparse
import multiprocessing
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import stock_cpu
from cases import Comparer
from chains import generate_chains
from generator import generate
from kernel_model import Kernel
from reducer import reduce

BATCH = 25
#: Any desktop device can run what these give.
TARGETS = [
    "vulkan1.0", "vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "desktop", "android-2022", "device"
]
CAPABILITIES = ["Int8", "Int16", "Int64", "Float16", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess"]


@dataclass
class Plan:
    seeds: Sequence[int]
    #: How many lines of choices each kernel runs under on the device.
    choices: int
    cpu: bool
    folder: Path
    #: By time.time(); no batch starts after it.
    deadline: float = float("inf")
    #: The seconds that cutting down one mismatch may take.
    reducing: float = 30
    generate: Callable[[int], Kernel] = generate
    #: The seconds after which a kernel counts as hung.
    timeout: float = 120
    #: Whether every line has the device's own target, as one that lacks the desktop's types needs.
    native: bool = False


def random_choices(kernel: Kernel, rng: random.Random, native: bool) -> str:
    target = "device" if native else rng.choice(TARGETS)
    flags = [f"--target {target}"]
    changes = [f"{'-' if target == 'device' else '+'}{name}" for name in CAPABILITIES if rng.random() < 0.2]
    changes += ["+Float64"] * ("f64" in kernel.source() and target != "device")
    changes += ["+SignedZeroInfNanPreserve"] * (kernel.has_nans and target != "device")
    flags += [f"--cap={','.join(changes)}"] * bool(changes)
    for flag, values in {
            "--opt": ["none", "size"],
            "--coarsen": ["1x1", "2x1", "1x2", "2x2", "4x1", "1x3"],
            "--mode": ["fetch", "read", "buffer"],
            "--workgroup": ["8x8", "32x2", "4x4", "7x3", "64x1"],
            "--stage": ["on"],
            "--gather": ["on"],
            "--hoist": ["on", "off"],
            "--workarounds": ["auto", "auto", "all"],
            "--specialize": ["a", *(value.name[1:] for value, _ in kernel.parameters)]
    }.items():
        if rng.random() < 0.35 and not (kernel.workgroup and flag in ("--coarsen", "--workgroup")):
            flags.append(f"{flag} {rng.choice(values)}")
    return " ".join(flags)


def device_fault(comparer: Comparer, kernel: Kernel, flags: str) -> str:
    outcome = comparer.compare(kernel.source(), kernel.inputs(), [flags])
    return outcome.error or outcome.faults[0]


def cpu_difference(kernel: Kernel, expected: dict[str, bytes], got: dict[str, bytes]) -> str:
    for memref in stock_cpu.outputs_of(kernel):
        if memref.name in expected:
            ours, theirs = (memref.element.unpack(outputs[memref.name]) for outputs in (expected, got))
            if ours != theirs:
                lane = next((i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b), 0)
                return f"lane {lane} of '{memref.name}' is {theirs[lane:lane + 1]}, not {ours[lane]}"
    return ""


def cpu_fault(comparer: Comparer, kernel: Kernel) -> str:
    """Optimised, since LLVM's quick code generator crashes on the odd kernel."""
    outcome = comparer.compare(kernel.source(), kernel.inputs(), [])
    try:
        return outcome.error or cpu_difference(kernel, outcome.outputs, stock_cpu.run([kernel], "-O2")[0])
    except subprocess.CalledProcessError as error:
        return error.stderr.decode(errors="replace")[:300] or str(error)


def smallest(kernel: Kernel, fault: str, fault_of: Callable[[Kernel], str]) -> tuple[Kernel, str]:
    """The smallest slice that still fails, and its fault."""
    for part in sorted(kernel.slices(), key=lambda part: len(part.source())):
        if smaller := fault_of(part):
            return part, smaller
    return kernel, fault


def save(plan: Plan, kernel: Kernel, source: str, where: str, fault: str) -> str:
    notes = [where, *fault.splitlines()]
    notes += [f"{memref.name} {memref.shape}: {' '.join(map(memref.element.literal, memref.lanes))}"
              for memref in kernel.memrefs]
    notes += [f"{value}: {' '.join(map(value.type.literal, lanes))}" for value, lanes in kernel.parameters]
    plan.folder.mkdir(parents=True, exist_ok=True)
    path = plan.folder / f"{kernel.name}.mlir"
    path.write_text(source + "".join(f"// {note}\n" for note in notes))
    return f"{path} [{where}]: {fault}"


def save_device_fault(plan: Plan, comparer: Comparer, kernel: Kernel, flags: str, fault: str) -> str:
    if fault.startswith("no answer"):
        return save(plan, kernel, kernel.source(), flags, fault)
    kernel, fault = smallest(kernel, fault, lambda part: device_fault(comparer, part, flags))
    inputs = kernel.inputs()

    def differs(source: str) -> bool:
        nonlocal fault
        found = "".join(comparer.compare(source, inputs, [flags]).faults)
        fault = found if found.startswith("differs") else fault
        return found.startswith("differs")

    source = reduce(kernel.source(), differs, plan.reducing) if differs(kernel.source()) else kernel.source()
    return save(plan, kernel, source, flags, fault)


def check_batch(plan: Plan, seeds: Sequence[int], comparer: Comparer) -> list[str]:
    kernels = [plan.generate(seed) for seed in seeds]
    try:
        on_cpu = stock_cpu.run(kernels) if plan.cpu else []
    except subprocess.CalledProcessError:
        on_cpu = []
    faults = []
    for i, (seed, kernel) in enumerate(zip(seeds, kernels)):
        rng = random.Random(seed)
        choices = [random_choices(kernel, rng, plan.native or (seed + line) % 2 == 1)
                   for line in range(plan.choices)]
        outcome = comparer.compare(kernel.source(), kernel.inputs(), choices)
        for flags, fault in zip(choices, outcome.faults
                                or [device_fault(comparer, kernel, line) for line in choices]):
            if fault:
                faults.append(save_device_fault(plan, comparer, kernel, flags, fault))
                break
        agrees = on_cpu and not outcome.error and not cpu_difference(kernel, outcome.outputs, on_cpu[i])
        if plan.cpu and not agrees and (fault := cpu_fault(comparer, kernel)):
            part, fault = smallest(kernel, fault, lambda part: cpu_fault(comparer, part))
            faults.append(save(plan, part, part.source(), "mlir-runner", fault))
    return faults


def check(plan: Plan) -> tuple[int, list[str]]:
    """How many kernels ran, and their mismatches."""
    count, faults = 0, []
    with Comparer(plan.timeout) as comparer:
        for first in range(0, len(plan.seeds), BATCH):
            if time.time() > plan.deadline:
                break
            seeds = plan.seeds[first:first + BATCH]
            for fault in check_batch(plan, seeds, comparer):
                print(fault, flush=True)
                faults.append(fault)
            count += len(seeds)
    return count, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seeds", type=int, nargs="+", help="these seeds, in place of a range")
    parser.add_argument("--chains", action="store_true", help="the kernels of chains.py")
    parser.add_argument("--choices", type=int, default=3, help="runs on the device for each kernel")
    parser.add_argument("--no-cpu", action="store_true", help="leave out mlir-runner")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=float("inf"),
                        help="start no more kernels after this long")
    parser.add_argument("--reduce", type=float, default=Plan.reducing, help="seconds to cut down a mismatch")
    parser.add_argument("--timeout", type=float, default=Plan.timeout, help="seconds for one kernel")
    parser.add_argument("--out", type=Path, default=Path("mismatches"), help="the folder for mismatches")
    options = parser.parse_args()
    seeds = options.seeds or range(options.first, options.first + options.count)
    plans = [
        Plan(seeds[job::options.jobs], options.choices, not options.no_cpu, options.out,
             time.time() + options.seconds, options.reduce, generate_chains if options.chains else generate,
             options.timeout)
        for job in range(options.jobs)
    ]
    with multiprocessing.Pool(options.jobs) as pool:
        results = pool.map(check, plans)
    count, faults = sum(count for count, _ in results), sum(len(faults) for _, faults in results)
    print(f"{count} kernels, {options.choices} runs on the device for each, {faults} mismatches")
    return int(faults > 0 or count == 0)


if __name__ == "__main__":
    sys.exit(main())
