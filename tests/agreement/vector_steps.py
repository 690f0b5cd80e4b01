"""The operations of a random vector program that touch no memory. Each `step_` method adds one."""
import math

import numpy as np

from vector_model import SCALARS, Builder, Value, affine_map, listed


class ValueSteps(Builder):

    def step_elementwise(self):
        a = self.pick()
        b = self.fresh(a.shape, a.scalar)
        suffix = "f" if a.scalar == "f32" else "i"
        name, function = self.rng.choice([("add", np.add), ("sub", np.subtract), ("mul", np.multiply)])
        result = self.emit(f"arith.{name}{suffix} {a}, {b} : TYPE", a.scalar, a.shape, function, a, b)
        less = self.emit(f"arith.cmp{suffix} {'olt' if suffix == 'f' else 'slt'}, {a}, {b} : {a.type}", "i1",
                         a.shape, np.less, a, b)
        self.make(f"arith.select {less}, {result}, {b} : {less.type}, TYPE", a.scalar, a.shape, np.where,
                  less, result, b)

    def step_transpose(self):
        a = self.pick()
        order = self.rng.sample(range(len(a.shape)), len(a.shape))
        self.make(f"vector.transpose {a}, {order} : {a.type} to TYPE", a.scalar, [a.shape[d] for d in order],
                  lambda v: v.transpose(order), a)

    def step_broadcast(self):
        a = self.pick()
        shape = self.shape(0, 1) + tuple(self.rng.choice([1, 3]) if size == 1 else size for size in a.shape)
        self.make(f"vector.broadcast {a} : {a.type} to TYPE", a.scalar, shape,
                  lambda v: np.broadcast_to(v, shape), a)

    def step_slices(self):
        a = self.pick(1)
        sizes = [self.rng.randint(1, size) for size in a.shape[:self.rng.randint(1, len(a.shape))]]
        offsets = [self.rng.randint(0, whole - size) for whole, size in zip(a.shape, sizes)]
        self.make(
            f"vector.extract_strided_slice {a} {{offsets = {offsets}, sizes = {sizes},"
            f" strides = {[1] * len(sizes)}}} : {a.type} to TYPE", a.scalar, (*sizes, *a.shape[len(sizes):]),
            lambda v: v[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))], a)

    def step_insert_slice(self):
        a = self.pick(1)
        part = self.fresh(
            tuple(self.rng.randint(1, size) for size in a.shape[self.rng.randrange(len(a.shape)):]), a.scalar)
        sizes = (1, ) * (len(a.shape) - len(part.shape)) + part.shape
        offsets = [self.rng.randint(0, whole - size) for whole, size in zip(a.shape, sizes)]

        def inserted(new, old):
            old = old.copy()
            old[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))] = new
            return old

        self.make(
            f"vector.insert_strided_slice {part}, {a} {{offsets = {offsets},"
            f" strides = {[1] * len(part.shape)}}} : {part.type} into TYPE", a.scalar, a.shape, inserted,
            part, a)

    def step_positions(self):
        a = self.pick()
        at = [
            self.index(0, size - 1)
            for size in a.shape[:self.rng.randint(min(1, len(a.shape)), len(a.shape))]]
        text = listed(index.arrays[0] if len(set(map(int, index.arrays))) == 1 else index for index in at)
        part = self.fresh(a.shape[len(at):] or None, a.scalar)

        def inserted(new, old, *position):
            old = old.copy()
            old[tuple(map(int, position))] = new
            return old

        self.make(f"vector.extract {a}[{text}] : TYPE from {a.type}", a.scalar, part.shape,
                  lambda v, *position: v[tuple(map(int, position))], a, *at)
        self.make(f"vector.insert {part}, {a}[{text}] : {part.type} into TYPE", a.scalar, a.shape, inserted,
                  part, a, *at)

    def step_shuffle(self):
        a = self.pick(1)
        b = self.fresh((self.rng.randint(1, 3), *a.shape[1:]), a.scalar)
        rows = self.rng.choices(range(a.shape[0] + b.shape[0]), k=self.rng.randint(1, 5))
        self.make(f"vector.shuffle {a}, {b} {rows} : {a.type}, {b.type}", a.scalar, (len(rows), *a.shape[1:]),
                  lambda u, v: np.concatenate([u, v])[rows], a, b)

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
        scalar = self.rng.choice([
            s for s in ("i8", "i16", "i32", "i64") if size % np.dtype(SCALARS[s]).itemsize == 0])
        shape = (*a.shape[:-1], size // np.dtype(SCALARS[scalar]).itemsize)
        if a.scalar != "f32" or all(v.all() for v in a.arrays):
            self.make(f"vector.bitcast {a} : {a.type} to TYPE", scalar, shape,
                      lambda v: np.ascontiguousarray(v).view(SCALARS[scalar]), a)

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
        self.make(text, a.scalar, total.shape, lambda *given: self.summed(function, *given, kept), total, a,
                  mask)

    def step_contract(self):
        sizes = self.rng.choices([1, 2, 3, 4, 5], k=self.rng.randint(1, 3))
        roles = self.rng.sample(
            ["sum", *self.rng.choices(["sum", "left", "right", "batch"], k=len(sizes) - 1)], len(sizes))

        def axes(but):
            chosen = [d for d, role in enumerate(roles) if role != but]
            return self.rng.sample(chosen, len(chosen))

        maps = [axes("right"), axes("left"), axes("sum")]
        factor, scalar = self.rng.choice([("f32", "f32"), ("i32", "i32"), ("i8", "i32")])
        a, b, total = (self.fresh(tuple(sizes[d] for d in dims) or None, s)
                       for dims, s in zip(maps, (factor, factor, scalar)))
        name, function = self.kind(scalar)
        iterators = listed('"reduction"' if role == "sum" else '"parallel"' for role in roles)
        text = (f"vector.contract {{indexing_maps = [{listed(affine_map(len(sizes), d) for d in maps)}],"
                f" iterator_types = [{iterators}], kind = #vector.kind<{name}>}}"
                f" {a}, {b}, {total} : {a.type}, {b.type} into TYPE")
        text, mask = self.masked(text, tuple(sizes))
        grid = np.indices(sizes)

        def contracted(u, v, totals, set_):
            terms = u.astype(totals.dtype)[tuple(grid[maps[0]])] * v.astype(totals.dtype)[tuple(
                grid[maps[1]])]
            return self.summed(function, totals, terms, set_, maps[2])

        self.make(text, scalar, total.shape, contracted, a, b, total, mask)

    def step_outer_product(self):
        """A fused sum of floats may round once or twice, so it is left out."""
        scalar = self.rng.choice(["i32", "f32"])
        a, b = self.fresh(self.shape(1, 1), scalar), self.fresh(self.shape(0, 1) or None, scalar)
        total = self.fresh(a.shape + (b.shape or ()), scalar)
        name, function = self.kind(scalar)
        if (scalar, name) == ("f32", "add"):
            self.make(f"vector.outerproduct {a}, {b} : {a.type}, {b.type}", scalar, total.shape,
                      np.multiply.outer, a, b)
            return
        text, mask = self.masked(
            f"vector.outerproduct {a}, {b}, {total} {{kind = #vector.kind<{name}>}}"
            f" : {a.type}, {b.type}", total.shape)
        self.make(text, scalar, total.shape,
                  lambda u, v, old, set_: np.where(set_, function(old, np.multiply.outer(u, v)), old), a, b,
                  total, mask)

    def step_scan(self):
        a = self.pick(1)
        axis, inclusive = self.rng.randrange(len(a.shape)), self.rng.random() < 0.5
        start = self.fresh(a.shape[:axis] + a.shape[axis + 1:], a.scalar)
        kind, function = self.kind(a.scalar)
        name = f"%scan{len(self.lines)}"
        self.lines.append(
            f"{name}:2 = vector.scan <{kind}>, {a}, {start} {{inclusive = {str(inclusive).lower()},"
            f" reduction_dim = {axis} : i64}} : {a.type}, {start.type}")
        scans = []
        for array, first in zip(a.arrays, start.arrays):
            terms = list(np.moveaxis(array, axis, 0))
            totals = [terms.pop(0) if inclusive else first]
            for term in terms[:a.shape[axis] - 1]:
                totals.append(function(totals[-1], term))
            scans.append(np.stack(totals, axis))
        self.keep(Value(f"{name}#0", a.scalar, a.shape, scans))
        self.keep(
            Value(f"{name}#1", a.scalar, start.shape, [np.asarray(scan.take(-1, axis)) for scan in scans]))

    def step_loop(self):
        a = self.pick(scalars=("i32", "i8"))
        b, turns = self.fresh(a.shape, a.scalar), self.index(0, 3)
        zero, one = self.constant(None, "index", 0), self.constant(None, "index", 1)
        name = f"%loop{len(self.lines)}"
        self.lines.append(f"""{name}:2 = scf.for %i = {zero} to {turns} step {one}
            iter_args(%p = {a}, %q = {b}) -> (T, T) {{
          %first = arith.cmpi eq, %i, {zero} : index
          %next = scf.if %first -> T {{ scf.yield %p : T }}
            else {{ %sum = arith.addi %p, %q : T  scf.yield %sum : T }}
          scf.yield %q, %next : T, T }}""".replace("T", a.type))
        pairs = []
        for p, q, count in zip(a.arrays, b.arrays, turns.arrays):
            for turn in range(count):
                p, q = q, np.asarray(p if turn == 0 else p + q)
            pairs.append((p, q))
        for i in range(2):
            self.keep(Value(f"{name}#{i}", a.scalar, a.shape, [pair[i] for pair in pairs]))
