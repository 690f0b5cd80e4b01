"""A generated kernel: its types, memrefs and statements, and its text for Texel."""
from __future__ import annotations

import math
import random
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

FLOAT_BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
#: Floats stay within this magnitude, so that no product overflows f16.
FLOAT_LIMIT = 200
#: Floats are multiples of 2 to the minus this at the least, so that no product is an f32 denormal.
FINEST = 60


@dataclass(frozen=True)
class Type:
    scalar: str
    lanes: int = 1

    def __str__(self) -> str:
        return self.scalar if self.lanes == 1 else f"vector<{self.lanes}x{self.scalar}>"

    @property
    def is_float(self) -> bool:
        return self.scalar in FLOAT_BITS

    @property
    def bits(self) -> int:
        return FLOAT_BITS.get(self.scalar) or int(self.scalar[1:])

    @property
    def lane_bytes(self) -> int:
        return next(size for size in (1, 2, 4, 8) if size * 8 >= self.bits)

    def of(self, scalar: str) -> Type:
        return Type(scalar, self.lanes)

    def float_bits(self, number: float) -> int:
        """Exact for the numbers that `random_bits` starts from; else near."""
        if self.scalar == "bf16":
            return Type("f32").float_bits(number) >> 16
        return int.from_bytes(struct.pack({16: "<e", 32: "<f", 64: "<d"}[self.bits], number), "little")

    def random_bits(self, rng: random.Random, nans: bool = False) -> int:
        """Integers favour the ends of their range. Finite floats are within 16, and multiples of 2^-24."""
        if self.is_float and nans and rng.random() < 0.2:
            return self.float_bits(rng.choice([math.nan, math.nan, math.inf, -math.inf, 0.0, -0.0]))
        if self.is_float:
            return self.float_bits(
                rng.randint(-32, 32) / 2 if rng.random() < 0.3 else rng.randint(-2**28, 2**28) / 2**24)
        top = 1 << (self.bits - 1)
        special = [0, 1, -1, top, top - 1, top + 1, rng.randint(-9, 9), 1 << rng.randrange(self.bits)]
        return (rng.choice(special) if rng.random() < 0.4 else rng.getrandbits(self.bits)) % (2 * top)

    def signed(self, bits: int) -> int:
        return bits - (bits >> (self.bits - 1) << self.bits)

    def literal(self, bits: int) -> str:
        if self.scalar == "i1":
            return "true" if bits else "false"
        return f"0x{bits:0{self.bits // 4}X}" if self.is_float else str(self.signed(bits))

    def pack(self, lanes: list[int]) -> bytes:
        extend = not self.is_float and self.bits > 1
        return b"".join(
            (self.signed(bits) if extend else bits).to_bytes(self.lane_bytes, "little", signed=extend)
            for bits in lanes)

    def unpack(self, data: bytes) -> list[int]:
        """Each lane's bits; the two zeros of floats count as one, and so do all NaNs."""
        size, top = self.lane_bytes, 1 << (self.bits - 1)
        lanes = [int.from_bytes(data[i:i + size], "little") % (2 * top) for i in range(0, len(data), size)]
        if not self.is_float:
            return lanes
        infinity = self.float_bits(math.inf)
        return [0 if bits == top else top if bits % top > infinity else bits for bits in lanes]


@dataclass(frozen=True)
class Value:
    name: str
    type: Type
    #: A finite float is within `bound`, and a multiple of 2^-fineness.
    bound: float = 16
    fineness: int = 24

    def __str__(self) -> str:
        return self.name


@dataclass
class Memref:
    name: str
    element: Type
    shape: list[int]
    #: Empty for zeros.
    lanes: list[int]
    #: An image's; a buffer has none.
    edge: str = ""
    dynamic: bool = False

    def __str__(self) -> str:
        extents = "".join(f"{'?' if self.dynamic else extent}x" for extent in self.shape)
        return f"memref<{extents}{self.element}{self.space()}>"

    def space(self) -> str:
        return f", #texel.image<edge = {self.edge}>" if self.edge else ""

    def load(self, kernel: str, at: list[str]) -> tuple[str, str]:
        """The operation for Texel, and for stock MLIR."""
        indices, types = ", ".join(at), ", ".join(["index"] * len(at))
        return (f"memref.load %{self.name}[{indices}] : {self}",
                f"func.call @{kernel}_load_{self.name}({indices}) : ({types}) -> {self.element}")


def edge_rule(emit: Callable[[str], str], edge: str, index: str, extent: int) -> str:
    """Where an index lands, in stock MLIR. `emit` names the result of an operation."""
    period = 2 * extent
    if edge == "clamp":
        index = emit(f"affine.max affine_map<(i) -> (i, 0)>({index})")
    rule = {"clamp": f"i, {extent - 1}", "wrap": f"i mod {extent}",
            "mirror": f"i mod {period}, {period - 1} - i mod {period}"}.get(edge)
    return emit(f"affine.min affine_map<(i) -> ({rule})>({index})") if rule else index


