#!/usr/bin/env python3
"""Holds the device to the reference on loads, stores and sampling, over format x kind x mode x target."""
from __future__ import annotations

import argparse
import itertools
import multiprocessing
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import Comparer
from kernel_model import Type

FORMATS = [
    f"{channels}{numbers}" for numbers in "32f 16f 16 8 16_snorm 8_snorm 32i 16i 8i 32ui 16ui 8ui".split()
    for channels in ("rgba", "rg", "r")
]
FORMATS += """r11f_g11f_b10f rgb10_a2 rgb10_a2ui srgba8 d16 d32f bc1 bc1_srgb bc2 bc2_srgb bc3 bc3_srgb
              bc4 bc4_snorm bc5 bc5_snorm bc6h bc6h_signed bc7 bc7_srgb""".split()
#: The kind's name in #texel.image, and a shape.
KINDS = {
    "1d": ("plain", [7]),
    "2d": ("plain", [5, 6]),
    "3d": ("plain", [4, 5, 6]),
    "1d_array": ("array", [3, 7]),
    "2d_array": ("array", [3, 5, 6]),
    "cube": ("cube", [6, 4, 4]),
    "cube_array": ("cube_array", [12, 4, 4]),
    "multisample": ("multisample", [4, 5, 6])
}
MODES = ["fetch", "read", "buffer"]
TARGETS = ["device", "vulkan1.0", "desktop", "android-2022"]


@dataclass(frozen=True)
class Case:
    format: str
    kind: str
    mode: str
    target: str


