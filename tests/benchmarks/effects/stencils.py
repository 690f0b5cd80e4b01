"""Four effects, each stated once as passes, and written from that as a pipeline and as one merged kernel."""
from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, Callable

# A pass gets a function for each input, which gives the texel at (dy, dx) from its own. It returns a value
# for each output. A value is a Node here, and a tensor for torch.
Taps = Callable[[int, int], Any]
TAPS = [0.03125, 0.109375, 0.21875, 0.28125, 0.21875, 0.109375, 0.03125]


@dataclass(frozen=True)
class Pass:
    function: Callable[..., tuple[Any, ...]]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    # How far its taps go along y and x.
    reach: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Effect:
    lanes: int
    passes: tuple[Pass, ...]

    @property
    def reach(self) -> int:
        return max(sum(step.reach[axis] for step in self.passes) for axis in (0, 1))


def total(values: list[Any]) -> Any:
    return sum(values[1:], values[0])


def expose(src: Taps) -> tuple[Any, ...]:
    return (src(0, 0) * 1.5,)


def tone(a: Taps) -> tuple[Any, ...]:
    return (a(0, 0) / (a(0, 0) + 1.0),)


def contrast(b: Taps) -> tuple[Any, ...]:
    return (b(0, 0) * b(0, 0) * (b(0, 0) * -2.0 + 3.0),)


def encode(c: Taps) -> tuple[Any, ...]:
    return (c(0, 0).sqrt(),)


def across(src: Taps) -> tuple[Any, ...]:
    return (total([src(0, tap - 3) * weight for tap, weight in enumerate(TAPS)]),)


def down(rows: Taps) -> tuple[Any, ...]:
    return across(lambda dy, dx: rows(dx, dy))


def sharpen(src: Taps, soft: Taps) -> tuple[Any, ...]:
    return (src(0, 0) + (src(0, 0) - soft(0, 0)) * 1.5,)


def gradients(src: Taps) -> tuple[Any, ...]:
    def sobel(at: Taps) -> Any:
        return (at(-1, 1) - at(-1, -1) + (at(0, 1) - at(0, -1)) * 2.0 + at(1, 1) - at(1, -1)) * 0.125
    return sobel(src), sobel(lambda dy, dx: src(dx, dy))


def products(ix: Taps, iy: Taps) -> tuple[Any, ...]:
    return ix(0, 0) * ix(0, 0), iy(0, 0) * iy(0, 0), ix(0, 0) * iy(0, 0)