@dataclass
class Statement:
    """One step of the kernel's top level, with all that is nested in it."""
    #: For Texel, and for stock MLIR, where accesses are calls that check their range. Either may be empty.
    lines: list[tuple[str, str]] = field(default_factory=list)
    #: What it adds outside the kernel.
    helpers: list[str] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    #: The global that stands for its workgroup memory in stock MLIR.
    exchange: str = ""

    def text(self, stock: bool = False) -> str:
        return "".join(f"  {line[stock]}\n" for line in self.lines if line[stock].strip())

    def names(self) -> set[str]:
        return set(re.findall(r"%\w+", self.text()))


def observation(values: list[Value]) -> tuple[str, int]:
    """Code that stores the values (with one zero and one NaN) to %seen, and its count of words."""
    lines: list[str] = []

    def emit(text: str) -> str:
        lines.append(f"%seen{len(lines)} = {text}")
        return f"%seen{len(lines) - 1}"

    words = []
    for value in values:
        scalar, bits = value.type.scalar, value.type.bits
        for lane in range(value.type.lanes):
            word = value.name
            if value.type.lanes > 1:
                word = emit(f"vector.extract {value}[{lane}] : {scalar} from {value.type}")
            if value.type.is_float:
                zero = emit(f"arith.constant 0.0 : {scalar}")
                is_zero = emit(f"arith.cmpf oeq, {word}, {zero} : {scalar}")
                is_nan = emit(f"arith.cmpf uno, {word}, {word} : {scalar}")
                word = emit(f"arith.bitcast {word} : {scalar} to i{bits}")
                for test, number in ((is_zero, 0), (is_nan, -1)):
                    constant = emit(f"arith.constant {number} : i{bits}")
                    word = emit(f"arith.select {test}, {constant}, {word} : i{bits}")
            if bits > 32:
                high = emit(f"arith.shrui {word}, {emit(f'arith.constant 32 : i{bits}')} : i{bits}")
                words += [emit(f"arith.trunci {half} : i{bits} to i32") for half in (word, high)]
            else:
                words.append(word if bits == 32 else emit(f"arith.extui {word} : i{bits} to i32"))
    for slot, word in enumerate(words):
        place = emit(f"arith.constant {slot} : index")
        lines.append(f"memref.store {word}, %seen[{place}, %y, %x] : !Seen")
    return "".join(f"  {line}\n" for line in lines), max(len(words), 1)


@dataclass
class Kernel:
    name: str
    width: int
    height: int
    #: Two inputs, then the output.
    memrefs: list[Memref]
    parameters: list[tuple[Value, list[int]]]
    statements: list[Statement]
    observed: list[Value]
    #: Whether it has NaNs and infinities, which only a target with SignedZeroInfNanPreserve must keep.
    has_nans: bool = False
    #: Its width and height, if the kernel observes it.
    workgroup: tuple[int, int] | None = None

    def seen(self) -> Memref:
        return Memref("seen", Type("i32"), [observation(self.observed)[1], self.height, self.width], [])

    def helpers(self) -> str:
        return "".join(helper for statement in self.statements for helper in statement.helpers)

    def body(self, stock: bool) -> str:
        statements = "".join(statement.text(stock) for statement in self.statements)
        seen = observation(self.observed)[0].replace("!Seen", str(self.seen()))
        return statements + (f"scf.if %live {{\n{seen}}}\n" if stock else seen)

    def source(self) -> str:
        arguments = [f"%{memref.name}: {memref}" for memref in [*self.memrefs, self.seen()]]
        arguments += [f"{value}: {value.type}" for value, _ in self.parameters]
        workgroup = f", texel.workgroup = {list(self.workgroup)}" if self.workgroup else ""
        return (f"{self.helpers()}func.func @{self.name}({', '.join(arguments)})\n"
                f"    attributes {{texel.grid = [{self.width}, {self.height}, 1]{workgroup}}} {{\n"
                f"  %x = gpu.global_id x\n  %y = gpu.global_id y\n{self.body(False)}  return\n}}\n")

    def inputs(self) -> list[dict[str, Any]]:
        given = [(memref.shape, memref.element.pack(memref.lanes)) for memref in [*self.memrefs, self.seen()]]
        given += [([], value.type.pack(lanes)) for value, lanes in self.parameters]
        return [{"shape": shape, "bytes": data.hex() or None} for shape, data in given]

    def slices(self) -> list[Kernel]:
        """For each statement in turn, the kernel of it alone and what it depends on."""
        kernels = []
        for end, last in enumerate(self.statements):
            kept, needed = [last], last.names()
            for statement in reversed(self.statements[:end]):
                if any(value.name in needed for value in statement.results):
                    kept.insert(0, statement)
                    needed |= statement.names()
            kernels.append(replace(self, statements=kept, observed=last.results))
        return kernels
