"""Seeded programs of several passes, in exact operations: formats, edge rules, sizes and host loops vary."""
from __future__ import annotations

import random
import struct
from dataclasses import dataclass, field
from typing import Any

EDGES = ["zero", "clamp", "wrap", "mirror"]
#: By element: each format, and its greatest code if it is normalised. None stands for a buffer.
FORMATS: dict[str, dict[str | None, int]] = {
    "f32": {None: 0, "r32f": 0, "r16f": 0, "r8": 255, "r16": 65535, "r8_snorm": 127, "rg16f": 0},
    "vector<2xf32>": {None: 0, "rg32f": 0, "rg16f": 0, "rg8": 255, "r32f": 0},
    "vector<4xf32>": {None: 0, "rgba32f": 0, "rgba16f": 0, "rgba8": 255, "rgba8_snorm": 127, "rg16f": 0},
    "i32": {None: 0, "r32i": 0, "r16i": 0, "r8ui": 0, "r8i": 0},
}
AXES = "xyz"


@dataclass
class Memory:
    name: str
    format: str | None


@dataclass
class Program:
    seed: int
    source: str
    inputs: list[dict[str, Any]]


@dataclass
class Body:
    """The lines of one kernel."""
    lines: list[str] = field(default_factory=list)
    count: int = 0

    def let(self, text: str) -> str:
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def index(self, operation: str, a: str | int, b: str | int) -> str:
        a, b = (self.let(f"arith.constant {n} : index") if isinstance(n, int) else n for n in (a, b))
        return self.let(f"arith.{operation} {a}, {b} : index")


