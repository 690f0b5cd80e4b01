"""Random straight-line code with no integer division by zero, oversized shift or f32 denormal."""
from __future__ import annotations

import math
import random

from kernel_model import FINEST, FLOAT_LIMIT, Statement, Type, Value

INTEGERS = ["i8", "i8", "i16", "i16", "i32", "i64", "i64", "i1"]
ODD_INTEGERS = ["i2", "i5", "i7", "i12", "i24", "i31", "i33", "i48", "i63"]
PLAIN = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
SHIFTS = ["shli", "shrsi", "shrui"]
EXTREMES = ["minimumf", "maximumf", "minnumf", "maxnumf"]
INTEGER_TESTS = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_TESTS = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()
#: What `tame` leaves.
TAME_FINENESS = 30


class Expressions:
    def __init__(self, rng: random.Random, scalars: list[str], nans: bool) -> None:
        self.nans = nans
        self.rng = rng
        self.scalars = scalars
        self.scope: list[Value] = []
        self.statement = Statement()
        self.depth = 0
        self.names = 0

    def line(self, text: str, stock: str | None = None) -> None:
        indent = "  " * self.depth
        self.statement.lines.append((indent + text, indent + (text if stock is None else stock)))

    def new_name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def emit_index(self, text: str) -> str:
        """For what has no Type: an index or a memref."""
        name = self.new_name()
        self.line(f"{name} = {text}")
        return name

    def emit(self, type: Type, text: str, bound: float = 16, fineness: int = 24) -> Value:
        return Value(self.emit_index(text), type, bound, fineness)

    def index(self, number: int) -> str:
        return self.emit_index(f"arith.constant {number} : index")

    def literal(self, type: Type, lanes: list[int]) -> Value:
        text = ", ".join(map(type.literal, lanes))
        if type.lanes > 1:
            return self.emit(type, f"arith.constant dense<[{text}]> : {type}")
        return self.emit(type, f"arith.constant {text}" + ("" if type.scalar == "i1" else f" : {type}"))

    def constant(self, type: Type, number: float) -> Value:
        return self.literal(type, [type.float_bits(number) if type.is_float else int(number) % 2**type.bits] *
                            type.lanes)

    def apply(self, operation: str, a: Value, b: Value, bound: float = 16, fineness: int = 24) -> Value:
        return self.emit(a.type, f"arith.{operation} {a}, {b} : {a.type}", bound, fineness)

    def random_lanes(self, type: Type, elements: int = 1) -> list[int]:
        return [type.random_bits(self.rng, self.nans) for _ in range(elements * type.lanes)]

    def any_type(self) -> Type:
        return Type(self.rng.choice(self.scalars), self.rng.choice([1, 1, 1, 1, 2, 3, 4]))

    def pick(self) -> Value:
        """Recent values more often."""
        return self.scope[-1 - int(len(self.scope) * self.rng.random() ** 2)]

    def get(self, type: Type) -> Value:
        """A value of this type, made from one in scope, or now and then a constant."""
        if self.rng.random() < 0.12:
            return self.literal(type, self.random_lanes(type))
        alike = [value for value in self.scope if value.type == type]
        if alike and self.rng.random() < 0.6:
            return self.rng.choice(alike)
        value = self.pick()
        if self.rng.random() < 0.5:
            return self.convert(self.reshape(value, type.lanes), type.scalar)
        return self.reshape(self.convert(value, type.scalar), type.lanes)

    @staticmethod
    def tamed(name: str, type: Type) -> Value:
        return Value(name, type, FLOAT_LIMIT, TAME_FINENESS)

    def clamp(self, value: Value, limit: int) -> Value:
        if value.bound <= limit:
            return value
        value = self.apply(self.rng.choice(EXTREMES[::2]), value, self.constant(value.type, limit), 0,
                           value.fineness)
        return self.apply(self.rng.choice(EXTREMES[1::2]), value, self.constant(value.type, -limit), limit,
                          value.fineness)

    def tame(self, value: Value) -> Value:
        """Brings a float back to where `tamed` says that it is."""
        if not value.type.is_float:
            return value
        if value.fineness > TAME_FINENESS and value.type.scalar != "f16":
            # Adding this rounds away the low bits, unless a compiler wrongly cancels it.
            value, large = self.clamp(value,
                                      FLOAT_LIMIT), self.constant(value.type,
                                                                  2**30 if value.type.bits == 64 else 1)
            value = self.apply("subf", self.apply("addf", value, large), large, value.bound + 2, 24)
        return self.clamp(value, FLOAT_LIMIT)

    def finite(self, value: Value) -> Value:
        if not self.nans:
            return value
        size = self.emit(value.type, f"math.absf {value} : {value.type}")
        limit = self.constant(value.type, math.inf)
        test = self.emit(value.type.of("i1"), f"arith.cmpf olt, {size}, {limit} : {value.type}")
        return self.select(test, value, self.constant(value.type, 1))

    def below(self, value: Value, limit: int) -> Value:
        return self.apply("remui", value, self.constant(value.type, limit))

    def index_below(self, limit: int) -> str:
        value = self.get(Type(self.rng.choice(["i8", "i16"])))
        index = self.emit_index(f"arith.index_castui {value} : {value.type} to index")
        if self.rng.random() < 0.3:
            index = self.emit_index(
                f"index.{self.rng.choice(['add', 'xor', 'maxs', 'divu'])} {index}, {self.index(3)}")
        return self.emit_index(f"arith.remui {index}, {self.index(limit)} : index")

    def reshape(self, value: Value, lanes: int) -> Value:
        old, new = value.type, Type(value.type.scalar, lanes)
        if old == new:
            return value
        if old.lanes == 1:
            text = f"vector.broadcast {value} : {old} to {new}"
        elif lanes == 1:
            text = f"vector.extract {value}[{self.rng.randrange(old.lanes)}] : {new} from {old}"
        else:
            mask = [self.rng.randrange(2 * old.lanes) for _ in range(lanes)]
            text = f"vector.shuffle {value}, {value} {mask} : {old}, {old}"
        return self.emit(new, text, value.bound, value.fineness)

    def convert(self, value: Value, scalar: str) -> Value:
        old, new = value.type, value.type.of(scalar)

        def cast(operation: str, source: Value, bound: float = 16, fineness: int = 24) -> Value:
            return self.emit(new, f"arith.{operation} {source} : {source.type} to {new}", bound, fineness)

        if old == new:
            return value
        if scalar == "i1" and (old.is_float or self.rng.random() < 0.7):
            return self.compare(value)
        signed = self.rng.random() < 0.5
        if not old.is_float and not new.is_float:
            return cast("trunci" if new.bits < old.bits else "extsi" if signed else "extui", value)
        if old.is_float and new.is_float:
            value = self.tame(value)
            if old.bits == new.bits:
                value = self.convert(value, "f32")
            return cast("extf" if new.bits > value.type.bits else "truncf", value, value.bound * 1.01,
                        value.fineness)
        if new.is_float:
            value = self.convert(value, "i12") if scalar == "f16" and old.bits > 15 else value
            scale = max(value.type.bits - 7, 0)
            whole = cast("sitofp" if signed else "uitofp", value)
            return self.apply("mulf", whole, self.constant(new, 2.0**-scale), 128, scale)
        if new.bits < 8:
            return self.convert(self.convert(value, "i8"), scalar)
        value = self.finite(self.clamp(value, 100))
        value = self.apply("mulf", value,
                           self.constant(old, 2.0**min(new.bits - 8, 8 if old.scalar == "f16" else 64)))
        return cast("fptosi", value) if signed else cast("fptoui", self.emit(old,
                                                                             f"math.absf {value} : {old}"))

    def compare(self, a: Value) -> Value:
        alike = [value for value in self.scope if value.type == a.type and value != a]
        b = self.rng.choice(alike) if alike else self.literal(a.type, self.random_lanes(a.type))
        predicate = f"cmpf {self.rng.choice(FLOAT_TESTS)}" if a.type.is_float else \
            f"cmpi {self.rng.choice(INTEGER_TESTS)}"
        return self.emit(a.type.of("i1"), f"arith.{predicate}, {a}, {b} : {a.type}")

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        types = f"{condition.type}, {a.type}" if condition.type.lanes > 1 else str(a.type)
        return self.emit(a.type, f"arith.select {condition}, {a}, {b} : {types}", max(a.bound, b.bound),
                         max(a.fineness, b.fineness))

    def binary(self, a: Value, b: Value) -> Value:
        type = a.type
        if type.is_float:
            a, b = self.tame(a), self.tame(b)
            operation = self.rng.choice(["addf", "subf", "mulf"] * 3 + EXTREMES)
            if operation == "mulf":
                return self.apply(operation, a, b, a.bound * b.bound * 1.01,
                                  min(a.fineness + b.fineness, FINEST))
            return self.apply(operation, a, b, (a.bound + b.bound) * 1.01, max(a.fineness, b.fineness))
        operation = self.rng.choice(PLAIN + (DIVISIONS + SHIFTS * 2 if type.bits > 1 else []))
        if operation in SHIFTS:
            b = self.below(b, type.bits)
        if operation in DIVISIONS:
            def equals(value: Value, number: int) -> Value:
                return self.emit(type.of("i1"),
                                 f"arith.cmpi eq, {value}, {self.constant(type, number)} : {type}")
            bad = equals(b, 0)
            if operation.endswith("si"):
                bad = self.apply("ori", bad, self.apply("andi", equals(a, 1 << (type.bits - 1)),
                                                        equals(b, -1)))
            b = self.select(bad, self.constant(type, 1), b)
        return self.apply(operation, a, b)

    def unary(self, a: Value) -> Value:
        if a.type.is_float and self.nans and self.rng.random() < 0.2:
            # The only exact quotients.
            return self.apply("divf", *self.rng.sample([a, self.constant(a.type, 0)], 2))
        if a.type.is_float:
            operation = self.rng.choice(
                ["arith.negf", *(f"math.{name}" for name in "absf floor ceil trunc round roundeven".split())])
            return self.emit(a.type, f"{operation} {a} : {a.type}", a.bound + 1, a.fineness)
        return self.emit(a.type, f"math.{self.rng.choice(['absi', 'ctlz', 'cttz', 'ctpop'])} {a} : {a.type}")

    def extended(self, a: Value) -> Value:
        """The upper half of a sum or a product."""
        if a.type.is_float or a.type.bits == 1:
            return self.unary(a)
        operation = self.rng.choice(["addui", "mulsi", "mului"])
        b, type = self.get(a.type), a.type.of("i1") if operation == "addui" else a.type
        low, high = self.new_name(), self.new_name()
        types = f"{a.type}, {type}" if operation == "addui" else str(type)
        self.line(f"{low}, {high} = arith.{operation}_extended {a}, {b} : {types}")
        return Value(high, type)

    def on_vector(self, a: Value) -> Value:
        type, scalar = a.type, Type(a.type.scalar)
        a, choice = self.tame(a), self.rng.randrange(5)
        if type.lanes == 1:
            parts = [a, *(self.tame(self.get(type)) for _ in range(self.rng.randint(1, 3)))]
            type = Type(type.scalar, len(parts))
            text = f"vector.from_elements {', '.join(map(str, parts))} : {type}"
        elif choice == 0:
            place = self.index_below(type.lanes) if self.rng.random() < 0.5 else self.rng.randrange(
                type.lanes)
            text = f"vector.insert {self.tame(self.get(scalar))}, {a}[{place}] : {scalar} into {type}"
        elif choice == 1:
            text, type = f"vector.extract {a}[{self.index_below(type.lanes)}] : {scalar} from {type}", scalar
        elif choice == 2 and not type.is_float and type.bits in (8, 16, 32) and type.lanes == 4:
            type = Type(f"i{type.bits * 2}", 2)
            text = f"vector.bitcast {a} : {a.type} to {type}"
        elif choice == 2 and not type.is_float and type.bits in (16, 32, 64) and type.lanes == 2:
            type = Type(f"i{type.bits // 2}", 4)
            text = f"vector.bitcast {a} : {a.type} to {type}"
        elif choice == 3:
            mask = [self.rng.randrange(2 * type.lanes) for _ in range(type.lanes)]
            text = f"vector.shuffle {a}, {self.tame(self.get(type))} {mask} : {type}, {type}"
        else:
            kinds = ["add", *EXTREMES
                     ] if type.is_float else "add mul and or xor minsi maxsi minui maxui".split()
            return self.emit(scalar,
                             f"vector.reduction <{self.rng.choice(kinds)}>, {a} : {type} into {scalar}",
                             a.bound * 4.1, a.fineness)
        return self.tamed(self.emit_index(text), type)

    def expression(self) -> Value:
        a = self.pick() if self.rng.random() < 0.7 else self.get(self.any_type())
        choice = self.rng.randrange(14)
        if choice < 7:
            return self.binary(a, self.get(a.type))
        if choice == 7:
            return self.select(self.get(Type("i1", self.rng.choice([1, a.type.lanes]))), a, self.get(a.type))
        if choice == 8:
            other = self.rng.choice(
                [scalar for scalar in [*self.scalars, "i32", "f32"] if scalar != a.type.scalar])
            return self.convert(a, other)
        return [self.unary, self.unary, self.extended, self.on_vector, self.on_vector][choice - 9](a)