def response(*moments: Taps) -> tuple[Any, ...]:
    xx, yy, xy = (total([at(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]) for at in moments)
    return (xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04,)


def step(src: Taps) -> tuple[Any, ...]:
    return (src(0, 0) * 0.5 + (src(0, -1) + src(0, 1) + src(-1, 0) + src(1, 0)) * 0.125,)


def chain(functions: list[Any], images: str, reach: tuple[int, int] = (0, 0)) -> tuple[Pass, ...]:
    names = images.split()
    return tuple(Pass(function, (a,), (b,), reach) for function, a, b in zip(functions, names, names[1:]))


EFFECTS = {
    "grade-chain": Effect(4, chain([expose, tone, contrast, encode], "src a b c dst")),
    "unsharp": Effect(4, (Pass(across, ("src",), ("rows",), (0, 3)), Pass(down, ("rows",), ("soft",), (3, 0)),
                          Pass(sharpen, ("src", "soft"), ("dst",)))),
    "harris": Effect(1, (Pass(gradients, ("src",), ("ix", "iy"), (1, 1)),
                         Pass(products, ("ix", "iy"), ("xx", "yy", "xy")),
                         Pass(response, ("xx", "yy", "xy"), ("dst",), (1, 1)))),
    "diffusion": Effect(1, chain([step] * 6, "src a b a b a dst", (1, 1))),
}


class Kernel:
    """The text of a kernel, in which each distinct operation stands once."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.names: dict[str, str] = {}

    def emit(self, operation: str) -> Node:
        return Node(self, self.names.setdefault(operation, f"%{len(self.names)}"))

    def constant(self, number: float) -> Node:
        return self.emit(f"arith.constant {number if self.lanes == 1 else f'dense<{number}>'} : !P")

    def taps(self, image: str) -> Taps:
        def index(axis: str, offset: int) -> str:
            if offset == 0:
                return axis
            distance = self.emit(f"arith.constant {offset} : index")
            return self.emit(f"arith.addi {axis}, {distance} : index").name
        return lambda dy, dx: self.emit(f"memref.load %{image}[{index('%y', dy)}, {index('%x', dx)}] : !I")

    def text(self, name: str, inputs: tuple[str, ...], outputs: dict[str, Node]) -> str:
        lines = ["%x = gpu.global_id x", "%y = gpu.global_id y",
                 *(f"{value} = {operation}" for operation, value in self.names.items()),
                 *(f"memref.store {value}, %{image}[%y, %x] : !I" for image, value in outputs.items())]
        return function_text(f"@{name}({', '.join(f'%{image}: !I' for image in (*inputs, *outputs))})", lines)


@dataclass(frozen=True)
class Node:
    kernel: Kernel
    name: str

    def __str__(self) -> str:
        return self.name

    def apply(self, other: Node | float, operation: str) -> Node:
        right = other if isinstance(other, Node) else self.kernel.constant(other)
        return self.kernel.emit(f"arith.{operation} {self}, {right} fastmath<contract> : !P")

    __add__ = functools.partialmethod(apply, operation="addf")
    __sub__ = functools.partialmethod(apply, operation="subf")
    __mul__ = functools.partialmethod(apply, operation="mulf")
    __truediv__ = functools.partialmethod(apply, operation="divf")

    def sqrt(self) -> Node:
        return self.kernel.emit(f"math.sqrt {self} : !P")


def function_text(head: str, lines: list[str]) -> str:
    return f"\nfunc.func {head} {{\n" + "".join(f"  {line}\n" for line in [*lines, "return"]) + "}\n"


def prelude(lanes: int, settings: str = "edge = clamp") -> str:
    element = "f32" if lanes == 1 else f"vector<{lanes}xf32>"
    return f"!P = {element}\n!I = memref<?x?x!P, #texel.image<{settings}>>\n"


def pipeline(effect: Effect) -> str:
    kernels: dict[str, str] = {}
    host = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index",
            "%h = memref.dim %src, %c0 : !I", "%w = memref.dim %src, %c1 : !I"]
    between = dict.fromkeys(image for each in effect.passes for image in each.outputs if image != "dst")
    host += [f"%{image} = memref.alloc(%h, %w) : !I" for image in between]
    for each in effect.passes:
        kernel, name, images = Kernel(effect.lanes), each.function.__name__, each.inputs + each.outputs
        values = each.function(*map(kernel.taps, each.inputs))
        kernels.setdefault(name, kernel.text(name, each.inputs, dict(zip(each.outputs, values))))
        host.append(f"func.call @{name}({', '.join('%' + image for image in images)}) "
                    f": ({', '.join(['!I'] * len(images))}) -> ()")
    entry = function_text("@effect(%src: !I, %dst: !I) attributes {texel.pipeline}", host)
    return prelude(effect.lanes) + "".join(kernels.values()) + entry


def merged(effect: Effect) -> str:
    """Each pass inlined into the next, with the edges of the intermediates ignored."""
    kernel = Kernel(effect.lanes)

    def inlined(producer: Pass, sources: list[Taps], output: int) -> Taps:
        def shifted(taps: Taps, y: int, x: int) -> Taps:
            return lambda dy, dx: taps(y + dy, x + dx)
        return functools.cache(
            lambda y, x: producer.function(*(shifted(taps, y, x) for taps in sources))[output])

    images = {"src": kernel.taps("src")}
    for each in effect.passes:
        sources = [images[name] for name in each.inputs]
        images.update({name: inlined(each, sources, output) for output, name in enumerate(each.outputs)})
    return prelude(effect.lanes) + kernel.text("effect", ("src",), {"dst": images["dst"](0, 0)})


def copy(lanes: int, image_format: str) -> str:
    kernel = Kernel(lanes)
    body = kernel.text("copy", ("src",), {"dst": kernel.taps("src")(0, 0)})
    return prelude(lanes, f"format = {image_format}") + body
