"""Random views of a generated memref: their MLIR for Texel, and their index arithmetic for stock MLIR."""
from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kernel_model import Memref, edge_rule


def product(a: int | None, b: int | None) -> int | None:
    """None is a number that only the run knows."""
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def spelled(number: int | None) -> str:
    return "?" if number is None else str(number)


@dataclass(frozen=True)
class View:
    base: Memref
    name: str
    shape: list[int]
    #: What its type says.
    extents: list[int | None]
    strides: list[int | None]
    offset: int | None = 0
    strided: bool = False
    #: From the last view to the first: affine expressions for the parent's indices, in this one's (i0, i1),
    #: and the value of the symbol s.
    maps: list[tuple[list[str], str]] = field(default_factory=list)

    @staticmethod
    def whole(base: Memref) -> View:
        extents: list[int | None] = [None if base.dynamic else extent for extent in base.shape]
        return View(base, f"%{base.name}", base.shape, extents, [*extents[1:], 1])

    def __str__(self) -> str:
        layout = f", strided<[{', '.join(map(spelled, self.strides))}], offset: {spelled(self.offset)}>"
        return (f"memref<{''.join(spelled(extent) + 'x' for extent in self.extents)}{self.base.element}"
                f"{layout * self.strided}{self.base.space()}>")

    def subview(self, rng: random.Random, name: str, index_below: Callable[[int], str]) -> tuple[View, str]:
        """A window with steps. The last offset may come from the data, and a row may lose its rank."""
        steps = [rng.choice([1, 1, 2, 3]) for _ in self.shape]
        firsts = [rng.randrange(min(extent, 3)) for extent in self.shape]
        sizes = [rng.randint(1, 2 * extent) for extent in self.shape]
        sizes = [min(size, (extent - first - 1) // step + 1)
                 for size, extent, first, step in zip(sizes, self.shape, firsts, steps)]
        symbol = index_below(firsts[-1] + 1) if rng.random() < 0.3 else ""
        starts: list[int | None] = [*firsts[:-1], None if symbol else firsts[-1]]
        kept = list(range(len(sizes)))
        if len(sizes) == 2 and sizes[1] > 1 and not self.base.edge and rng.random() < 0.25:
            sizes[0], kept = 1, [1]
        offsets = [self.offset, *map(product, starts, self.strides)]
        indices = [f"{'s' if start is None else start} + {f'i{kept.index(d)} * {step}' if d in kept else 0}"
                   for d, (start, step) in enumerate(zip(starts, steps))]
        view = View(self.base, name, [sizes[d] for d in kept], [sizes[d] for d in kept],
                    [product(self.strides[d], steps[d]) for d in kept],
                    None if None in offsets else sum(filter(None, offsets)), True,
                    [(indices, symbol), *self.maps])
        where = ", ".join(symbol if start is None else str(start) for start in starts)
        return view, f"memref.subview {self.name}[{where}] {sizes} {steps} : {self} to {view}"

    def transposed(self, name: str) -> tuple[View, str]:
        view = View(self.base, name, self.shape[::-1], self.extents[::-1], self.strides[::-1], self.offset,
                    True, [(["i1", "i0"], ""), *self.maps])
        return view, f"memref.transpose {self.name} (i, j) -> (j, i) : {self} to {view}"

    def collapsed(self, name: str) -> tuple[View, str]:
        height, width = self.shape
        view = View(self.base, name, [height * width], [product(*self.extents)], [1],
                    maps=[([f"i0 floordiv {width}", f"i0 mod {width}"], ""), *self.maps])
        return view, f"memref.collapse_shape {self.name} [[0, 1]] : {self} into {view}"

    def forgetful(self, name: str) -> tuple[View, str]:
        """The same elements, under a type that knows no extent."""
        unknown: list[int | None] = [None] * len(self.shape)
        view = replace(self, name=name, extents=unknown,
                       strides=self.strides if self.strided else [*unknown[1:], 1])
        return view, f"memref.cast {self.name} : {self} to {view}"

    def stock_indices(self, at: list[str], edge: str,
                      new_name: Callable[[], str]) -> tuple[list[str], list[str]]:
        """Lines that work out the indices in the base, and those indices, which are -1 outside the view."""
        lines: list[str] = []

        def emit(text: str) -> str:
            name = new_name()
            lines.append(f"{name} = {text}")
            return name

        if not self.maps:
            return lines, at
        nowhere, inside = emit("arith.constant -1 : index"), emit("arith.constant true")
        at = [edge_rule(emit, edge, index, extent) for index, extent in zip(at, self.shape)]
        for index, extent in zip(at, self.shape):
            within = emit(f"arith.cmpi ult, {index}, {emit(f'arith.constant {extent} : index')} : index")
            inside = emit(f"arith.andi {inside}, {within} : i1")
        for indices, symbol in self.maps:
            names, values = ", ".join(f"i{d}" for d in range(len(at))), ", ".join([*at, symbol or nowhere])
            at = [emit(f"affine.apply affine_map<({names}, s) -> ({index})>({values})") for index in indices]
        return lines, [emit(f"arith.select {inside}, {index}, {nowhere} : index") for index in at]
