"""Runs kernels in the reference."""
import numpy as np

from harness import input_flags, kernel, report, run

IDS = """
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
"""


def function(arguments, body, attributes="", before=""):
    """A kernel that starts with x, y and three small indices."""
    return f"{before}\nfunc.func @k({arguments}) attributes {{{attributes}}} {{{IDS}{body}\n  return\n}}\n"


def compute(folder, text, *flags, **inputs):
    return run(folder, kernel(folder, text), inputs, "--device", "reference", *flags)


def run_report(folder, text, *flags, status=0, **inputs):
    return report("run", kernel(folder, text), *input_flags(folder, inputs), "--device", "reference", *flags,
                  status=status)


def line_of(text, mark="// here"):
    return next(number for number, line in enumerate(text.splitlines(), 1) if mark in line)


def noise(*shape):
    return np.random.default_rng(1).random(shape, np.float32)
