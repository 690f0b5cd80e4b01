"""The memory of a random vector program, and its accesses, which now and then leave the range."""
import math
from dataclasses import dataclass

import numpy as np

from vector_model import INVOCATIONS, Builder, affine_map, listed, type_of


@dataclass
class Memref:
    name: str
    type: str
    scalar: str
    #: What each invocation sees. The numpy views of one that is written share their memory.
    arrays: list


def inside(array, at):
    return all(0 <= index < size for index, size in zip(at, array.shape))


class AccessSteps(Builder):

    def __init__(self, seed):
        super().__init__(seed)
        columns = self.rng.choice([8, 12, 7])
        self.inputs = {
            "a": self.random((5, columns), "f32"),
            "b": self.random((3, 4, 8), "i32"),
            "w": self.random((4, 2, 3), "i32"),
            "m": self.random((INVOCATIONS, 4, columns), "i32")}
        stated, size = self.rng.choice([("?", "%columns"), (columns, columns)])
        own_type = f"memref<4x{stated}xi32, strided<[?, 1], offset: ?>>"
        self.lines += [
            f"%columns = arith.constant {columns} : index",
            f"%own = memref.subview %m[%x, 0, 0] [1, 4, {size}] [1, 1, 1]"
            f" : memref<?x4x?xi32> to {own_type}"]
        self.own = Memref("%own", own_type, "i32", list(self.inputs["m"].copy()))
        self.memrefs = [
            Memref("%a", "memref<?x?xf32>", "f32", [self.inputs["a"]] * INVOCATIONS),
            Memref("%b", "memref<3x4x8xi32>", "i32", [self.inputs["b"]] * INVOCATIONS), self.own]

    def access(self, text, memref, first, shape, place_of, mask=None, otherwise=None, stored=None,
               padded=lambda array, at: False):
        """`place_of` gives the indices for an invocation, the first indices, and a position in the vector."""
        arrays = []
        for x, array in enumerate(memref.arrays):
            result = np.zeros(shape, array.dtype)
            for position in np.ndindex(shape):
                at = tuple(place_of(x, [int(index.arrays[x]) for index in first], position))
                wanted = (mask is None or mask(x, position)) and not padded(array, at)
                if stored and wanted and inside(array, at):
                    array[at] = stored.arrays[x][position]
                elif not stored and not wanted:
                    result[position] = np.broadcast_to(otherwise.arrays[x], shape)[position]
                elif not stored:
                    result[position] = array[at] if inside(array, at) else 0
            arrays.append(result)
        if stored:
            self.lines.append(text)
        else:
            self.make(text, memref.scalar, shape, lambda x: arrays[x], self.x)

    def place(self):
        """A memref, whether to store to it, and indices that are now and then out of range."""
        stores = self.rng.random() < 0.4
        memref = self.own if stores else self.rng.choice(self.memrefs)
        first = [
            self.index(-1, size) if self.rng.random() < 0.3 else self.index(0, size // 2)
            for size in memref.arrays[0].shape]
        return memref, stores, first, f"{memref.name}[{listed(first)}]"

    def step_transfer(self):
        memref, stores, first, where = self.place()
        shape = self.shape(0, len(first))
        axes = [
            None if not stores and self.rng.random() < 0.2 else axis
            for axis in self.rng.sample(range(len(first)), len(shape))]
        moving = sorted((axis, d) for d, axis in enumerate(axes) if axis is not None)
        in_bounds = [axis is None or self.rng.random() < 0.2 for axis in axes]
        permutation = affine_map(len(first), axes)
        attributes = f"{{permutation_map = {permutation}, in_bounds = {str(in_bounds).lower()}}}"
        other = self.fresh(shape if stores else None, memref.scalar)
        text = (f"vector.transfer_write {other}, {where}MASK {attributes} : {other.type}, {memref.type}" if
                stores else f"vector.transfer_read {where}, {other}MASK {attributes} : {memref.type}, TYPE")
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

        self.access(
            text, memref, first, shape, place_of, mask
            and (lambda x, position: mask.arrays[x][tuple(position[d] for _, d in moving)]), other, stores
            and other, lambda array, at: any(not in_bounds[d] and not 0 <= at[axis] < array.shape[axis]
                                             for axis, d in moving))

    def step_load_or_store(self):
        memref, stores, first, where = self.place()
        shape = self.rng.choice([self.shape(0, 2), (4, ), (2, 8)])
        stored = stores and self.fresh(shape, memref.scalar)
        text = f"vector.store {stored}, {where}" if stores else f"vector.load {where}"
        self.access(f"{text} : {memref.type}, {type_of(shape, memref.scalar)}", memref, first, shape,
                    lambda x, at, position: np.add(at, (0, ) *
                                                   (len(at) - len(position)) + position), stored=stored)

    def step_masked_access(self):
        memref, stores, first, where = self.place()
        shape = self.shape(1, 1)
        mask, other = self.fresh(shape, "i1"), self.fresh(shape, memref.scalar)
        form = self.rng.choice([("maskedload", "maskedstore"), ("expandload", "compressstore"),
                                ("gather", "scatter")])
        types = f"{mask.type}, {other.type}{'' if stores else ' into TYPE'}"
        if "gather" in form:
            steps = self.constant(shape, self.rng.choice(["i32", "i8", "index"]),
                                  self.rng.sample(range(-3, 20), shape[0]))
            where, types = f"{where}[{steps}]", f"{steps.type}, {types}"
        sizes = memref.arrays[0].shape

        def place_of(x, at, position):
            if "gather" not in form:
                return [
                    *at[:-1],
                    at[-1] + (position[0] if "maskedload" in form else mask.arrays[x][:position[0]].sum())]
            flat = sum(index * math.prod(sizes[d + 1:])
                       for d, index in enumerate(at)) + int(steps.arrays[x][position])
            return np.unravel_index(flat, sizes) if 0 <= flat < math.prod(sizes) else sizes

        self.access(f"vector.{form[stores]} {where}, {mask}, {other} : {memref.type}, {types}", memref, first,
                    shape, place_of, lambda x, position: mask.arrays[x][position], other, stores and other)

    def step_wide_element(self):
        index = self.index(-1, 4)
        self.make(f"memref.load %w[{index}] : memref<?xvector<2x3xi32>>", "i32", (2, 3),
                  lambda i: self.inputs["w"][i] if 0 <= i < 4 else np.zeros((2, 3)), index)
