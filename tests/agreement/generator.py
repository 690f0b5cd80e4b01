"""Makes a well-defined kernel from a seed. Its operations are exact, so each result has one right value."""
from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from expressions import INTEGERS, ODD_INTEGERS, Expressions
from kernel_model import Kernel, Memref, Statement, Type, Value

IMAGE_ELEMENTS = [
    Type(scalar, lanes) for scalar in ("f32", "f16", "i32", "i16", "i8") for lanes in (1, 1, 2, 3, 4)
]


class Generator(Expressions):
    def __init__(self, seed: int) -> None:
        rng = random.Random(seed)
        scalars = rng.sample(INTEGERS, 2) + rng.sample(INTEGERS + ODD_INTEGERS, 2)
        scalars += rng.sample(["f32", "f32", "f32", "f16", "f16", "bf16", "bf16", "f64"], 2)
        super().__init__(rng, scalars)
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
        self.in_helper = False

    def memref(self, name: str, element: Type, shape: list[int], is_image: bool) -> Memref:
        element = self.rng.choice(IMAGE_ELEMENTS) if is_image else element
        count = element.lanes * shape[0] * (shape[1] if len(shape) > 1 else 1)
        edge = self.rng.choice(["zero", "clamp", "wrap", "mirror"]) if is_image else ""
        return Memref(name, element, shape, [element.random_bits(self.rng) for _ in range(count)], edge,
                      self.rng.random() < 0.5)

    def input(self, name: str) -> Memref:
        shapes = [[self.height, self.width]] * 3 + [[self.rng.randint(1, 7),
                                                     self.rng.randint(1, 21)], [self.width + 2]]
        shape = self.rng.choice(shapes)
        return self.memref(name, self.any_type(), shape, len(shape) == 2 and self.rng.random() < 0.4)

    def kernel(self) -> Kernel:
        types = [self.any_type() for _ in range(self.rng.randint(0, 2))]
        parameters = [(Value(f"%p{i}", type), [type.random_bits(self.rng) for _ in range(type.lanes)])
                      for i, type in enumerate(types)]
        self.scope += [value for value, _ in parameters]
        steps: list[Callable[[], list[Value]]] = [partial(self.load, memref) for memref in self.inputs]
        steps += [self.step] * self.rng.randint(8, 20) + [self.write] * self.rng.randint(1, 2)
        statements = []
        for step in steps:
            self.statement = Statement()
            self.statement.results = step()
            self.scope += self.statement.results
            statements.append(self.statement)
        observed = [value for i, statement in enumerate(statements) for value in statement.results
                    if not any(value.name in later.names() for later in statements[i + 1:])]
        return Kernel(self.name, self.width, self.height, [*self.inputs, self.output], parameters, statements,
                      observed)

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
        memref = self.rng.choice(self.inputs)

        def around(inner: Callable[[str, list[Value]], str]) -> list[Value]:
            lower, upper = self.index(self.rng.randint(-2, 0)), self.index(self.rng.randint(1, 2))
            bounds = f"{lower} to {upper} step {self.index(1)}"
            return self.counted(bounds, [memref.element], inner)

        def row(dy: str, total: list[Value]) -> str:
            def tap(dx: str, part: list[Value]) -> str:
                at = [
                    self.emit_index(f"arith.addi {id}, {by} : index") for id, by in (("%y", dy), ("%x", dx))
                ]
                return str(self.tame(self.binary(part[0], self.read(memref, at[-len(memref.shape):]))))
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

    def read(self, memref: Memref, at: list[str]) -> Value:
        value = Value(self.new_name(), memref.element)
        self.line(*(f"{value} = {load}" for load in memref.load(self.name, at)))
        return value

    def load(self, memref: Memref | None = None) -> list[Value]:
        """At or near the invocation's own place, or at one that the data gives; in range or not."""
        def coordinate(id: str) -> str:
            if self.scope and not memref and self.rng.random() < 0.3:
                return self.emit_index(f"arith.index_cast {self.get(Type('i5'))} : i5 to index")
            by = self.rng.choice([0, 0, 0, 1, -1, 2, -3])
            return self.emit_index(f"arith.addi {id}, {self.index(by)} : index") if by else id

        source = memref or self.rng.choice(self.inputs)
        return [self.read(source, [coordinate(id) for id in ("%y", "%x")[-len(source.shape):]])]

    def table(self) -> list[Value]:
        element, count = Type(self.rng.choice(self.scalars)), self.rng.randint(1, 7)
        name, type = f"@{self.name}_{self.new_name()[1:]}", f"memref<{count}x{element}>"
        values = listed([element.literal(element.random_bits(self.rng)) for _ in range(count)])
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

    def write(self) -> list[Value]:
        """An atomic whose order cannot matter, or a store to the invocation's own element."""
        out = self.output
        guarded = self.rng.random() < 0.3
        if guarded:
            self.line(f"scf.if {self.get(Type('i1'))} {{")
        value = self.get(out.element)
        at = [self.index_below(4), self.index_below(6)] if self.atomic else ["%y", "%x"]
        if not self.atomic and self.rng.random() < 0.3:
            value = self.binary(self.tamed(self.read(out, at).name, out.element), value)
        value = self.tame(value)
        access = f"{value}, %out[{listed(at)}]"
        self.line(
            f"memref.atomic_rmw {self.atomic} {access} : ({out.element}, {out}) -> {out.element}"
            if self.atomic else f"memref.store {access} : {out}",
            f"func.call @{self.name}_{self.atomic or 'store'}_out({listed(at)}, {value}) : "
            f"(index, index, {out.element}) -> ()")
        if guarded:
            self.line("}")
        return []


def listed(items: list[Value] | list[Type] | list[str]) -> str:
    return ", ".join(map(str, items))


def declared(values: list[Value]) -> str:
    return listed([f"{value}: {value.type}" for value in values])


def generate(seed: int) -> Kernel:
    return Generator(seed).kernel()
