#!/usr/bin/env python3
"""Random programs on vectors of any shape, each with what numpy says that it gives.

Run by hand, it holds the device and the reference to numpy on a range of seeds.
"""
from __future__ import annotations

import argparse
import math
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import kernel, run

INVOCATIONS = 3
SCALARS = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "f32": np.float32,
           "index": np.int32}
CHOICES = ["", "", "--target vulkan1.0", "--opt none", "--target desktop --hoist on", "--workgroup 2x1"]


def unsigned(function):
    return lambda a, b: function(a.astype(f"u{a.itemsize}"), b.astype(f"u{a.itemsize}")).astype(a.dtype)


INTEGER_KINDS = {"add": np.add, "mul": np.multiply, "minsi": np.minimum, "maxsi": np.maximum, "and": np.bitwise_and,
                 "or": np.bitwise_or, "xor": np.bitwise_xor, "minui": unsigned(np.minimum),
                 "maxui": unsigned(np.maximum)}
FLOAT_KINDS = {"add": np.add, "mul": np.multiply, "minnumf": np.minimum, "maximumf": np.maximum}


def type_of(shape, scalar):
    return scalar if shape is None else f"vector<{''.join(f'{size}x' for size in shape)}{scalar}>"


def listed(items):
    return ", ".join(map(str, items))


def affine_map(rank, results):
    return f"affine_map<({listed(f'd{d}' for d in range(rank))}) -> ({listed(0 if d is None else f'd{d}' for d in results)})>"


@dataclass
class Value:
    name: str
    scalar: str
    #: None for a scalar.
    shape: tuple | None
    #: For each invocation.
    arrays: list

    def __str__(self):
        return self.name

    @property
    def type(self):
        return type_of(self.shape, self.scalar)


@dataclass
class Memref:
    name: str
    type: str
    scalar: str
    #: What each invocation sees. The numpy views of one that is written share their memory.
    arrays: list


def inside(array, at):
    return all(0 <= index < size for index, size in zip(at, array.shape))