class ImageKernel:
    """Reads %src in every way that suits it, and fills %dst, with a random element, edge and filter."""

    def __init__(self, case: Case) -> None:
        rng = random.Random(repr(case))
        self.case = case
        self.kind, self.shape = KINDS[case.kind]
        self.is_integer = case.format.endswith("i")
        self.is_compressed = case.format.startswith("bc")
        self.is_decoded = self.is_compressed or "srgb" in case.format
        self.axes = len(self.shape) - (self.kind != "plain")
        self.element = Type(
            rng.choice(["i32", "i32", "i16", "i8"] if self.is_integer else ["f32", "f32", "f32", "f16"]),
            rng.choice([1, 2, 3, 4, 4, 4]))
        view = f"edge = {rng.choice(['zero', 'clamp', 'wrap', 'mirror'])}, " \
               f"filter = {'nearest' if self.is_integer or rng.random() < 0.3 else 'linear'}"
        extents = "".join(f"{extent if rng.random() < 0.3 else '?'}x" for extent in self.shape)
        space = f"#texel.image<format = {case.format}, kind = {self.kind}, {view}>"
        self.image = f"memref<{extents}{self.element}, {space}>"
        self.ids = ["%z", "%y", "%x"][-len(self.shape):]
        self.lines: list[str] = []
        self.slots = {"loads": 0, "samples": 0}
        self.load()
        if self.kind != "multisample":
            self.sample()
        if not self.is_compressed:
            self.store()

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, type: Type, *numbers: float) -> str:
        lanes = [str(float(number) if type.is_float else number) for number in numbers[:type.lanes]]
        return self.emit(
            f"arith.constant {lanes[0] if type.lanes == 1 else 'dense<[' + ', '.join(lanes) + ']>'} : {type}")

    def vector(self, scalar: str, lanes: list[str]) -> str:
        return lanes[0] if len(lanes) == 1 else self.emit(
            f"vector.from_elements {', '.join(lanes)} : {Type(scalar, len(lanes))}")

    def ramp(self, start: float, *slopes: float) -> str:
        """An f32 that changes along x, y and z."""
        value = self.constant(Type("f32"), start)
        for axis, slope in zip("xyz", slopes):
            step = self.emit(f"arith.mulf %f{axis}, {self.constant(Type('f32'), slope)} : f32")
            value = self.emit(f"arith.addf {value}, {step} : f32")
        return value

    def index(self, formula: str) -> str:
        return self.emit(f"affine.apply affine_map<(x, y, z) -> ({formula})>(%x, %y, %z)")

    def keep(self, buffer: str, operation: str, type: Type) -> None:
        value, scalar = self.emit(f"{operation} : !Image"), self.element.scalar
        for lane in range(type.lanes):
            part = self.emit(
                f"vector.extract {value}[{lane}] : {type.scalar} from {type}") if type.lanes > 1 else value
            if type.scalar != scalar:
                part = self.emit(f"arith.truncf {part} : f32 to {scalar}")
            slot = self.emit(f"arith.constant {self.slots[buffer]} : index")
            self.lines.append(f"memref.store {part}, %{buffer}[{slot}, %z, %y, %x] : !Results")
            self.slots[buffer] += 1

    def load(self) -> None:
        """Indices run past both ends, and levels past the last."""
        at = ", ".join(
            self.index(f"{id[1]} * 2 - 3" if id == "%x" else f"{id[1]} * 2 - 1") for id in self.ids)
        self.keep("loads", f"memref.load %src[{at}]", self.element)
        if self.kind == "multisample":
            return
        level = self.index("(x + y + z) mod 4")
        offset = self.constant(Type("i32", self.axes), -1, 0, -1)
        self.keep("loads", f"texel.fetch %src[{', '.join(self.ids)}] level {level} offset {offset}",
                  self.element)

    def sample(self) -> None:
        """Coordinates keep clear of the borders between texels, where a device may choose either."""
        is_cube = self.kind.startswith("cube")
        if is_cube:
            point = [
                self.ramp(-1.03, 0.71, 0.013),
                self.ramp(0.97, 0.019, -0.67),
                self.ramp(-1.21, 0.011, 0.017, 0.43)
            ]
        else:
            extents = self.shape[::-1][:self.axes]
            point = [
                self.ramp(-1.3125 / extent, *[0] * axis, 1.75 / extent) for axis, extent in enumerate(extents)
            ]
        lookup = f"%src, {self.vector('f32', point)}" + (f" layer {self.index('x + z - 1')}"
                                                         if "array" in self.kind else "")
        offset = "" if is_cube else f" offset {self.constant(Type('i32', self.axes), 2, -1, 1)}"
        quarter = self.constant(Type("f32"), 0.25)
        self.keep("samples", f"texel.sample {lookup}{offset}", self.element)
        self.keep("samples", f"texel.sample {lookup} lod {self.ramp(-1, 1)} bias {quarter} min_lod {quarter}",
                  self.element)
        if not is_cube:
            across = self.constant(Type("f32", self.axes), 2 / self.shape[-1], 0, 0)
            # Devices differ on gradients that are not at right angles.
            down = self.constant(Type("f32", self.axes), 0, 1 / self.shape[-min(2, self.axes)], 0)
            self.keep("samples", f"texel.sample {lookup} grad {across}, {down}", self.element)
        compares = not self.is_integer and not self.is_decoded and self.case.kind != "3d"
        # At a cube's corner, hardware may compare before it averages.
        compares &= not is_cube or self.case.mode == "buffer"
        depth = f" compare less {self.ramp(0.2113, 0.0871)}" if compares else ""
        if compares:
            self.keep("samples", f"texel.sample {lookup}{depth}", Type("f32"))
        # Which integer stands in for the missing texel at a cube's corner is left to the device.
        if self.axes == 2 and not (is_cube and self.is_integer):
            four = Type(self.element.scalar, 4)
            self.keep("samples", f"texel.gather {lookup} component {self.element.lanes - 1}{offset}", four)
            if not is_cube:
                self.keep("samples",
                          f"texel.gather {lookup}{depth} offsets [[0, 0], [-2, 1], [3, 0], [1, -1]]",
                          Type("f32", 4) if compares else four)

    def store(self) -> None:
        """Values run past the range of the narrower formats."""
        lanes = [self.ramp(-1.2 + 0.31 * lane, 0.377, 0.0931, 0.0113) for lane in range(self.element.lanes)]
        scalar = self.element.scalar
        if self.is_integer:
            scale = self.constant(Type("f32"), 100003)
            lanes = [
                self.emit(f"arith.fptosi {self.emit(f'arith.mulf {lane}, {scale} : f32')} : f32 to i32")
                for lane in lanes
            ]
        if scalar[1:] != "32":
            lanes = [
                self.emit(f"arith.trunc{scalar[0]} {lane} : {scalar[0]}32 to {scalar}") for lane in lanes
            ]
        self.lines.append(f"memref.store {self.vector(scalar, lanes)}, %dst[{', '.join(self.ids)}] : !Image")

    def source(self) -> str:
        ids = "".join(
            f"  %{axis} = gpu.global_id {axis}\n  %i{axis} = arith.index_cast %{axis} : index to i32\n"
            f"  %f{axis} = arith.sitofp %i{axis} : i32 to f32\n" for axis in "xyz")
        return (f"!Image = {self.image}\n!Results = memref<?x?x?x?x{self.element.scalar}>\n"
                'func.func @images(%src: !Image, %dst: !Image, %loads: !Results, %samples: !Results)\n'
                f'    attributes {{texel.grid = "src"}} {{\n{ids}' +
                "".join(f"  {line}\n" for line in self.lines) + "  return\n}\n")

    def inputs(self) -> list[dict[str, Any]]:
        grid = [1] * (3 - len(self.shape)) + self.shape
        return [{
            "shape": self.shape,
            "levels": 1 if self.kind == "multisample" else 3,
            "seed": 1
        }, {
            "shape": self.shape
        }, *({
            "shape": [max(count, 1), *grid]
        } for count in self.slots.values())]

    def tolerances(self) -> dict[str, float]:
        """Hardware filters with 8 bits of fraction, and decodes BC and sRGB roughly."""
        if self.is_integer:
            return {}
        rounding = 1e-3 if self.element.scalar == "f16" else 1e-5
        decoding = 0.04 if self.is_compressed else 0.004 if self.is_decoded else 0
        filtering = 0 if self.case.mode == "buffer" and not self.is_compressed else 0.02
        return {"loads": rounding + decoding, "samples": 2 * rounding + decoding + filtering,
                "dst": 0.01 if self.is_decoded else 0}


