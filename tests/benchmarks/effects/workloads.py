"""The rows of the benchmark."""
from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

import stencils

Array = npt.NDArray[Any]
HERE = Path(__file__).resolve().parent
FORMATS = {"r32f": (np.float32, 1), "rgba32f": (np.float32, 4), "rgba16f": (np.float16, 4),
           "rgba8": (np.uint8, 4)}


@dataclass(frozen=True)
class Workload:
    # Also the name of its file in a folder of workloads, and of its function in peers.py.
    program: str
    text: str
    # Of the inputs, in order, without an image's lanes.
    shapes: dict[str, tuple[int, ...]]
    # Of `src`. A buffer counts as r32f.
    format: str = "r32f"
    merged: str | None = None
    # The border in which the merged version may differ.
    margin: int = 0
    # As a share of the largest value of the output.
    tolerance: float = 1e-5
    flags: str = ""
    flat: bool = False

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.program, "flat" if self.flat else "", self.flags]))

    @property
    def copy(self) -> str | None:
        """A copy of the input, if that is one picture."""
        return stencils.copy(FORMATS[self.format][1], self.format) if len(self.shapes) == 1 else None

    def inputs(self) -> dict[str, Array]:
        random = np.random.default_rng(1)
        dtype, lanes = FORMATS[self.format]

        def noise(shape: tuple[int, ...]) -> Array:
            if self.flat:
                return np.full(shape, 0.3, dtype)
            if dtype is np.uint8:
                return random.integers(0, 256, shape, np.uint8)
            return random.random(shape, np.float32).astype(dtype, copy=False)

        return {name: noise(shape + (lanes,) * (lanes > 1)) for name, shape in self.shapes.items()}


def memref(shape: tuple[int, ...]) -> str:
    return f"memref<{''.join(f'{extent}x' for extent in shape)}f32>"


def sums(program: str, shape: tuple[int, int], dimensions: list[int]) -> Workload:
    src, dst = memref(shape), memref(tuple(n for axis, n in enumerate(shape) if axis not in dimensions))
    return Workload(program, f"""func.func @sum(%src: {src}, %dst: {dst}) {{
  linalg.reduce ins(%src : {src}) outs(%dst : {dst}) dimensions = {dimensions} (%value: f32, %sum: f32) {{
    %next = arith.addf %value, %sum fastmath<reassoc,contract> : f32
    linalg.yield %next : f32
  }}
  return
}}
""", {"src": shape})


def contraction(program: str, operation: str, shapes: list[tuple[int, ...]], flags: str) -> Workload:
    src, weights, dst = map(memref, shapes)
    return Workload(program, f"""func.func @layer(%src: {src}, %weights: {weights}, %dst: {dst}) {{
  linalg.{operation} ins(%src, %weights : {src}, {weights}) outs(%dst : {dst})
  return
}}
""", {"src": shapes[0], "weights": shapes[1]}, tolerance=2e-3 if flags else 2e-5, flags=flags)


def workloads(side: int) -> list[Workload]:
    """Every picture has the bytes of `side` x `side` texels of r32f."""
    def read(name: str) -> str:
        return (HERE / f"{name}.mlir").read_text()

    square, half = (side, side), (side // 2, side // 2)
    rows = [Workload(name, stencils.pipeline(effect), {"src": square if effect.lanes == 1 else half},
                     "r32f" if effect.lanes == 1 else "rgba32f", stencils.merged(effect), effect.reach)
            for name, effect in stencils.EFFECTS.items()]
    rows += [Workload("glow", read("glow"), {"src": (side // 2, side)}, "rgba16f", read("glow-merged"),
                      tolerance=2e-3),
             Workload("ink", read("ink"), {"src": square}, "rgba8", read("ink-merged"), 2, tolerance=0.008),
             sums("sum", square, [0, 1]), sums("row-sums", square, [1]), sums("column-sums", square, [0])]
    rows += [Workload("histogram", read("histogram"), {"src": square}, flat=flat) for flat in (False, True)]
    height, width = 1080 * side // 8192, 1920 * side // 8192
    layer: list[tuple[int, ...]] = [(1, height + 2, width + 2, 16), (3, 3, 16, 16), (1, height, width, 16)]
    for program, operation, shapes in [("matmul", "matmul", [half] * 3),
                                       ("conv-layer", "conv_2d_nhwc_hwcf", layer)]:
        rows += [contraction(program, operation, shapes, flags) for flags in ("", "--relaxed")]
    return rows