class Generator:

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.seed = seed
        self.element = rng.choice(["f32", "f32", "vector<2xf32>", "vector<4xf32>", "i32"])
        self.rank = rng.choice([1, 2, 2, 2, 2, 2, 2, 3])
        self.usual_edge = rng.choice(EDGES)
        self.usual_format = rng.choice(list(FORMATS[self.element]))
        #: How often a choice leaves the plain stencil over images of one size, which fusion is best at.
        self.oddness = rng.choice([0, 0.1, 0.3, 0.6])
        self.kernels: list[str] = []
        self.host: list[str] = []

    def odd(self, scale: float = 1) -> bool:
        return self.rng.random() < self.oddness * scale

    def type_of(self, memory: Memory, edge: str = "zero") -> str:
        space = f", #texel.image<format = {memory.format}, edge = {edge}>" if memory.format else ""
        return f"memref<{'?x' * self.rank}{self.element}{space}>"

    def constant(self, body: Body, number: float) -> str:
        text = str(round(number * 8)) if self.element == "i32" else f"{number:.9e}"
        text = f"dense<{text}>" if "<" in self.element else text
        return body.let(f"arith.constant {text} : {self.element}")

    def apply(self, body: Body, operation: str, a: str, b: str) -> str:
        names = {"add": ("addi", "addf"), "mul": ("muli", "mulf"), "max": ("maxsi", "maxnumf")}
        return body.let(f"arith.{names[operation][self.element != 'i32']} {a}, {b} : {self.element}")

    def scaled(self, body: Body, value: str, factor: float) -> str:
        return self.apply(body, "mul", value, self.constant(body, factor))

    def from_index(self, body: Body, index: str) -> str:
        value = body.let(f"arith.index_cast {index} : index to i32")
        if self.element != "i32":
            value = body.let(f"arith.sitofp {value} : i32 to f32")
        if "<" in self.element:
            value = body.let(f"vector.broadcast {value} : f32 to {self.element}")
        return self.scaled(body, value, 0.125)

    def load(self, body: Body, name: str, memory: Memory, kind: str, point: list[str]) -> str:
        value = body.let(f"memref.load {name}[{', '.join(reversed(point))}] : {kind}")
        if greatest := FORMATS[self.element][memory.format]:
            # A device may decode a normalised value one bit off. This hides that, and no missing rounding.
            value = body.let(f"math.roundeven {self.scaled(body, value, greatest * 4)} : {self.element}")
            value = self.scaled(body, value, 0.25 / (greatest + 1))
        return value

    def point(self, body: Body, reach: int) -> list[str]:
        rng, ids = self.rng, [f"%{axis}" for axis in AXES[:self.rank]]
        if not self.odd(0.5):
            return [body.index("addi", own, rng.randint(-reach, reach)) if reach else own for own in ids]
        way = rng.choice(["double", "half", "turn", "scatter", "corner"])
        if way == "turn":
            return ids[::-1]
        operation, number = {"double": ("muli", 2), "half": ("divui", 2), "scatter": ("xori", 5),
                             "corner": ("muli", 0)}[way]
        return [body.index("addi", body.index(operation, own, number), rng.randint(-1, 1)) for own in ids]

    def window(self, body: Body, name: str, memory: Memory, kind: str, total: str) -> str:
        """A loop of taps along one axis, whose length may be a parameter."""
        rng, point = self.rng, [f"%{axis}" for axis in AXES[:self.rank]]
        low, high, step = (body.let(f"arith.constant {n} : index") for n in (-1, rng.randint(1, 2), 1))
        counter, carried = f"%i{body.count}", f"%s{body.count}"
        result = body.let(f"scf.for {counter} = {low} to {'%n' if self.odd() else high} step {step} "
                          f"iter_args({carried} = {total}) -> {self.element} {{")
        axis = rng.randrange(self.rank)
        point[axis] = body.index("addi", point[axis], counter)
        tap = self.scaled(body, self.load(body, name, memory, kind, point), 0.25)
        body.lines.append(f"scf.yield {self.apply(body, 'add', carried, tap)} : {self.element} }}")
        return result

    def gather(self, body: Body, name: str, memory: Memory, kind: str, total: str) -> str:
        rng = self.rng
        if rng.random() < 0.15:
            return self.window(body, name, memory, kind, total)
        reach = rng.choice([0, 0, 1, 1, 1, 2]) if not self.odd(0.3) else 5
        for _ in range(rng.randint(1, 4) if reach else 1):
            branch = ""
            if self.odd(0.3):
                test = body.index("cmpi ne,", body.index("andi", "%x", 1), 0)
                branch = body.let(f"scf.if {test} -> {self.element} {{")
            tap = self.load(body, name, memory, kind, self.point(body, reach))
            tap = self.scaled(body, tap, rng.choice([0.3, 0.7, -0.4, 0.25, 1.1]))
            more = self.apply(body, rng.choice(["add", "add", "add", "max"]), total, tap)
            if branch:
                body.lines.append(f"scf.yield {more} : {self.element} }} else {{ "
                                  f"scf.yield {total} : {self.element} }}")
            total = branch or more
        return total

    def accumulate(self, body: Body, name: str, memory: Memory, kind: str, value: str) -> None:
        """A loop that adds to the invocation's own element, in memory."""
        own = [f"%{axis}" for axis in AXES[:self.rank]]
        zero, one = (body.let(f"arith.constant {n} : index") for n in (0, 1))
        body.lines.append(f"scf.for %k{body.count} = {zero} to %n step {one} {{")
        more = self.apply(body, "add", self.load(body, name, memory, kind, own),
                          self.scaled(body, value, 0.3))
        body.lines.append(f"memref.store {more}, {name}[{', '.join(reversed(own))}] : {kind} }}")

    def kernel(self, reads: list[Memory], writes: list[Memory]) -> tuple[str, list[str]]:
        """Gives its name, and the types of its memrefs."""
        rng, body = self.rng, Body()
        kinds = [self.type_of(memory, rng.choice(EDGES) if self.odd() else self.usual_edge)
                 for memory in reads]
        kinds += [self.type_of(memory) for memory in writes]
        own = [f"%{axis}" for axis in AXES[:self.rank]]
        body.lines += [f"%{axis} = gpu.global_id {axis}" for axis in AXES[:self.rank]]

        def width(position: int) -> str:
            last = body.let(f"arith.constant {self.rank - 1} : index")
            return body.let(f"memref.dim %m{position}, {last} : {kinds[position]}")

        if guarded := rng.random() < 0.15:
            body.lines.append(f"scf.if {body.index('cmpi slt,', '%x', width(len(reads)))} {{")
        total = self.constant(body, rng.choice([0.125, 0.3]))
        if self.odd():
            extra = self.from_index(body, rng.choice([*own, "%n", width(0)]))
            total = self.apply(body, "add", total, extra)
        for position, memory in enumerate(reads):
            total = self.gather(body, f"%m{position}", memory, kinds[position], total)
        for position, memory in enumerate(writes, len(reads)):
            value = total = self.scaled(body, total, 0.9)
            if self.odd(0.5):
                value = self.apply(body, "add", value,
                                   self.load(body, f"%m{position}", memory, kinds[position], own))
            store = f"memref.store {value}, %m{position}[{', '.join(reversed(own))}] : {kinds[position]}"
            if self.odd(0.2):
                store = f"scf.if {body.index('cmpi ne,', body.index('andi', '%x', 3), 1)} {{ {store} }}"
            elif self.odd(0.3):
                other = store.replace(f"store {value},", f"store {self.scaled(body, value, 0.5)},")
                store = f"scf.if {body.index('cmpi ult,', '%x', 2)} {{ {store} }} else {{ {other} }}"
            body.lines.append(store)
            if self.odd(0.3):
                self.accumulate(body, f"%m{position}", memory, kinds[position], value)
        name = f"pass{len(self.kernels)}"
        arguments = ", ".join(f"%m{position}: {kind}" for position, kind in enumerate(kinds))
        self.kernels.append("\n  ".join([f"func.func @{name}({arguments}, %n: index) {{", *body.lines,
                                         *["}"] * guarded, "return\n}"]))
        return name, kinds

    def launch(self, kernel: tuple[str, list[str]], memories: list[Memory], number: str = "%n") -> None:
        name, kinds = kernel
        operands = []
        for memory, kind in zip(memories, kinds):
            operands.append(f"%{memory.name}")
            if kind != self.type_of(memory):
                operands[-1] = f"%view{len(self.host)}"
                self.host.append(f"{operands[-1]} = memref.memory_space_cast %{memory.name} : "
                                 f"{self.type_of(memory)} to {kind}")
        self.host.append(f"func.call @{name}({', '.join(operands)}, {number}) : "
                         f"({', '.join(kinds)}, index) -> ()")

    def new_format(self) -> str | None:
        return self.rng.choice(list(FORMATS[self.element])) if self.rng.random() < 0.4 else self.usual_format

    def allocate(self, format_: str | None) -> Memory:
        memory = Memory(f"t{len(self.host)}", format_)
        sizes = self.rng.choice(["half", "more"]) if self.odd(0.5) else "size"
        self.host.append(f"%{memory.name} = memref.alloc("
                         f"{', '.join(f'%{sizes}{n}' for n in range(self.rank))}) : {self.type_of(memory)}")
        return memory

    def allocate_like(self, model: Memory) -> Memory:
        memory, kind = Memory(f"t{len(self.host)}", model.format), self.type_of(model)
        sizes = [f"%{memory.name}_{n}" for n in range(self.rank)]
        self.host += [f"{size} = memref.dim %{model.name}, %c{n} : {kind}" for n, size in enumerate(sizes)]
        self.host.append(f"%{memory.name} = memref.alloc({', '.join(sizes)}) : {kind}")
        return memory

    def steps(self, start: Memory) -> Memory:
        """A host loop between two images, which either swap or each take a pass."""
        rng, spare = self.rng, self.allocate(start.format)
        kernel, kind, tag = self.kernel([start], [spare]), self.type_of(start), len(self.host)
        self.host.append(f"%turns{tag} = arith.constant {rng.choice([0, 1, 2, 3, 4, 5, 7, 26])} : index")
        loop = f"scf.for %i{tag} = %c0 to {rng.choice(['%turns', f'%turns{tag}'])} step %c1"
        number = f"%i{tag}" if self.odd(0.5) else "%n"
        if rng.random() < 0.4:
            self.host.append(loop + " {")
            self.launch(kernel, [start, spare], number)
            self.launch(kernel, [spare, start], number)
            self.host.append("}")
            return spare if self.odd() else start
        self.host.append(f"%end{tag}, %spare{tag} = {loop} iter_args(%from{tag} = %{start.name}, "
                         f"%to{tag} = %{spare.name}) -> ({kind}, {kind}) {{")
        self.launch(kernel, [Memory(f"from{tag}", start.format), Memory(f"to{tag}", start.format)], number)
        self.host.append(f"scf.yield %to{tag}, %from{tag} : {kind}, {kind} }}")
        return rng.choice([Memory(f"spare{tag}", start.format), spare]) if self.odd() else Memory(
            f"end{tag}", start.format)

    def passes(self, src: Memory, aux: Memory, dst: Memory) -> None:
        rng, live, looped = self.rng, [src], False
        for _ in range(rng.randint(1, 5)):
            reads = [live[-1], *rng.sample(live[:-1], min(len(live) - 1, rng.random() < 0.4))]
            free = [memory for memory in [*live, aux, dst] if memory not in reads]
            writes = [rng.choice(free)] if rng.random() < 0.3 else [self.allocate(self.new_format())]
            writes += [self.allocate(self.new_format())] if rng.random() < 0.15 else []
            conditional = self.odd(0.15)
            self.host += ["scf.if %flag {"] * conditional
            self.launch(self.kernel(reads, writes), reads + writes)
            self.host += ["}"] * conditional
            live = [memory for memory in live if memory not in writes] + writes
            if not looped and rng.random() < 0.15:
                # After a swap, any earlier name might stand for the same image.
                looped, start = True, self.allocate(self.new_format())
                self.launch(self.kernel([live[-1]], [start]), [live[-1], start])
                live.append(self.steps(start))
        if rng.random() < 0.15:
            copy = self.allocate_like(live[-1])
            self.host.append(f"memref.copy %{live[-1].name}, %{copy.name} : {self.type_of(copy)} to "
                             f"{self.type_of(copy)}")
            live.append(copy)
        reads = [memory for memory in live if memory != dst][-rng.choice([1, 1, 2]):] or [aux]
        self.launch(self.kernel(reads, [dst]), [*reads, dst])

    def contents(self, memory: Memory, shape: list[int]) -> dict[str, Any]:
        if memory.format:
            return {"shape": shape, "seed": self.rng.randrange(1 << 30)}
        count = int(self.element[7]) if "<" in self.element else 1
        for extent in shape:
            count *= extent
        values = [self.rng.randrange(-64, 256) for _ in range(count)]
        packed = struct.pack(f"{count}i", *values) if self.element == "i32" else struct.pack(
            f"{count}f", *(value / 256 for value in values))
        return {"shape": shape, "bytes": packed.hex()}

    def generate(self) -> Program:
        rng = self.rng
        src, aux, dst = (Memory(name, self.new_format()) for name in ("src", "aux", "dst"))
        self.host += [f"%c{n} = arith.constant {n} : index" for n in range(3)]
        self.host.append("%flag = arith.cmpi ne, %n, %c1 : index")
        for n in range(self.rank):
            self.host += [f"%size{n} = memref.dim %src, %c{n} : {self.type_of(src)}",
                          f"%half{n} = arith.ceildivsi %size{n}, %c2 : index",
                          f"%more{n} = arith.addi %size{n}, %c1 : index"]
        self.passes(src, aux, dst)
        arguments = ", ".join(f"%{memory.name}: {self.type_of(memory)}" for memory in (src, aux, dst))
        entry = "\n  ".join([f"func.func @effect({arguments}, %n: index, %turns: index) "
                             "attributes {texel.pipeline} {", *self.host, "return\n}\n"])
        # The largest have workgroups that touch no edge.
        sides = rng.choice([[1, 1, 2, 3], [1, 2, 4, 5, 7, 8], [9, 12, 13, 16], [36, 41]])
        shape = [rng.choice(sides if self.rank < 3 or axis else [1, 2, 3]) for axis in range(self.rank)]
        inputs = [self.contents(src, shape)]
        for memory in (aux, dst):
            inputs.append(self.contents(
                memory, [max(extent + rng.randint(-2, 2), 1) for extent in shape] if self.odd() else shape))
        inputs += [{"shape": [], "bytes": struct.pack("i", rng.randint(0, most)).hex()} for most in (2, 14)]
        return Program(self.seed, "\n\n".join([*self.kernels, entry]), inputs)


def generate(seed: int) -> Program:
    return Generator(seed).generate()
