"""Makes a well-defined kernel from a seed. Its operations are exact, so each result has one right value."""
from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from expressions import INTEGERS, ODD_INTEGERS, Expressions
from kernel_model import Kernel, Memref, Statement, Type, Value
from views import View

IMAGE_ELEMENTS = [
    Type(scalar, lanes) for scalar in ("f32", "f16", "i32", "i16", "i8") for lanes in (1, 1, 2, 3, 4)
]
WORKGROUPS = [(4, 4), (8, 2), (7, 3), (16, 4), (32, 1), (8, 8), (3, 1)]


class Generator(Expressions):
    def __init__(self, seed: int) -> None:
        rng = random.Random(seed)
        scalars = rng.sample(INTEGERS, 2) + rng.sample(INTEGERS + ODD_INTEGERS, 2)
        scalars += rng.sample(["f32", "f32", "f32", "f16", "f16", "bf16", "bf16", "f64"], 2)
        super().__init__(rng, scalars, nans=rng.random() < 0.4)
        self.workgroup = rng.choice(WORKGROUPS) if rng.random() < 0.25 else None
        self.name = f"k{seed}"
        self.width, self.height = (rng.randint(33, 45), rng.randint(17, 20)) if rng.random() < 0.1 else \
            (rng.randint(3, 19), rng.randint(1, 6))
        self.inputs = [self.input("a"), self.input("b")]
        self.atomic = rng.choice(["addi", "maxs", "minu", "ori", "andi", "xori", "maxu", "mins"] + [""] * 24)
        self.output = self.memref("out", Type(rng.choice(scalars[:4])), [3, 5], False) if self.atomic else \
            self.memref("out", self.any_type(), [self.height, self.width], rng.random() < 0.3)
        # These need Int64Atomics, which few targets have.
        if self.output.element.bits > 32 and self.atomic.startswith("m"):
            self.atomic = "addi"
        # Every store goes through the same view, so that no two invocations meet. Nor may an edge join them.
        self.output_view = rng.getrandbits(32) if rng.random() < 0.25 else 0
        if self.output.edge and (self.workgroup or self.output_view):
            self.output.edge = "zero"
        self.in_helper = False

    def memref(self, name: str, element: Type, shape: list[int], is_image: bool) -> Memref:
        element = self.rng.choice(IMAGE_ELEMENTS) if is_image else element
        edge = self.rng.choice(["zero", "clamp", "wrap", "mirror"]) if is_image else ""
        return Memref(name, element, shape, self.random_lanes(element, math.prod(shape)), edge,
                      self.rng.random() < 0.5)

    def input(self, name: str) -> Memref:
        shapes = [[self.height, self.width]] * 3 + [[self.rng.randint(1, 7),
                                                     self.rng.randint(1, 21)], [self.width + 2]]
        shape = self.rng.choice(shapes)
        return self.memref(name, self.any_type(), shape, len(shape) == 2 and self.rng.random() < 0.4)

    def kernel(self) -> Kernel:
        types = [self.any_type() for _ in range(self.rng.randint(0, 2))]
        parameters = [(Value(f"%p{i}", type), self.random_lanes(type)) for i, type in enumerate(types)]
        self.scope += [value for value, _ in parameters]
        steps: list[Callable[[], list[Value]]] = [partial(self.load, memref) for memref in self.inputs]
        middle: list[Callable[[], list[Value]]] = [self.step] * self.rng.randint(8, 20)
        middle += [self.exchange] * (self.rng.randint(1, 3) if self.workgroup else 0)
        steps += self.rng.sample(middle, len(middle)) + [self.write] * self.rng.randint(1, 2)
        statements = []
        for step in steps:
            self.statement = Statement()
            self.statement.results = step()
            self.scope += self.statement.results
            statements.append(self.statement)
        observed = [value for i, statement in enumerate(statements) for value in statement.results
                    if not any(value.name in later.names() for later in statements[i + 1:])]
        return Kernel(self.name, self.width, self.height, [*self.inputs, self.output], parameters, statements,
                      observed, self.nans, self.workgroup)

    def step(self) -> list[Value]:
        steps: list[Callable[[], list[Value]]] = [lambda: [self.expression()]] * 12
        if not self.in_helper:
            steps += [self.load, self.load, self.table, self.scratch]
        if self.depth < 2:
            steps += [
                self.branch, self.loop,
                self.rng.choice([self.while_loop, self.switch, self.stencil, self.call])
            ]
        return self.rng.choice(steps)()

    @contextmanager
    def nested(self, opening: str, arguments: list[Value] | None = None) -> Iterator[None]:
        """A region with a few steps of its own, which the caller ends."""
        self.line(opening)
        outer = self.scope
        self.scope = outer + (arguments or [])
        self.depth += 1
        for _ in range(self.rng.randint(1, 3)):
            self.scope += self.step()
        yield
        self.depth -= 1
        self.scope = outer

    def fresh(self, types: list[Type]) -> list[Value]:
        return [self.tamed(self.new_name(), type) for type in types]

    def some_types(self) -> list[Type]:
        return [self.pick().type for _ in range(self.rng.randint(1, 2))]

    def carry(self, types: list[Type], carried: list[Value] | None = None) -> str:
        """Values to pass on, which depend on those carried so far."""
        values = [self.get(type) for type in types]
        values = [self.binary(old, new) for old, new in zip(carried, values)] if carried else values
        return listed([self.tame(value) for value in values])

    def branch(self) -> list[Value]:
        types = self.some_types()
        results = self.fresh(types)
        for opening in (f"{listed(results)} = scf.if {self.get(Type('i1'))} -> ({listed(types)}) {{",
                        "} else {"):
            with self.nested(opening):
                self.line(f"scf.yield {self.carry(types)} : {listed(types)}")
        self.line("}")
        return results

    def switch(self) -> list[Value]:
        types = self.some_types()
        results = self.fresh(types)
        self.line(f"{listed(results)} = scf.index_switch {self.index_below(4)} -> {listed(types)}")
        for opening in [f"case {case} {{" for case in self.rng.sample(range(4), 2)] + ["default {"]:
            with self.nested(opening):
                self.line(f"scf.yield {self.carry(types)} : {listed(types)}")
            self.line("}")
        return results

    def counted(self, bounds: str, types: list[Type], body: Callable[[str, list[Value]], str]) -> list[Value]:
        results, carried, counter = self.fresh(types), self.fresh(types), self.new_name()
        starts = [f"{value} = {self.tame(self.get(value.type))}" for value in carried]
        self.line(
            f"{listed(results)} = scf.for {counter} = {bounds} "
            f"iter_args({listed(starts)}) -> ({listed(types)}) {{"
        )
        self.line(f"  scf.yield {body(counter, carried)} : {listed(types)}")
        self.line("}")
        return results

    def loop(self) -> list[Value]:
        """With 0 to 5 iterations, known or not."""
        def body(counter: str, carried: list[Value]) -> str:
            with self.nested("// iteration", carried):
                self.scope.append(self.emit(Type("i16"), f"arith.index_cast {counter} : index to i16"))
                return self.carry(types, carried)

        types = self.some_types()
        upper = self.index_below(5) if self.rng.random() < 0.6 else self.index(self.rng.randint(0, 4))
        bounds = f"{self.index(self.rng.randint(-1, 1))} to {upper} step {self.index(self.rng.randint(1, 2))}"
        return self.counted(bounds, types, body)

    def stencil(self) -> list[Value]:
        """A window of loads in loops of constant bounds, as a blur has."""
        if self.in_helper:
            return self.loop()
        view = self.view(self.rng.choice(self.inputs))

        def around(inner: Callable[[str, list[Value]], str]) -> list[Value]:
            lower, upper = self.index(self.rng.randint(-2, 0)), self.index(self.rng.randint(1, 2))
            bounds = f"{lower} to {upper} step {self.index(1)}"
            return self.counted(bounds, [view.base.element], inner)

        def row(dy: str, total: list[Value]) -> str:
            def tap(dx: str, part: list[Value]) -> str:
                at = [
                    self.emit_index(f"arith.addi {id}, {by} : index") for id, by in (("%y", dy), ("%x", dx))
                ]
                return str(self.tame(self.binary(part[0], self.read(view, at[-len(view.shape):]))))
            return str(self.tame(self.binary(total[0], around(tap)[0])))

        return around(row)

    def while_loop(self) -> list[Value]:
        types = self.some_types()
        counter = Type(self.rng.choice(["i8", "i32", "i64"]))
        before, carried, results = (self.fresh([counter, *types]) for _ in range(3))
        firsts = [self.below(self.get(counter), 4), *(self.tame(self.get(type)) for type in types)]
        all_types = listed([counter, *types])
        starts = listed([f"{value} = {first}" for value, first in zip(before, firsts)])
        self.line(f"{listed(results)} = scf.while ({starts}) : ({all_types}) -> ({all_types}) {{")
        more = self.emit(Type("i1"), f"arith.cmpi sgt, {before[0]}, {self.constant(counter, 0)} : {counter}")
        self.line(f"scf.condition({more}) {listed(before)} : {all_types}")
        with self.nested(f"}} do {{ ^bb0({declared(carried)}):", carried):
            less = self.emit(counter, f"arith.subi {carried[0]}, {self.constant(counter, 1)} : {counter}")
            self.line(f"scf.yield {less}, {self.carry(types, carried[1:])} : {all_types}")
        self.line("}")
        return results

    def call(self) -> list[Value]:
        """A helper of unstructured branches, with an early return."""
        operands = [self.tame(self.pick()) for _ in range(3)]
        types, name = self.some_types(), f"@{self.name}_{self.new_name()[1:]}"
        outer = self.statement, self.scope, self.in_helper
        helper = self.statement = Statement()
        self.scope, self.in_helper = self.fresh([value.type for value in operands]), True
        self.line(f"func.func private {name}({declared(self.scope)}) -> ({listed(types)}) {{")
        passed = f"({self.carry(types)} : {listed(types)})"
        self.line(f"cf.cond_br {self.get(Type('i1'))}, ^more, ^join{passed}")
        with self.nested("^more:"):
            passed = f"({self.carry(types)} : {listed(types)})"
            self.line(f"cf.cond_br {self.get(Type('i1'))}, ^early, ^join{passed}")
            self.line("^early:")
            self.line(f"func.return {self.carry(types)} : {listed(types)}")
        joined = self.fresh(types)
        with self.nested(f"^join({declared(joined)}):", joined):
            self.line(f"func.return {self.carry(types, joined)} : {listed(types)}")
        self.line("}")
        self.statement, self.scope, self.in_helper = outer
        self.statement.helpers += [*helper.helpers, helper.text()]
        results = self.fresh(types)
        self.line(f"{listed(results)} = func.call {name}({listed(operands)}) : "
                  f"({listed([value.type for value in operands])}) -> ({listed(types)})")
        return results

    def view(self, memref: Memref, rng: random.Random | None = None) -> View:
        """Now and then a view, or a view of a view. With `rng`, always, and one for all invocations."""
        view, chance = View.whole(memref), rng or self.rng
        index_below = self.index_below if self.scope and not rng else lambda limit: self.index(limit - 1)
        for _ in range(chance.choice([1, 2] if rng else [0, 0, 0, 0, 1, 1, 2, 3])):
            name, kind = self.new_name(), chance.randrange(6)
            if kind == 0 and len(view.shape) == 2 and not memref.edge:
                view, text = view.transposed(name)
            elif kind == 1 and len(view.shape) == 2 and not memref.edge and not view.strided:
                view, text = view.collapsed(name)
            elif kind == 2:
                view, text = view.forgetful(name)
            else:
                view, text = view.subview(chance, name, index_below)
            self.line(f"{name} = {text}", "")
        return view

    def in_base(self, view: View, at: list[str], edge: str) -> list[str]:
        """Stock MLIR's indices for an access to the view's base."""
        lines, indices = view.stock_indices(at, edge, self.new_name)
        self.line("", "\n".join(lines))
        return indices

    def read(self, view: View, at: list[str]) -> Value:
        base = view.base
        value = Value(self.new_name(), base.element)
        self.line(f"{value} = memref.load {view.name}[{listed(at)}] : {view}",
                  f"{value} = {base.load(self.name, self.in_base(view, at, base.edge))[1]}")
        return value

    def load(self, memref: Memref | None = None) -> list[Value]:
        """At or near the invocation's own place, or at one that the data gives; in range or not."""
        def coordinate(id: str) -> str:
            if self.scope and not memref and self.rng.random() < 0.3:
                return self.emit_index(f"arith.index_cast {self.get(Type('i5'))} : i5 to index")
            by = self.rng.choice([0, 0, 0, 1, -1, 2, -3])
            return self.emit_index(f"arith.addi {id}, {self.index(by)} : index") if by else id

        source = self.view(memref or self.rng.choice(self.inputs))
        return [self.read(source, [coordinate(id) for id in ("%y", "%x")[-len(source.shape):]])]

    def table(self) -> list[Value]:
        element, count = Type(self.rng.choice(self.scalars)), self.rng.randint(1, 7)
        name, type = f"@{self.name}_{self.new_name()[1:]}", f"memref<{count}x{element}>"
        values = listed([element.literal(bits) for bits in self.random_lanes(element, count)])
        self.statement.helpers.append(
            f'memref.global "private" constant {name} : {type} = dense<[{values}]>\n')
        table = self.emit_index(f"memref.get_global {name} : {type}")
        return [self.emit(element, f"memref.load {table}[{self.index_below(count)}] : {type}")]

    def scratch(self) -> list[Value]:
        element, count = self.pick().type, self.rng.randint(1, 3)
        type = f"memref<{count}x{element}>"
        array = self.emit_index(f"memref.alloca() : {type}")
        for place in [*map(self.index, range(count)), self.index_below(count)]:
            self.line(f"memref.store {self.tame(self.get(element))}, {array}[{place}] : {type}")
        value = self.fresh([element])[0]
        self.line(f"{value} = memref.load {array}[{self.index_below(count)}] : {type}")
        return [value]

    def exchange(self) -> list[Value]:
        """Through workgroup memory: another invocation's value, or by atomics the total of all."""
        assert self.workgroup
        (width, height), value = self.workgroup, self.tame(self.pick())
        type, count = value.type, width * height
        kinds = ["addi", "ori", "xori"] + ["maxu"] * (type.bits <= 32)
        kind = self.rng.choice(kinds) if str(type) in INTEGERS[:-1] and self.rng.random() < 0.5 else ""
        column, row, own, group, shared, result = (self.new_name() for _ in range(6))
        self.line(f"{column} = gpu.thread_id x", f"{column} = arith.remui %x, {self.index(width)} : index")
        self.line(f"{row} = gpu.thread_id y", f"{row} = arith.remui %y, {self.index(height)} : index")
        self.line(f"{own} = affine.apply affine_map<(y, x) -> (y * {width} + x)>({row}, {column})")
        groups = [math.ceil(self.height / height), math.ceil(self.width / width)]
        memory = f"memref<{count}x{type}, #gpu.address_space<workgroup>>"
        slots, symbol = f"memref<{math.prod(groups)}x{count}x{type}>", f"@{self.name}_{shared[1:]}"
        self.statement.exchange = f'memref.global "private" {symbol} : {slots} = uninitialized\n'
        self.line(f"{shared} = memref.alloc() : {memory}", f"{shared} = memref.get_global {symbol} : {slots}")
        self.line("", f"{group} = affine.apply affine_map<(y, x) -> "
                      f"(y floordiv {height} * {groups[1]} + x floordiv {width})>(%y, %x)")
        first = self.constant(type, 0) if kind else value
        self.line(f"memref.store {first}, {shared}[{own}] : {memory}",
                  f"memref.store {value}, {shared}[{group}, {own}] : {slots}")
        self.line("gpu.barrier", "")
        if kind:
            other = self.index(self.rng.randrange(count))
            update = f"memref.atomic_rmw {kind} {value}, {shared}[{other}]"
            self.line(f"{update} : ({type}, {memory}) -> {type}", "")
            self.line("gpu.barrier", "")
            stock = (f"affine.for %i = 0 to {count} iter_args(%total = {first}) -> {type} {{\n"
                     f"%one = memref.load {shared}[{group}, %i] : {slots}\n"
                     f"%next = arith.{kind.replace('maxu', 'maxui')} %total, %one : {type}\n"
                     f"affine.yield %next : {type}\n}}")
        else:
            turned = f"affine.apply affine_map<(i) -> ((i + {self.rng.randrange(count)}) mod {count})>({own})"
            other = self.emit_index(turned) if self.rng.random() < 0.6 else self.index_below(count)
            stock = f"memref.load {shared}[{group}, {other}] : {slots}"
        self.line(f"{result} = memref.load {shared}[{other}] : {memory}", f"{result} = {stock}")
        return [self.tamed(result, type)]

    def write(self) -> list[Value]:
        """An atomic whose order cannot matter, or a store to the invocation's own element."""
        out = self.output
        self.line("", "scf.if %live {")
        guarded = self.rng.random() < 0.3
        if guarded:
            self.line(f"scf.if {self.get(Type('i1'))} {{")
        view = self.view(out, random.Random(self.output_view)) if self.output_view else View.whole(out)
        value = self.get(out.element)
        at = [self.index_below(4), self.index_below(6)] if self.atomic else ["%y", "%x"]
        if len(view.shape) == 1:
            rows = self.height + (self.workgroup[1] if self.workgroup else 0)
            at = [self.emit_index(f"affine.apply affine_map<(y, x) -> (y + x * {rows})>({listed(at)})")]
        # --coarsen refuses a kernel that reads its output through a view.
        if not self.atomic and (self.workgroup or not self.output_view) and self.rng.random() < 0.3:
            value = self.binary(self.tamed(self.read(view, at).name, out.element), value)
        value = self.tame(value)
        access, in_base = f"{value}, {view.name}[{listed(at)}]", self.in_base(view, at, "")
        self.line(
            f"memref.atomic_rmw {self.atomic} {access} : ({out.element}, {view}) -> {out.element}"
            if self.atomic else f"memref.store {access} : {view}",
            f"func.call @{self.name}_{self.atomic or 'store'}_out({listed(in_base)}, {value}) : "
            f"(index, index, {out.element}) -> ()")
        if guarded:
            self.line("}")
        self.line("", "}")
        return []


def listed(items: list[Value] | list[Type] | list[str]) -> str:
    return ", ".join(map(str, items))


def declared(values: list[Value]) -> str:
    return listed([f"{value}: {value.type}" for value in values])


def generate(seed: int) -> Kernel:
    return Generator(seed).kernel()
