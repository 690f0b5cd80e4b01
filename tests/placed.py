"""Kernels whose parameters and resources are placed as an engine would have them."""
from __future__ import annotations

import re
from typing import Any

import numpy as np
import numpy.typing as npt

Parameters = dict[str, tuple[str, str]]

#: `uniform Scene { mat3 turn; layout(row_major) mat2 skew; float taps[3]; bool on; Light lights[3]; }`,
#: where a Light is `{ vec3 colour; float range; vec2 at; }`. The offsets are those of std140.
STD140: Parameters = {
    name: (type, f'texel.block = "scene", texel.binding = [1, 2], texel.offset = {offset}'
           + f", texel.strides = {strides}" * bool(strides))
    for name, type, offset, strides in [
        ("turn", "3x3xf32", 0, [16, 4]), ("skew", "2x2xf32", 48, [4, 16]), ("taps", "3xf32", 80, [16]),
        ("on", "i1", 128, []), ("lights.colour", "3x3xf32", 144, [32, 4]),
        ("lights.range", "3xf32", 156, [32]),
        ("lights.at", "3x2xf32", 160, [32, 4])]}

#: By name: each parameter's vector, and its attributes.
LAYOUTS: dict[str, Parameters] = {
    "free": {"m": ("4x4xf32", ""), "taps": ("9xf32", ""), "one": ("1xi32", ""), "bones": ("2x3x4xf32", ""),
             "gain": ("f32", "")},
    "narrow": {"bytes": ("7xi8", ""), "halves": ("2x3xf16", ""), "longs": ("5xi64", ""),
               "flags": ("6xi1", "")},
    "std140": STD140,
    "scalar": {name: (type, f"texel.binding = [0, 7], texel.offset = {offset}" + more)
               for name, type, offset, more in [
                   ("a", "f32", 0, ""), ("b", "3xf32", 4, ""),
                   ("c", "2x3xf32", 16, ", texel.strides = [12, 4]"),
                   ("h", "f16", 42, ""), ("k", "i8", 45, "")]},
    "pushed": {"late": ("2xf32", "texel.offset = 40"), "m": ("2x2xf32", "texel.offset = 0"),
               "gain": ("f32", ""),
               "count": ("i32", "texel.constant_id = 3"), "scale": ("f32", "texel.constant_id = 0"),
               "on": ("i1", "texel.constant_id = 9")},
}


def copier(parameters: Parameters) -> tuple[str, list[str], npt.NDArray[Any]]:
    """A kernel that copies each parameter's lanes to a row of `dst`, by computed indices where there are
    several; the flags that set them; and what `dst` then holds."""
    rng = np.random.default_rng(len(parameters))
    out = f"memref<{len(parameters)}x24xf32>"
    want = np.zeros((len(parameters), 24), np.float32)
    arguments, flags, body = [f"%dst: {out}"], [], []
    for row, (name, (lanes, attributes)) in enumerate(parameters.items()):
        *sizes, scalar = lanes.split("x")
        shape = [int(size) for size in sizes]
        type = f"vector<{lanes}>" if shape else scalar
        values = rng.integers(-99, 99, int(np.prod(shape))) % (2 if scalar == "i1" else 1000)
        values = values - 1000 * (values > 500)
        want[row] = np.resize(values, 24)
        arguments.append(f"%{name}: {type}" + f" {{{attributes}}}" * bool(attributes))
        flags += ["--set", f"{name}={','.join(map(str, values))}"]
        lines = [f"%row# = arith.constant {row} : index"]
        for axis, size in enumerate(shape):
            lines += [f"%step#_{axis} = arith.constant {int(np.prod(shape[axis + 1:]))} : index",
                      f"%size#_{axis} = arith.constant {size} : index",
                      f"%far#_{axis} = arith.divui %x, %step#_{axis} : index",
                      f"%at#_{axis} = arith.remui %far#_{axis}, %size#_{axis} : index"]
        value = f"%{name}"
        if shape:
            position = ", ".join(f"%at#_{axis}" for axis in range(len(shape)))
            lines.append(f"%lane# = vector.extract {value}[{position}] : {scalar} from {type}")
            value = "%lane#"
        if scalar != "f32":
            conversion = {"f16": "extf", "i1": "uitofp"}.get(scalar, "sitofp")
            lines.append(f"%real# = arith.{conversion} {value} : {scalar} to f32")
            value = "%real#"
        lines.append(f"memref.store {value}, %dst[%row#, %x] : {out}")
        body += [re.sub("#", str(row), line) for line in lines]
    text = "\n  ".join([f"func.func @k({', '.join(arguments)}) attributes {{texel.grid = [24]}} {{",
                        "%x = gpu.global_id x", *body, "return\n}\n"])
    return text, flags, want


#: Two textures that share a sampler, in another set than the output and the parameters.
SAMPLED = """!In = memref<?x?xvector<4xf32>, #texel.image<edge = wrap, filter = nearest, mode = fetch>>
!Out = memref<?x?xvector<4xf32>, #texel.image<mode = read>>
func.func @k(%a: !In {texel.binding = [1, 0], texel.sampler = [1, 5]},
             %b: !In {texel.binding = [1, 1], texel.sampler = [1, 5]}, %dst: !Out {texel.binding = [0, 2]},
             %uv: vector<2xf32> {texel.default = [1.125, 0.375], texel.binding = [0, 0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %p = texel.sample %a, %uv : !In
  %q = texel.sample %b, %uv : !In
  %own = memref.load %a[%y, %x] : !In
  %sum = arith.addf %p, %q : vector<4xf32>
  %all = arith.addf %sum, %own : vector<4xf32>
  memref.store %all, %dst[%y, %x] : !Out
  return
}
"""
TEXTURES = dict(zip("ab", np.arange(128, dtype=np.float32).reshape(2, 4, 4, 4)))
SAMPLED_RESULT = TEXTURES["a"][1, 0] + TEXTURES["b"][1, 0] + TEXTURES["a"]
