#!/usr/bin/env python3
"""Random programs on vectors of any shape, each with what numpy says that it gives.

Run by hand, it holds the device and the reference to numpy on a range of seeds.
"""
import argparse
import math
import sys
import tempfile
from pathlib import Path

import numpy as np

from harness import kernel, run
from vector_accesses import AccessSteps
from vector_model import INVOCATIONS
from vector_steps import ValueSteps

CHOICES = ["", "", "--target vulkan1.0", "--opt none", "--target desktop --hoist on", "--workgroup 2x1"]


class Program(ValueSteps, AccessSteps):

    def __init__(self, seed):
        super().__init__(seed)
        steps = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("step_")]
        with np.errstate(all="ignore"):
            for step in self.rng.choices(steps, k=10):
                step()
        self.finish()

    def finish(self):
        """Each value goes to the invocation's row of `dst` as words, and then its own memory does."""
        zero, shape = self.constant(None, "index", 0), self.own.arrays[0].shape
        self.make(f"vector.load %own[{zero}, {zero}] : {self.own.type}, TYPE", "i32", shape,
                  lambda x: self.own.arrays[x], self.x)
        rows, self.makers = [], []
        for value in self.values:
            count = math.prod(value.shape or ())
            cast = "broadcast" if not value.shape else "shape_cast"
            flat = self.emit(f"vector.{cast} {value} : {value.type} to TYPE", value.scalar, (count, ),
                             np.ravel, value)
            if value.scalar == "f32":
                # Adding zero takes the sign off a zero, which a minimum may choose freely.
                zeros = self.constant((count, ), "f32", np.zeros(count))
                flat = self.emit(f"arith.addf {flat}, {zeros} : TYPE", "f32", (count, ), np.add, flat, zeros)
            if value.scalar != "i32":
                name = {"f32": "arith.bitcast", "i64": "vector.bitcast"}.get(value.scalar, "arith.extsi")
                flat = self.emit(f"{name} {flat} : {flat.type} to TYPE", "i32",
                                 (count * (1 + (value.scalar == "i64")), ), lambda v: v.view(np.int32)
                                 if "bitcast" in name else v, flat)
            at = self.constant(None, "index", len(self.makers))
            self.lines.append(f"vector.store {flat}, %dst[%x, {at}] : DST, {flat.type}")
            rows.append(np.stack(flat.arrays))
            self.makers += [value.name] * flat.shape[0]
        self.expected = np.concatenate(rows, 1)
        head = ("func.func @k(%a: memref<?x?xf32>, %b: memref<3x4x8xi32>, %w: memref<?xvector<2x3xi32>>,"
                f" %m: memref<?x4x?xi32>, %dst: DST) attributes {{texel.grid = [{INVOCATIONS}]}} {{")
        self.source = "\n".join([head, *self.lines, "return",
                                 "}\n"]).replace("DST", f"memref<{INVOCATIONS}x{len(self.makers)}xi32>")


def faults(seed, folder):
    """How the reference, and the device under some choices, differ from numpy."""
    program = Program(seed)
    file = kernel(folder, program.source, f"vectors-{seed}.mlir")
    found = []
    for flags in ("--device reference", program.rng.choice(CHOICES)):
        wrong = np.argwhere(run(folder, file, program.inputs, *flags.split()) != program.expected)
        if len(wrong):
            found.append(f"{file} {flags}: {program.makers[wrong[0][1]]} differs in invocation {wrong[0][0]}")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    folder, failed = Path(tempfile.mkdtemp(prefix="texel-vectors-")), 0
    for seed in range(options.first, options.first + options.count):
        try:
            found = faults(seed, folder)
        except AssertionError as refusal:
            found = [str(refusal)]
        failed += bool(found)
        for fault in found:
            print(fault, flush=True)
    print(f"{options.count - failed} of {options.count} agree; the programs are in {folder}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
