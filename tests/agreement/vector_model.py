"""Values of a random vector program: each has its text in MLIR, and its numbers by numpy."""
from __future__ import annotations

import math
import random
from dataclasses import dataclass

import numpy as np

INVOCATIONS = 3
SCALARS = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f32": np.float32,
    "index": np.int32}


def unsigned(function):
    return lambda a, b: function(a.astype(f"u{a.itemsize}"), b.astype(f"u{a.itemsize}")).astype(a.dtype)


INTEGER_KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "minsi": np.minimum,
    "maxsi": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "minui": unsigned(np.minimum),
    "maxui": unsigned(np.maximum)}
FLOAT_KINDS = {"add": np.add, "mul": np.multiply, "minnumf": np.minimum, "maximumf": np.maximum}


def type_of(shape, scalar):
    return scalar if shape is None else f"vector<{''.join(f'{size}x' for size in shape)}{scalar}>"


def listed(items):
    return ", ".join(map(str, items))


def affine_map(rank, results):
    inputs = listed(f"d{d}" for d in range(rank))
    return f"affine_map<({inputs}) -> ({listed(0 if d is None else f'd{d}' for d in results)})>"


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


class Builder:

    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.values = ["%x = gpu.global_id x"], []
        self.x = Value("%x", "index", None, [np.int32(x) for x in range(INVOCATIONS)])

    def random(self, shape, scalar):
        if scalar == "f32":
            return self.numbers.uniform(-2, 2, shape).astype(np.float32)
        low, high = (0, 2) if scalar == "i1" else (-100, 100)
        return self.numbers.integers(low, high, shape).astype(SCALARS[scalar])

    def emit(self, text, scalar, shape, function, *operands):
        """`TYPE` in the text is the result's."""
        arrays = [
            np.asarray(function(*(operand.arrays[x] for operand in operands)), SCALARS[scalar])
            for x in range(INVOCATIONS)]
        assert all(array.shape == tuple(shape or ()) for array in arrays), text
        value = Value(f"%v{len(self.lines)}", scalar, shape if shape is None else tuple(shape), arrays)
        self.lines.append(f"{value} = {text.replace('TYPE', value.type)}")
        return value

    def keep(self, value):
        """Devices differ on what is not finite, and on denormals."""
        size = abs(np.array(value.arrays, float))
        if value.scalar != "f32" or ((size < 1e15) & ((size > 1e-15) | (size == 0))).all():
            self.values.append(value)

    def make(self, *recipe):
        self.keep(self.emit(*recipe))

    def shape(self, least=0, most=3):
        while math.prod(shape := tuple(
                self.rng.choices([1, 2, 3, 4, 4, 5, 8], k=self.rng.randint(least, most)))) > 40:
            pass
        return shape

    def constant(self, shape, scalar, array=None):
        array = self.random(shape or (), scalar) if array is None else np.asarray(array, SCALARS[scalar])
        spelled = np.vectorize(lambda n: f"{n:.9e}" if scalar == "f32" else str(int(n)))(array)
        text = str(spelled.tolist()).replace("'", "")
        text = text if shape is None else f"dense<{text}>"
        return self.emit(f"arith.constant {text} : TYPE", scalar, shape, lambda: array)

    def index(self, low, high):
        """In low..high, and mostly not known when compiling."""
        if self.rng.random() < 0.3:
            return self.constant(None, "index", self.rng.randint(low, high))
        factor, count = self.rng.randint(1, 5), high - low + 1
        if self.rng.random() < 0.3 and high >= 4:
            return self.emit("affine.apply affine_map<(x) -> ((x mod 2) * 4)>(%x)", "index", None,
                             lambda x: x % 2 * 4, self.x)
        return self.emit(
            f"affine.apply affine_map<(x) -> ((x * {factor} + {factor}) mod {count} + {low})>(%x)", "index",
            None, lambda x: (x * factor + factor) % count + low, self.x)

    def fresh(self, shape, scalar):
        """A value that differs between invocations."""
        known = [value for value in self.values if (value.shape, value.scalar) == (shape, scalar)]
        if known and self.rng.random() < 0.5:
            return self.rng.choice(known)
        if scalar == "i1" and shape and self.rng.random() < 0.5:
            bounds = [self.index(-1, size + 1) for size in shape]
            return self.emit(
                f"vector.create_mask {listed(bounds)} : TYPE", scalar, shape,
                lambda *ends: np.all([axis < end for axis, end in zip(np.indices(shape), ends)], 0), *bounds)
        a, b, zero = self.constant(shape, scalar), self.constant(shape,
                                                                 scalar), self.constant(None, "index", 0)
        first = self.emit(f"arith.cmpi eq, %x, {zero} : index", "i1", None, lambda x: x == 0, self.x)
        return self.emit(f"arith.select {first}, {a}, {b} : TYPE", scalar, shape, np.where, first, a, b)

    def pick(self, least=0, scalars=("i32", "f32", "i8", "i64")):
        known = [
            v for v in self.values if v.shape is not None and len(v.shape) >= least and v.scalar in scalars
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