def all_cases() -> list[Case]:
    """Vulkan has no compressed 1D or multisampled images, and no 3D depth images."""
    return [Case(*case) for case in itertools.product(FORMATS, KINDS, MODES, TARGETS)
            if not re.match(r"bc\S* (1d|multi)|d\S* 3d", " ".join(case))]


def covering_cases() -> list[Case]:
    """Every format in every mode, and every kind in every mode on every target."""
    cases = all_cases()
    random.Random(0).shuffle(cases)
    seen: set[tuple[str, ...]] = set()
    chosen = []
    for needed in (2, 1):
        for case in cases:
            pairs = {(case.format, case.mode), (case.kind, case.mode, case.target)}
            if len(pairs - seen) >= needed:
                seen |= pairs
                chosen.append(case)
    return chosen


def check(cases: list[Case], folder: Path) -> list[str]:
    faults = []
    with Comparer() as comparer:
        for case in cases:
            kernel, flags = ImageKernel(case), f"--mode {case.mode} --target {case.target}"
            outcome = comparer.compare(kernel.source(), kernel.inputs(), [flags], kernel.tolerances())
            if fault := outcome.error or outcome.faults[0]:
                folder.mkdir(parents=True, exist_ok=True)
                path = folder / f"{case.format}-{case.kind}-{case.mode}-{case.target}.mlir"
                path.write_text(f"{kernel.source()}// {flags}\n// {kernel.inputs()}\n// {fault}\n")
                faults.append(f"{path}: {fault}")
                print(faults[-1], flush=True)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every combination, not a covering set")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("mismatches"), help="the folder for mismatches")
    options = parser.parse_args()
    cases = all_cases() if options.all else covering_cases()
    with multiprocessing.Pool(options.jobs) as pool:
        results = pool.starmap(check,
                               [(cases[job::options.jobs], options.out) for job in range(options.jobs)])
    print(f"{len(cases)} cases, {sum(map(len, results))} mismatches")
    return int(any(results))


if __name__ == "__main__":
    sys.exit(main())
