"""Seeded kernels that are nests of loops and branches, with values of many types alive across them."""
from __future__ import annotations

import random

#: How a word becomes a value of each type, and how that becomes a word again. All of it is exact.
TYPES = {
    "i1": ("arith.trunci {} : i32 to i1", "arith.extui {} : i1 to i32"),
    "i8": ("arith.trunci {} : i32 to i8", "arith.extsi {} : i8 to i32"),
    "i16": ("arith.trunci {} : i32 to i16", "arith.extui {} : i16 to i32"),
    "i64": ("arith.extsi {} : i32 to i64", "arith.trunci {} : i64 to i32"),
    "index": ("arith.index_cast {} : i32 to index", "arith.index_cast {} : index to i32"),
    "f16": ("func.call @half({}) : (i32) -> f16", "arith.fptosi {} : f16 to i32"),
    "f32": ("func.call @single({}) : (i32) -> f32", "arith.fptosi {} : f32 to i32"),
    "vector<3xi32>": ("vector.from_elements %c7, {0}, {0} : vector<3xi32>",
                      "vector.reduction <add>, {} : vector<3xi32> into i32"),
    "i32": ("arith.addi {}, %c1 : i32", "arith.addi {}, %c1 : i32"),
}
HELPERS = "".join(f"""func.func private @{name}(%word: i32) -> {kind} {{
  %mask = arith.constant 1023 : i32
  %small = arith.andi %word, %mask : i32
  %real = arith.sitofp %small : i32 to {kind}
  return %real : {kind} }}
""" for name, kind in [("half", "f16"), ("single", "f32")])
ARRAYS = {"%few": 3, "%many": 8}

Values = list[tuple[str, str]]


class Nest:
    """`word` is a hash of all that the invocation has done, so any lost or repeated step changes it."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def let(self, text: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def mix(self, word: str, other: str) -> str:
        product = self.let(f"arith.muli {word}, %prime : i32")
        return self.let(f"arith.addi {product}, {other} : i32")

    def bits(self, word: str, mask: int) -> str:
        high = self.let(f"arith.shrui {word}, %c{self.rng.choice([7, 15])} : i32")
        return self.let(f"arith.andi {high}, %c{mask} : i32")

    def make(self, word: str, kind: str) -> str:
        return self.let(TYPES[kind][0].format(word))

    def absorb(self, word: str, values: Values) -> str:
        for name, kind in values:
            word = self.mix(word, self.let(TYPES[kind][1].format(name)))
        return word

    def access(self, word: str) -> str:
        array, size = self.rng.choice(list(ARRAYS.items()))
        place = f"{array}[{self.make(self.bits(word, 7), 'index')}] : memref<{size}xi32>"
        old = self.let(f"memref.load {place}")
        self.lines.append(f"memref.store {word}, {place}")
        return self.mix(word, old)

    def count(self, word: str) -> str:
        """An effect that shows if it happens twice."""
        old = self.let("memref.load %dst[%x] : memref<?xi32>")
        self.lines.append(f"memref.store {self.mix(old, word)}, %dst[%x] : memref<?xi32>")
        return word

    def branch(self, word: str, depth: int, alive: Values) -> str:
        kind = self.rng.choice(list(TYPES))
        taken, result = self.make(self.bits(word, 1), "i1"), self.name()
        self.lines.append(f"{result}:2 = scf.if {taken} -> (i32, {kind}) {{")
        for end in ["} else {", "}"]:
            inner = self.block(word, depth, alive)
            self.lines.append(f"scf.yield {inner}, {self.make(inner, kind)} : i32, {kind} {end}")
        return self.absorb(f"{result}#0", [(f"{result}#1", kind)])

    def counted(self, word: str, depth: int, alive: Values, trips: str | None = None) -> str:
        """Its last two carried values change places."""
        kind = self.rng.choice(list(TYPES))
        trips = trips or self.bits(word, self.rng.choice([3, 7]))
        first, second = self.make(word, kind), self.make(trips, kind)
        result, counter, carried, a, b = (self.name() for _ in range(5))
        self.lines.append(f"{result}:3 = scf.for {counter} = %c0 to {trips} step %c1 iter_args({carried} = "
                          f"{word}, {a} = {first}, {b} = {second}) -> (i32, {kind}, {kind}) : i32 {{")
        inner = self.absorb(self.block(carried, depth, [*alive, (counter, "i32")]), [(a, kind)])
        self.lines.append(f"scf.yield {inner}, {b}, {a} : i32, {kind}, {kind} }}")
        return self.absorb(f"{result}#0", [(f"{result}#1", kind)])

    def tested(self, word: str, depth: int, alive: Values) -> str:
        """Its test has work of its own, and computes its results."""
        kind = self.rng.choice(list(TYPES))
        result, carried, passed, extra = (self.name() for _ in range(4))
        left, fewer, trips = self.name(), self.name(), self.bits(word, 3)
        self.lines.append(f"{result}:3 = scf.while ({carried} = {word}, {left} = {trips}) : (i32, i32) -> "
                          f"(i32, i32, {kind}) {{")
        inner = self.block(carried, self.rng.choice([0, depth]), alive)
        go = self.let(f"arith.cmpi sgt, {left}, %c0 : i32")
        self.lines.append(f"scf.condition({go}) {inner}, {left}, {self.make(inner, kind)} : i32, i32, {kind}")
        self.lines.append(f"}} do {{ ^body({passed}: i32, {fewer}: i32, {extra}: {kind}):")
        inner = self.absorb(self.block(passed, depth, alive), [(extra, kind)])
        self.lines.append(f"scf.yield {inner}, {self.let(f'arith.subi {fewer}, %c1 : i32')} : i32, i32 }}")
        return self.absorb(f"{result}#0", [(f"{result}#2", kind)])

    def block(self, word: str, depth: int, alive: Values) -> str:
        kind = self.rng.choice(list(TYPES))
        alive = [*alive, (self.make(word, kind), kind)]
        for _ in range(self.rng.choice([1, 1, 2])):
            word = self.rng.choice([self.access, self.count, lambda same: same])(word)
            if depth > 0:
                word = self.rng.choice([self.branch, self.counted, self.tested])(word, depth - 1, alive)
        return self.absorb(word, [self.rng.choice(alive), alive[-1]])


def loop_nest(seed: int, depth: int = 2) -> str:
    """Runs its outermost loop `rounds` times in each invocation, and leaves a hash in `dst`."""
    nest = Nest(seed)
    nest.lines += [f"%c{n} = arith.constant {n} : i32" for n in (0, 1, 3, 7, 15)]
    nest.lines += ["%prime = arith.constant 16777619 : i32", "%x = gpu.global_id x"]
    for array, size in ARRAYS.items():
        nest.lines.append(f"{array} = memref.alloca() : memref<{size}xi32>")
        for i in range(size):
            at = nest.let(f"arith.constant {i} : index")
            nest.lines.append(f"memref.store %c1, {array}[{at}] : memref<{size}xi32>")
    word = nest.mix(nest.let("arith.index_cast %x : index to i32"), "%prime")
    nest.count(nest.counted(nest.count(word), depth, [], "%rounds"))
    return HELPERS + "\n".join(["func.func @k(%dst: memref<?xi32>, %rounds: i32) {", *nest.lines, "return }"])
