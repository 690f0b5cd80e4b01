#!/usr/bin/env python3
"""Times `texel compile` as a whole process: against glslangValidator, and against a kernel's size.

usage: tests/benchmarks/compiler/bench.py [TEXEL]
"""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TEXEL = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build" / "texel")


def medians(*commands: list[str]) -> list[float]:
    """Milliseconds, from 21 interleaved runs."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(21):
        for command, samples in zip(commands, times):
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            samples.append((time.perf_counter() - start) * 1000)
    return [statistics.median(samples) for samples in times]


def long_kernel(operations: int) -> str:
    """Guarded loads at distinct places, chained so that none is dead: five operations to a step."""
    image = "memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>"
    lines = [f"func.func @k(%src: {image}, %dst: {image}) {{", "%x = gpu.global_id x", "%y = gpu.global_id y",
             f"%s0 = memref.load %src[%y, %x] : {image}"]
    for i in range(operations // 5):
        lines += [f"%c{i} = arith.constant {i} : index", f"%u{i} = arith.addi %x, %c{i} : index",
                  f"%v{i} = memref.load %src[%y, %u{i}] : {image}",
                  f"%p{i} = arith.mulf %v{i}, %s{i} : vector<4xf32>",
                  f"%s{i + 1} = arith.addf %p{i}, %v{i} : vector<4xf32>"]
    return "\n".join([*lines, f"memref.store %s{operations // 5}, %dst[%y, %x] : {image}", "return }"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        blur, glsl, out = str(ROOT / "assets/examples/blur.mlir"), f"{folder}/blur.comp", f"{folder}/out"
        subprocess.run([TEXEL, "compile", blur, "--emit=glsl", "-o", glsl], check=True, capture_output=True)
        ours, theirs = medians([TEXEL, "compile", blur], ["glslangValidator", "-V", glsl, "-o", out])
        print(f"the blur: texel {ours:.1f} ms, glslangValidator {theirs:.1f} ms, ratio {ours / theirs:.2f}")
        for size in (500, 5000):
            Path(folder, f"{size}.mlir").write_text(long_kernel(size))
        for flags in ([], ["--coarsen", "1x4", "--hoist", "on"]):
            short, long = medians(*([TEXEL, "compile", f"{folder}/{n}.mlir", *flags] for n in (500, 5000)))
            print(f"{' '.join(flags) or 'no flags'}: 500 operations {short:.1f} ms, 5,000 {long:.1f} ms, "
                  f"ratio {long / short:.1f}")


if __name__ == "__main__":
    main()