class Program:
    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.values = ["%x = gpu.global_id x"], []
        self.x = Value("%x", "index", None, [np.int32(x) for x in range(INVOCATIONS)])
        columns = self.rng.choice([8, 12, 7])
        self.inputs = {"a": self.random((5, columns), "f32"), "b": self.random((3, 4, 8), "i32"),
                       "w": self.random((4, 2, 3), "i32"), "m": self.random((INVOCATIONS, 4, columns), "i32")}
        own_type = f"memref<4x{self.rng.choice(['?', columns])}xi32, strided<[?, 1], offset: ?>>"
        self.lines += [
            f"%columns = arith.constant {columns} : index",
            f"%own = memref.subview %m[%x, 0, 0] [1, 4, {'%columns' if '4x?' in own_type else columns}] [1, 1, 1]"
            f" : memref<?x4x?xi32> to {own_type}"]
        self.own = Memref("%own", own_type, "i32", list(self.inputs["m"].copy()))
        self.memrefs = [Memref("%a", "memref<?x?xf32>", "f32", [self.inputs["a"]] * INVOCATIONS),
                        Memref("%b", "memref<3x4x8xi32>", "i32", [self.inputs["b"]] * INVOCATIONS), self.own]
        steps = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("step_")]
        with np.errstate(all="ignore"):
            for step in self.rng.choices(steps, k=10):
                step()
        self.finish()

    def random(self, shape, scalar):
        if scalar == "f32":
            return self.numbers.uniform(-2, 2, shape).astype(np.float32)
        return self.numbers.integers(0 if scalar == "i1" else -100, 2 if scalar == "i1" else 100, shape).astype(SCALARS[scalar])

    def emit(self, text, scalar, shape, function, *operands):
        """`TYPE` in the text is the result's."""
        arrays = [np.asarray(function(*(operand.arrays[x] for operand in operands)), SCALARS[scalar])
                  for x in range(INVOCATIONS)]
        assert all(array.shape == tuple(shape or ()) for array in arrays), text
        value = Value(f"%v{len(self.lines)}", scalar, shape if shape is None else tuple(shape), arrays)
        self.lines.append(f"{value} = {text.replace('TYPE', value.type)}")
        return value

    def keep(self, value):
        """Devices differ on what is not finite, and on denormals."""
        if value.scalar != "f32" or all(((abs(a) < 1e15) & ((abs(a) > 1e-15) | (a == 0))).all() for a in value.arrays):
            self.values.append(value)

    def shape(self, least=0, most=3):
        while math.prod(shape := tuple(self.rng.choices([1, 2, 3, 4, 4, 5, 8], k=self.rng.randint(least, most)))) > 40:
            pass
        return shape

    def constant(self, shape, scalar, array=None):
        array = self.random(shape or (), scalar) if array is None else np.asarray(array, SCALARS[scalar])
        text = str(np.vectorize(lambda n: f"{n:.9e}" if scalar == "f32" else str(int(n)))(array).tolist()).replace("'", "")
        return self.emit(f"arith.constant {text if shape is None else f'dense<{text}>'} : TYPE", scalar, shape, lambda: array)

    def index(self, low, high):
        """In low..high, and mostly not known when compiling."""
        if self.rng.random() < 0.3:
            return self.constant(None, "index", self.rng.randint(low, high))
        factor, count = self.rng.randint(1, 5), high - low + 1
        if self.rng.random() < 0.3 and high >= 4:
            return self.emit("affine.apply affine_map<(x) -> ((x mod 2) * 4)>(%x)", "index", None, lambda x: x % 2 * 4, self.x)
        return self.emit(f"affine.apply affine_map<(x) -> ((x * {factor} + {factor}) mod {count} + {low})>(%x)", "index",
                         None, lambda x: (x * factor + factor) % count + low, self.x)

    def fresh(self, shape, scalar):
        """A value that differs between invocations."""
        known = [value for value in self.values if (value.shape, value.scalar) == (shape, scalar)]
        if known and self.rng.random() < 0.5:
            return self.rng.choice(known)
        if scalar == "i1" and shape and self.rng.random() < 0.5:
            bounds = [self.index(-1, size + 1) for size in shape]
            return self.emit(f"vector.create_mask {listed(bounds)} : TYPE", scalar, shape,
                             lambda *ends: np.all([axis < end for axis, end in zip(np.indices(shape), ends)], 0), *bounds)
        a, b, zero = self.constant(shape, scalar), self.constant(shape, scalar), self.constant(None, "index", 0)
        first = self.emit(f"arith.cmpi eq, %x, {zero} : index", "i1", None, lambda x: x == 0, self.x)
        return self.emit(f"arith.select {first}, {a}, {b} : TYPE", scalar, shape, np.where, first, a, b)

    def pick(self, least=0, scalars=("i32", "f32", "i8", "i64")):
        known = [v for v in self.values if v.shape is not None and len(v.shape) >= least and v.scalar in scalars
                 and math.prod(v.shape) <= 80]
        if known and self.rng.random() < 0.7:
            return self.rng.choice(known)
        return self.fresh(self.shape(least), self.rng.choice(scalars))

    def kind(self, scalar):
        kinds = FLOAT_KINDS if scalar == "f32" else INTEGER_KINDS
        return self.rng.choice([("add", np.add)] * 3 + list(kinds.items()))

    def masked(self, text, shape):
        """The text, perhaps inside a vector.mask; and that mask, or else one that is all true."""
        if self.rng.random() < 0.6:
            return text, Value("", "i1", shape, [np.ones(shape, bool)] * INVOCATIONS)
        mask = self.fresh(shape, "i1")
        return f"vector.mask {mask} {{ {text} }} : {mask.type}{'' if 'write' in text else ' -> TYPE'}", mask

    def step_elementwise(self):
        a = self.pick()
        b = self.fresh(a.shape, a.scalar)
        suffix = "f" if a.scalar == "f32" else "i"
        name, function = self.rng.choice([("add", np.add), ("sub", np.subtract), ("mul", np.multiply)])
        result = self.emit(f"arith.{name}{suffix} {a}, {b} : TYPE", a.scalar, a.shape, function, a, b)
        less = self.emit(f"arith.cmp{suffix} {'olt' if suffix == 'f' else 'slt'}, {a}, {b} : {a.type}", "i1", a.shape, np.less, a, b)
        self.keep(self.emit(f"arith.select {less}, {result}, {b} : {less.type}, TYPE", a.scalar, a.shape, np.where, less, result, b))

    def step_transpose(self):
        a = self.pick()
        order = self.rng.sample(range(len(a.shape)), len(a.shape))
        self.keep(self.emit(f"vector.transpose {a}, {order} : {a.type} to TYPE", a.scalar, [a.shape[d] for d in order],
                            lambda v: v.transpose(order), a))

    def step_broadcast(self):
        a = self.pick()
        shape = self.shape(0, 1) + tuple(self.rng.choice([1, 3]) if size == 1 else size for size in a.shape)
        self.keep(self.emit(f"vector.broadcast {a} : {a.type} to TYPE", a.scalar, shape, lambda v: np.broadcast_to(v, shape), a))

    def step_slices(self):
        a = self.pick(1)
        sizes = [self.rng.randint(1, size) for size in a.shape[:self.rng.randint(1, len(a.shape))]]
        offsets = [self.rng.randint(0, whole - size) for whole, size in zip(a.shape, sizes)]
        self.keep(self.emit(
            f"vector.extract_strided_slice {a} {{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
            f" : {a.type} to TYPE", a.scalar, (*sizes, *a.shape[len(sizes):]),
            lambda v: v[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))], a))

    def step_insert_slice(self):
        a = self.pick(1)
        part = self.fresh(tuple(self.rng.randint(1, size) for size in a.shape[self.rng.randrange(len(a.shape)):]), a.scalar)
        sizes = (1,) * (len(a.shape) - len(part.shape)) + part.shape
        offsets = [self.rng.randint(0, whole - size) for whole, size in zip(a.shape, sizes)]

        def inserted(new, old):
            old = old.copy()
            old[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))] = new
            return old

        self.keep(self.emit(f"vector.insert_strided_slice {part}, {a} {{offsets = {offsets}, strides = {[1] * len(part.shape)}}}"
                            f" : {part.type} into TYPE", a.scalar, a.shape, inserted, part, a))

    def step_positions(self):
        a = self.pick()
        at = [self.index(0, size - 1) for size in a.shape[:self.rng.randint(min(1, len(a.shape)), len(a.shape))]]
        text = listed(index.arrays[0] if len(set(map(int, index.arrays))) == 1 else index for index in at)
        part = self.fresh(a.shape[len(at):] or None, a.scalar)

        def inserted(new, old, *position):
            old = old.copy()
            old[tuple(map(int, position))] = new
            return old

        self.keep(self.emit(f"vector.extract {a}[{text}] : TYPE from {a.type}", a.scalar, part.shape,
                            lambda v, *position: v[tuple(map(int, position))], a, *at))
        self.keep(self.emit(f"vector.insert {part}, {a}[{text}] : {part.type} into TYPE", a.scalar, a.shape, inserted, part, a, *at))

    def step_shuffle(self):
        a = self.pick(1)
        b = self.fresh((self.rng.randint(1, 3), *a.shape[1:]), a.scalar)
        rows = self.rng.choices(range(a.shape[0] + b.shape[0]), k=self.rng.randint(1, 5))
        self.keep(self.emit(f"vector.shuffle {a}, {b} {rows} : {a.type}, {b.type}", a.scalar, (len(rows), *a.shape[1:]),
                            lambda u, v: np.concatenate([u, v])[rows], a, b))

    def step_interleave(self):
        a = self.pick()
        b = self.fresh(a.shape, a.scalar)
        shape = (*a.shape[:-1], 2 * math.prod(a.shape[-1:]))
        both = self.emit(f"vector.interleave {a}, {b} : {a.type} -> TYPE", a.scalar, shape,
                         lambda u, v: np.stack([u, v], -1).reshape(shape), a, b)
        self.keep(both)
        if a.shape:
            other = self.fresh(shape, a.scalar)
            name = f"%halves{len(self.lines)}"
            self.lines.append(f"{name}:2 = vector.deinterleave {other} : {other.type} -> {a.type}")
            for half in range(2):
                self.keep(Value(f"{name}#{half}", a.scalar, a.shape, [v[..., half::2] for v in other.arrays]))

    def step_bitcast(self):
        a = self.pick(1)
        size = a.shape[-1] * a.arrays[0].itemsize
        scalar = self.rng.choice([s for s in ("i8", "i16", "i32", "i64") if size % np.dtype(SCALARS[s]).itemsize == 0])
        shape = (*a.shape[:-1], size // np.dtype(SCALARS[scalar]).itemsize)
        if a.scalar != "f32" or all(v.all() for v in a.arrays):
            self.keep(self.emit(f"vector.bitcast {a} : {a.type} to TYPE", scalar, shape,
                                lambda v: np.ascontiguousarray(v).view(SCALARS[scalar]), a))

    @staticmethod
    def summed(function, totals, terms, mask, kept):
        totals = totals.copy()
        for at in np.ndindex(terms.shape):
            if mask[at]:
                place = tuple(at[d] for d in kept)
                totals[place] = function(totals[place], terms[at])
        return totals

    def step_reduce(self):
        a = self.pick(1)
        name, function = self.kind(a.scalar)
        axes = self.rng.sample(range(len(a.shape)), self.rng.randint(1, len(a.shape)))
        kept = [d for d in range(len(a.shape)) if d not in axes]
        total = self.fresh(tuple(a.shape[d] for d in kept) or None, a.scalar)
        text = f"vector.multi_reduction <{name}>, {a}, {total} {axes} : {a.type} to TYPE"
        if len(a.shape) == 1 and self.rng.random() < 0.6:
            text = f"vector.reduction <{name}>, {a}, {total} : {a.type} into TYPE"
        text, mask = self.masked(text, a.shape)
        self.keep(self.emit(text, a.scalar, total.shape, lambda *given: self.summed(function, *given, kept), total, a, mask))

    def step_contract(self):
        sizes = self.rng.choices([1, 2, 3, 4, 5], k=self.rng.randint(1, 3))
        roles = self.rng.sample(["sum", *self.rng.choices(["sum", "left", "right", "batch"], k=len(sizes) - 1)], len(sizes))

        def axes(but):
            chosen = [d for d, role in enumerate(roles) if role != but]
            return self.rng.sample(chosen, len(chosen))

        maps = [axes("right"), axes("left"), axes("sum")]
        factor, scalar = self.rng.choice([("f32", "f32"), ("i32", "i32"), ("i8", "i32")])
        a, b, total = (self.fresh(tuple(sizes[d] for d in dims) or None, s) for dims, s in zip(maps, (factor, factor, scalar)))
        name, function = self.kind(scalar)
        iterators = listed('"reduction"' if role == "sum" else '"parallel"' for role in roles)
        text, mask = self.masked(
            f"vector.contract {{indexing_maps = [{listed(affine_map(len(sizes), dims) for dims in maps)}], iterator_types"
            f" = [{iterators}], kind = #vector.kind<{name}>}} {a}, {b}, {total} : {a.type}, {b.type} into TYPE", tuple(sizes))
        grid = np.indices(sizes)

        def contracted(u, v, totals, set_):
            terms = u.astype(totals.dtype)[tuple(grid[maps[0]])] * v.astype(totals.dtype)[tuple(grid[maps[1]])]
            return self.summed(function, totals, terms, set_, maps[2])

        self.keep(self.emit(text, scalar, total.shape, contracted, a, b, total, mask))

    def step_outer_product(self):
        """A fused sum of floats may round once or twice, so it is left out."""
        scalar = self.rng.choice(["i32", "f32"])
        a, b = self.fresh(self.shape(1, 1), scalar), self.fresh(self.shape(0, 1) or None, scalar)
        total = self.fresh(a.shape + (b.shape or ()), scalar)
        name, function = self.kind(scalar)
        if (scalar, name) == ("f32", "add"):
            self.keep(self.emit(f"vector.outerproduct {a}, {b} : {a.type}, {b.type}", scalar, total.shape, np.multiply.outer, a, b))
            return
        text, mask = self.masked(f"vector.outerproduct {a}, {b}, {total} {{kind = #vector.kind<{name}>}} : {a.type}, {b.type}", total.shape)
        self.keep(self.emit(text, scalar, total.shape, lambda u, v, old, set_: np.where(set_, function(old, np.multiply.outer(u, v)), old),
                            a, b, total, mask))

    def step_scan(self):
        a = self.pick(1)
        axis, inclusive = self.rng.randrange(len(a.shape)), self.rng.random() < 0.5
        start = self.fresh(a.shape[:axis] + a.shape[axis + 1:], a.scalar)
        kind, function = self.kind(a.scalar)
        name = f"%scan{len(self.lines)}"
        self.lines.append(f"{name}:2 = vector.scan <{kind}>, {a}, {start} {{inclusive = {str(inclusive).lower()},"
                          f" reduction_dim = {axis} : i64}} : {a.type}, {start.type}")
        scans = []
        for array, first in zip(a.arrays, start.arrays):
            terms = list(np.moveaxis(array, axis, 0))
            totals = [terms.pop(0) if inclusive else first]
            for term in terms[:a.shape[axis] - 1]:
                totals.append(function(totals[-1], term))
            scans.append(np.stack(totals, axis))
        self.keep(Value(f"{name}#0", a.scalar, a.shape, scans))
        self.keep(Value(f"{name}#1", a.scalar, start.shape, [np.asarray(scan.take(-1, axis)) for scan in scans]))

    def step_loop(self):
        a = self.pick(scalars=("i32", "i8"))
        b, turns = self.fresh(a.shape, a.scalar), self.index(0, 3)
        zero, one = self.constant(None, "index", 0), self.constant(None, "index", 1)
        name = f"%loop{len(self.lines)}"
        self.lines.append(f"""{name}:2 = scf.for %i = {zero} to {turns} step {one} iter_args(%p = {a}, %q = {b}) -> (T, T) {{
          %first = arith.cmpi eq, %i, {zero} : index
          %next = scf.if %first -> T {{ scf.yield %p : T }} else {{ %sum = arith.addi %p, %q : T  scf.yield %sum : T }}
          scf.yield %q, %next : T, T }}""".replace("T", a.type))
        pairs = []
        for p, q, count in zip(a.arrays, b.arrays, turns.arrays):
            for turn in range(count):
                p, q = q, np.asarray(p if turn == 0 else p + q)
            pairs.append((p, q))
        for i in range(2):
            self.keep(Value(f"{name}#{i}", a.scalar, a.shape, [pair[i] for pair in pairs]))

    def access(self, text, memref, first, shape, place_of, mask=None, otherwise=None, stored=None, padded=lambda array, at: False):
        """`place_of` gives the indices for an invocation, the first indices, and a position in the vector."""
        arrays = []
        for x, array in enumerate(memref.arrays):
            result = np.zeros(shape, array.dtype)
            for position in np.ndindex(shape):
                at = tuple(place_of(x, [int(index.arrays[x]) for index in first], position))
                wanted = (mask is None or mask(x, position)) and not padded(array, at)
                if stored and wanted and inside(array, at):
                    array[at] = stored.arrays[x][position]
                elif not stored:
                    result[position] = (array[at] if inside(array, at) else 0) if wanted else np.broadcast_to(otherwise.arrays[x], shape)[position]
            arrays.append(result)
        if stored:
            self.lines.append(text)
        else:
            self.keep(self.emit(text, memref.scalar, shape, lambda x: arrays[x], self.x))

    def place(self):
        """A memref, whether to store to it, and indices that are now and then out of range."""
        stores = self.rng.random() < 0.4
        memref = self.own if stores else self.rng.choice(self.memrefs)
        first = [self.index(-1, size) if self.rng.random() < 0.3 else self.index(0, size // 2) for size in memref.arrays[0].shape]
        return memref, stores, first, f"{memref.name}[{listed(first)}]"

    def step_transfer(self):
        memref, stores, first, where = self.place()
        shape = self.shape(0, len(first))
        axes = [None if not stores and self.rng.random() < 0.2 else axis for axis in self.rng.sample(range(len(first)), len(shape))]
        moving = sorted((axis, d) for d, axis in enumerate(axes) if axis is not None)
        in_bounds = [axis is None or self.rng.random() < 0.2 for axis in axes]
        attributes = f"{{permutation_map = {affine_map(len(first), axes)}, in_bounds = {str(in_bounds).lower()}}}"
        other = self.fresh(shape if stores else None, memref.scalar)
        text = (f"vector.transfer_write {other}, {where}MASK {attributes} : {other.type}, {memref.type}" if stores else
                f"vector.transfer_read {where}, {other}MASK {attributes} : {memref.type}, TYPE")
        mask_shape = tuple(shape[d] for _, d in moving)
        if moving and self.rng.random() < 0.3:
            mask = self.fresh(mask_shape, "i1")
            text = text.replace("MASK", f", {mask}")
        else:
            text = text.replace("MASK", "")
            text, mask = self.masked(text, mask_shape) if moving else (text, None)

        def place_of(x, at, position):
            for axis, d in moving:
                at[axis] += position[d]
            return at

        self.access(text, memref, first, shape, place_of,
                    mask and (lambda x, position: mask.arrays[x][tuple(position[d] for _, d in moving)]), other, stores and other,
                    lambda array, at: any(not in_bounds[d] and not 0 <= at[axis] < array.shape[axis] for axis, d in moving))

    def step_load_or_store(self):
        memref, stores, first, where = self.place()
        shape = self.rng.choice([self.shape(0, 2), (4,), (2, 8)])
        stored = stores and self.fresh(shape, memref.scalar)
        text = f"vector.store {stored}, {where}" if stores else f"vector.load {where}"
        self.access(f"{text} : {memref.type}, {type_of(shape, memref.scalar)}", memref, first, shape,
                    lambda x, at, position: np.add(at, (0,) * (len(at) - len(position)) + position), stored=stored)

    def step_masked_access(self):
        memref, stores, first, where = self.place()
        shape = self.shape(1, 1)
        mask, other = self.fresh(shape, "i1"), self.fresh(shape, memref.scalar)
        form = self.rng.choice([("maskedload", "maskedstore"), ("expandload", "compressstore"), ("gather", "scatter")])
        types = f"{mask.type}, {other.type}{'' if stores else ' into TYPE'}"
        if "gather" in form:
            steps = self.constant(shape, self.rng.choice(["i32", "i8", "index"]), self.rng.sample(range(-3, 20), shape[0]))
            where, types = f"{where}[{steps}]", f"{steps.type}, {types}"
        sizes = memref.arrays[0].shape

        def place_of(x, at, position):
            if "gather" not in form:
                return [*at[:-1], at[-1] + (position[0] if "maskedload" in form else mask.arrays[x][:position[0]].sum())]
            flat = sum(index * math.prod(sizes[d + 1:]) for d, index in enumerate(at)) + int(steps.arrays[x][position])
            return np.unravel_index(flat, sizes) if 0 <= flat < math.prod(sizes) else sizes

        self.access(f"vector.{form[stores]} {where}, {mask}, {other} : {memref.type}, {types}", memref, first, shape, place_of,
                    lambda x, position: mask.arrays[x][position], other, stores and other)

    def step_wide_element(self):
        index = self.index(-1, 4)
        self.keep(self.emit(f"memref.load %w[{index}] : memref<?xvector<2x3xi32>>", "i32", (2, 3),
                            lambda i: self.inputs["w"][i] if 0 <= i < 4 else np.zeros((2, 3)), index))

    def finish(self):
        """Each value goes to the invocation's row of `dst` as words, and then its own memory does."""
        zero, shape = self.constant(None, "index", 0), self.own.arrays[0].shape
        self.keep(self.emit(f"vector.load %own[{zero}, {zero}] : {self.own.type}, TYPE", "i32", shape, lambda x: self.own.arrays[x], self.x))
        rows, self.makers = [], []
        for value in self.values:
            count = math.prod(value.shape or ())
            cast = "broadcast" if not value.shape else "shape_cast"
            flat = self.emit(f"vector.{cast} {value} : {value.type} to TYPE", value.scalar, (count,), np.ravel, value)
            if value.scalar == "f32":
                # Adding zero takes the sign off a zero, which a minimum may choose freely.
                zeros = self.constant((count,), "f32", np.zeros(count))
                flat = self.emit(f"arith.addf {flat}, {zeros} : TYPE", "f32", (count,), np.add, flat, zeros)
            if value.scalar != "i32":
                name = {"f32": "arith.bitcast", "i64": "vector.bitcast"}.get(value.scalar, "arith.extsi")
                flat = self.emit(f"{name} {flat} : {flat.type} to TYPE", "i32", (count * (1 + (value.scalar == "i64")),),
                                 lambda v: v.view(np.int32) if "bitcast" in name else v, flat)
            at = self.constant(None, "index", len(self.makers))
            self.lines.append(f"vector.store {flat}, %dst[%x, {at}] : DST, {flat.type}")
            rows.append(np.stack(flat.arrays))
            self.makers += [value.name] * flat.shape[0]
        self.expected = np.concatenate(rows, 1)
        self.source = ("func.func @k(%a: memref<?x?xf32>, %b: memref<3x4x8xi32>, %w: memref<?xvector<2x3xi32>>,"
                       f" %m: memref<?x4x?xi32>, %dst: DST) attributes {{texel.grid = [{INVOCATIONS}]}} {{\n"
                       + "\n".join(self.lines) + "\nreturn\n}\n").replace("DST", f"memref<{INVOCATIONS}x{len(self.makers)}xi32>")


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
