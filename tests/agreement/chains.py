"""Makes a kernel of many short chains of integer operations on one type, rich in the constants and the reuse
that a driver's peephole rules look for. It finds their faults far sooner than generator.py does."""
from __future__ import annotations

import random

from kernel_model import Kernel, Memref, Statement, Type, Value

CHAINS = 32
WIDTH = 64
SCALARS = ["i8", "i16", "i32", "i64"] * 3 + ["i1", "i7", "i12", "i24", "i33", "i63"]
BINARY = ["addi", "subi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
PREDICATES = ["eq", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


class Chain:
    """It loads a row of its own, so that no other chain shares its values."""

    def __init__(self, rng: random.Random, kernel: str, row: int, inputs: list[Memref],
                 parameter: Value) -> None:
        self.rng, self.row, self.type = rng, row, parameter.type
        self.statement = Statement()
        place = self.emit(f"arith.constant {row} : index")
        self.known = [self.emit(*memref.load(kernel, [place, "%x"])) for memref in inputs]
        self.known.append(parameter.name)
        value = rng.choice(self.known)
        for _ in range(rng.randint(2, 4)):
            self.known.append(value := self.step(value))
        self.statement.results = [self.ending(value)]

    def emit(self, text: str, stock: str = "") -> str:
        name = f"%v{self.row}_{len(self.statement.lines)}"
        self.statement.lines.append((f"{name} = {text}", f"{name} = {stock or text}"))
        return name

    def constant(self, number: int) -> str:
        literal = self.type.signed(number % 2**self.type.bits)
        literal_text = literal if self.type.lanes == 1 else f"dense<{literal}>"
        return self.emit(f"arith.constant {literal_text} : {self.type}")

    def operand(self) -> str:
        if self.rng.random() < 0.5:
            self.known.append(self.constant(self.rng.choice([0, -1, 3, self.type.random_bits(self.rng)])))
            return self.known[-1]
        return self.rng.choice(self.known)

    def step(self, value: str) -> str:
        rng, type = self.rng, self.type
        kind = rng.choice(["binary"] * 6 + ["shift", "shift", "select", "select", "divide", "high", "unary"])
        pair = ", ".join(rng.sample([value, self.operand()], 2))
        if kind == "shift":
            count = rng.choice([1, type.bits - 1, 31, 32, rng.randrange(type.bits)]) % type.bits
            name = rng.choice(["shli", "shrsi", "shrui"])
            return self.emit(f"arith.{name} {value}, {self.constant(count)} : {type}")
        if kind == "select":
            test = self.emit(f"arith.cmpi {rng.choice(PREDICATES)}, {pair} : {type}")
            choices = pair if rng.random() < 0.3 else f"{self.operand()}, {value}"
            return self.emit(f"arith.select {test}, {choices} : {type.of('i1')}, {type}")
        divisor = type.signed(rng.choice([2, 3, type.random_bits(rng)]) % 2**type.bits)
        if kind == "divide" and divisor not in (0, -1):
            name = rng.choice(["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi"])
            return self.emit(f"arith.{name} {value}, {self.constant(divisor)} : {type}")
        if kind == "high":
            text = f"arith.mul{rng.choice('su')}i_extended {pair} : {type}"
            name = self.emit(text)
            self.statement.lines[-1] = (f"{name}_low, {name} = {text}",) * 2
            return name
        if kind == "unary":
            return self.emit(f"math.{rng.choice(['absi', 'absi', 'ctpop', 'ctlz', 'cttz'])} {value} : {type}")
        return self.emit(f"arith.{rng.choice(BINARY)} {pair} : {type}")

    def ending(self, value: str) -> Value:
        endings = [("sitofp", "f32"), ("uitofp", "f32"), (self.rng.choice(["sitofp", "uitofp"]), "f64"),
                   ("", "")]
        endings += [(name, f"i{bits}") for bits in (32, 64) for name in ("extsi", "extui")
                    if bits > self.type.bits]
        endings += [("trunci", f"i{bits}") for bits in (8, 32) if bits < self.type.bits]
        name, scalar = self.rng.choice(endings)
        result = self.type.of(scalar or self.type.scalar)
        return Value(self.emit(f"arith.{name} {value} : {self.type} to {result}") if name else value, result)


def generate_chains(seed: int) -> Kernel:
    rng, name = random.Random(seed), f"chains{seed}"
    type = Type(rng.choice(SCALARS), rng.choice([1, 1, 1, 2]))
    inputs = [Memref(letter, type, [CHAINS, WIDTH],
                     [type.random_bits(rng) for _ in range(CHAINS * WIDTH * type.lanes)]) for letter in "ab"]
    parameter = Value("%p0", type)
    statements = [Chain(rng, name, row, inputs, parameter).statement for row in range(CHAINS)]
    return Kernel(name, WIDTH, 1, [*inputs, Memref("out", type, [1, WIDTH], [])],
                  [(parameter, [type.random_bits(rng) for _ in range(type.lanes)])], statements,
                  [statement.results[0] for statement in statements])
