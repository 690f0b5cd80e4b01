"""Random reductions of a matrix, spelled in each way that the language has, with numpy's answers."""
from __future__ import annotations

import random
from dataclasses import dataclass

import numpy as np

from harness import Array

DTYPES = {"i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "f32": np.float32}
INTEGERS = {"addi": np.add, "muli": np.multiply, "andi": np.bitwise_and, "ori": np.bitwise_or,
            "xori": np.bitwise_xor, "minsi": np.minimum, "maxsi": np.maximum, "minui": np.minimum,
            "maxui": np.maximum}
FLOATS = {"addf": np.add, "minimumf": np.minimum, "maximumf": np.maximum, "minnumf": np.fmin,
          "maxnumf": np.fmax}
FORMS = ["reduce", "generic", "carried", "memory", "parallel", "affine"]
FLAGS = ["", "", "--fuse off", "--target vulkan1.0", "--mode buffer --target desktop", "--workgroup 8x4",
         "--coarsen 2x1", "--fuse off --workgroup 3x5x2", "--opt none", "--unchecked"]


@dataclass
class Case:
    form: str
    operation: str
    scalar: str
    lanes: int
    shape: tuple[int, int]
    axes: tuple[int, ...]
    image: bool
    dynamic: bool
    flags: list[str]
    seed: int

    @classmethod
    def draw(cls, seed: int) -> Case:
        pick = random.Random(seed)
        scalar = pick.choice([*DTYPES, "f32", "f32", "i32"])
        axes = pick.choice([(0, 1), (0,), (1,)])
        shape = [pick.choice([1, 3, 37]), pick.choice([257, 1000, 4099, 33001])]
        if axes == (0,) or (axes == (0, 1) and pick.random() < 0.5):
            shape.reverse()
        form = FORMS[seed % len(FORMS)]
        return cls(form, pick.choice(list(FLOATS if scalar == "f32" else INTEGERS)), scalar,
                   1 if form in ("reduce", "generic") else pick.choice([1, 1, 2, 4]), (shape[0], shape[1]),
                   axes, scalar in ("f32", "i32") and max(shape) < 4096 and pick.random() < 0.7,
                   pick.random() < 0.5, pick.choice(FLAGS).split(), seed)

    @property
    def element(self) -> str:
        return self.scalar if self.lanes == 1 else f"vector<{self.lanes}x{self.scalar}>"

    def memref(self, axes: list[int], space: str = "") -> str:
        extents = "".join("?x" if self.dynamic else f"{self.shape[axis]}x" for axis in axes)
        return f"memref<{extents}{self.element}{space}>"

    def inputs(self) -> dict[str, Array]:
        """Values of which each can show in the result. The output starts from one more."""
        generator = np.random.default_rng(self.seed)
        lanes = (self.lanes,) * (self.lanes > 1)
        kept = tuple(extent for axis, extent in enumerate(self.shape) if axis not in self.axes)

        def values(shape: tuple[int, ...]) -> Array:
            if self.scalar == "f32":
                return generator.uniform(-1, 3, shape).astype(np.float32)
            limits = np.iinfo(DTYPES[self.scalar])
            bits = generator.integers(limits.min, limits.max, shape, DTYPES[self.scalar], endpoint=True)
            rare = generator.random(shape) < 1 / max(self.shape)
            shaped = {"muli": bits | 1, "ori": np.where(rare, bits, 0), "andi": np.where(rare, bits, -1)}
            return np.asarray(shaped.get(self.operation, bits), DTYPES[self.scalar])

        src = values(self.shape + lanes)
        if self.scalar == "f32" and self.operation != "addf":
            src[(0, -1, ...) if self.axes == (1,) else (-1, 0, ...)] = np.nan
        return {"src": src, "dst": values(kept + lanes)}

    def expected(self, src: Array, dst: Array) -> Array:
        function = {**INTEGERS, **FLOATS}[self.operation]
        if self.scalar == "f32":
            return function(function.reduce(src.astype(np.float64), self.axes), dst)
        dtype = np.dtype(f"{'u' if self.operation.endswith('ui') else 'i'}{src.itemsize}")
        total = function.reduce(src.view(dtype), self.axes, dtype=dtype)
        return np.asarray(function(total, dst.view(dtype))).view(src.dtype)

    def step(self, a: str, b: str) -> str:
        flags = " fastmath<reassoc>" if self.operation == "addf" else ""
        return f"%next = arith.{self.operation} {a}, {b}{flags} : !E"

    def text(self) -> str:
        kept = [axis for axis in (0, 1) if axis not in self.axes]
        return f"""!E = {self.element}
!In = {self.memref([0, 1], ", #texel.image" * self.image)}
!Out = {self.memref(kept)}
func.func @reduce(%src: !In, %dst: !Out) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %src, %c0 : !In
  %n1 = memref.dim %src, %c1 : !In
{self.body(kept)}
  return
}}
"""

    def body(self, kept: list[int]) -> str:
        if self.form in ("reduce", "generic"):
            operands = "ins(%src : !In) outs(%dst : !Out)"
            region = f"{self.step('%value', '%so_far')}\nlinalg.yield %next : !E\n}}"
            if self.form == "reduce":
                return f"linalg.reduce {operands} dimensions = {list(self.axes)} " \
                       f"(%value: !E, %so_far: !E) {{\n{region}"
            iterators = ", ".join('"parallel"' if axis in kept else '"reduction"' for axis in (0, 1))
            index = "".join(f"i{axis}" for axis in kept)
            return f"""linalg.generic {{iterator_types = [{iterators}], indexing_maps = [
affine_map<(i0, i1) -> (i0, i1)>, affine_map<(i0, i1) -> ({index})>]}} {operands} {{
^body(%value: !E, %so_far: !E):\n{region}"""
        dialect = "affine" if self.form == "affine" else "memref"
        cell = f"%dst[{''.join(f'%i{axis}' for axis in kept)}] : !Out"
        load = f"%value = {dialect}.load %src[%i0, %i1] : !In"
        if self.form == "memory":
            nest = f"{load}\n%so_far = memref.load {cell}\n{self.step('%so_far', '%value')}\n" \
                   f"memref.store %next, {cell}"
            for axis in self.axes:
                nest = f"scf.for %i{axis} = %c0 to %n{axis} step %c1 {{\n{nest}\n}}"
        else:
            nest = f"%first = {dialect}.load {cell}\n{self.loops(load)}\n{dialect}.store %total, {cell}"
        for axis in kept:
            if self.form == "affine":
                return f"affine.for %i{axis} = 0 to %n{axis} {{\n{nest}\n}}"
            if self.form == "parallel":
                return f"scf.parallel (%i{axis}) = (%c0) to (%n{axis}) step (%c1) {{\n{nest}\n}}"
            return f"%i{axis} = gpu.global_id x\n{nest}"
        return nest

    def loops(self, load: str) -> str:
        """They take %first to %total."""
        def each(text: str) -> str:
            return ", ".join(text.format(axis) for axis in self.axes)

        if self.form == "parallel":
            return f"""%total = scf.parallel ({each("%i{}")}) = ({each("%c0")}) to ({each("%n{}")})
step ({each("%c1")}) init (%first) -> !E {{\n{load}\nscf.reduce(%value : !E) {{
^join(%a: !E, %b: !E):\n{self.step("%a", "%b")}\nscf.reduce.return %next : !E\n}}\n}}"""
        dialect, start, step = ("affine", "0", "") if self.form == "affine" else ("scf", "%c0", " step %c1")
        carried = ["%first", *(f"%so_far{axis}" for axis in self.axes)]
        nest, inner = f"{load}\n{self.step(carried[-1], '%value')}", "%next"
        for level, axis in reversed(list(enumerate(self.axes))):
            result = f"%part{axis}" if level else "%total"
            nest = f"{result} = {dialect}.for %i{axis} = {start} to %n{axis}{step} " \
                   f"iter_args({carried[level + 1]} = {carried[level]}) -> (!E) {{\n{nest}\n" \
                   f"{dialect}.yield {inner} : !E\n}}"
            inner = result
        return nest
