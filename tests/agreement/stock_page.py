#!/usr/bin/python3
"""Writes docs/stock-mlir.md: small kernels, run with `--lowering stock` and with Texel's lowering."""
from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
TEXEL = os.environ.get("TEXEL", str(ROOT / "build/texel"))
NUMPY = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4"}
Array = npt.NDArray[Any]


@dataclass
class Case:
    """A kernel that loads %a and %b from two memrefs, computes %r, and stores it."""
    title: str
    #: The elements of the inputs and of the output.
    types: tuple[str, str]
    a: list[Any]
    b: list[Any]
    body: str
    right: Callable[[Array, Array], Array]
    flags: str = "--target vulkan1.1"
    #: How the memrefs' types are written, given the count and the element.
    inputs: str = "memref<{0}x{1}>"
    output: str = "memref<{0}x{1}>"
    store: str = "memref.store %r, %out[%x] : !Out"
    before: str = ""

    def source(self) -> str:
        return (
            f"!In = {self.inputs.format(len(self.a), self.types[0])}\n"
            f"!Out = {self.output.format(len(self.a), self.types[1])}\n{self.before}\n"
            'func.func @k(%as: !In, %bs: !In, %out: !Out) attributes {texel.grid = "as"} {\n'
            "%x = gpu.global_id x\n%a = memref.load %as[%x] : !In\n%b = memref.load %bs[%x] : !In\n"
            f"{self.body}\n{self.store}\nreturn\n}}\n"
        )

    def arrays(self) -> tuple[Array, Array]:
        dtype = NUMPY[re.sub(r"vector<\dx|>", "", self.types[0])]
        return np.array(self.a, dtype), np.array(self.b, dtype)


def on_indices(operation: str) -> str:
    return ("%i = index.casts %a : i32 to index\n%j = index.casts %b : i32 to index\n"
            f"%k = {operation} %i, %j\n%r = index.casts %k : index to i32")


def add(a: Array, b: Array) -> Array:
    total: Array = a + b
    return total


I32, F32 = ("i32", "i32"), ("f32", "f32")
ADD = "%r = arith.addf %a, %b : f32"
IMAGE = "memref<{0}x{1}, #spirv.storage_class<Image>>"
CASES = [
    Case("i8 to float, without Int8", ("i8", "f32"), [-56, 100], [3, 100],
         "%s = arith.addi %a, %b : i8\n%r = arith.sitofp %s : i8 to f32", add),
    Case("i8 compare, without Int8", ("i8", "i32"), [100, 7], [100, 2],
         "%s = arith.addi %a, %b : i8\n%c = arith.cmpi slt, %s, %a : i8\n%r = arith.extui %c : i1 to i32",
         lambda a, b: (a + b < a).astype(int)),
    Case("i16 shift, without Int16", ("i16", "i16"), [-32768, -1], [1, 15], "%r = arith.shrui %a, %b : i16",
         lambda a, b: a.view("u2") >> b),
    Case("i8 atomic, without Int8", ("i8", "i8"), [1, 2, 3, 4], [0] * 4, "", add,
         store="%old = memref.atomic_rmw addi %a, %out[%x] : (i8, !Out) -> i8"),
    Case("f16 buffer, without Float16", ("f16", "f16"), [1, 2048], [2, 1], "%r = arith.addf %a, %b : f16",
         add),
    Case(
        "`scf.for` with no iteration", I32, [0, 2], [9, 9],
        "%c0 = arith.constant 0 : i32\n%c1 = arith.constant 1 : i32\n"
        "%r = scf.for %i = %c0 to %a step %c1 iter_args(%s = %b) -> i32 : i32 {\n"
        "%n = arith.addi %s, %s : i32\nscf.yield %n : i32\n}", lambda a, b: b << a),
    Case("`index.floordivs`", I32, [-7, 7, -6], [2, -3, 3], on_indices("index.floordivs"), np.floor_divide),
    Case("`index.rems` of negatives", I32, [-7, 7], [2, -3], on_indices("index.rems"), np.fmod),
    Case("`(a + b) - b` in f32", F32, [1, 3], [1e8, 1e9],
         "%s = arith.addf %a, %b : f32\n%r = arith.subf %s, %b : f32", lambda a, b: (a + b) - b),
    Case("Buffer of `vector<3xf32>`", ("vector<3xf32>", ) * 2, [[1, 2, 3], [4, 5, 6]], [[1, 1, 1]] * 2,
         "%r = arith.addf %a, %b : vector<3xf32>", add),
    Case("`memref.dim` of a dynamic shape", I32, [1, 2], [3, 4],
         "%c0 = arith.constant 0 : index\n%n = memref.dim %as, %c0 : !In\n"
         "%r = arith.index_cast %n : index to i32", lambda a, b: np.full(2, len(a)), inputs="memref<?x{1}>"),
    Case("i64, without Int64", ("i64", "i64"), [2**32, -5], [3, 2**33], "%r = arith.muli %a, %b : i64",
         np.multiply),
    Case(
        "Constant global", I32, [1, 0], [0, 0],
        "%t = memref.get_global @table : memref<2xi32>\n%i = arith.index_cast %a : i32 to index\n"
        "%r = memref.load %t[%i] : memref<2xi32>", lambda a, b: np.array([5, 8])[a],
        before='memref.global "private" constant @table : memref<2xi32> = dense<[5, 8]>'),
    Case(
        "`alloca` with no memory space", I32, [1, 2], [0, 0],
        "%m = memref.alloca() : memref<2xi32>\nmemref.store %a, %m[%x] : memref<2xi32>\n"
        "%r = memref.load %m[%x] : memref<2xi32>", add),
    Case("Arithmetic on i1", ("i1", "i1"), [1, 1], [1, 0], "%r = arith.addi %a, %b : i1", np.logical_xor),
    Case("Unsigned i8 division, without Int8", ("i8", "i8"), [-56, 9], [3, 2], "%r = arith.divui %a, %b : i8",
         lambda a, b: a.view("u1") // b),
    Case("8-bit storage, without Int8", ("i8", "i8"), [1, 127], [2, 1], "%r = arith.addi %a, %b : i8", add,
         "--target vulkan1.2 --cap=+StorageBuffer8BitAccess"),
    Case("`scf.index_switch`", I32, [1, 5], [3, 4],
         "%r = scf.index_switch %x -> i32\ncase 0 { scf.yield %a : i32 }\ndefault { scf.yield %b : i32 }",
         lambda a, b: np.array([a[0], b[1]])),
    Case("Image of vectors", ("vector<2xf32>", ) * 2, [[1, 2]], [[3, 4]],
         "%r = arith.addf %a, %b : vector<2xf32>", add, inputs=IMAGE),
    Case("Store to an image", F32, [1, 2], [3, 4], ADD, add, output=IMAGE),
]

PAGE = """# Stock MLIR and Texel

`--lowering stock` sends a kernel through MLIR 22's own conversion to SPIR-V. Each row is a kernel of a few
lines, run both ways on {device}, for the target `vulkan1.1` unless it needs another.
NumPy gives the right values.

Stock MLIR is right on {right} of the {count}, **silently wrong** on {wrong}, and gives no result on the rest.
Texel is right on {ours}.

| Kernel | Right values | Stock MLIR | Texel |
|---|---|---|---|
{rows}

Where SPIR-V leaves a result undefined, another device may give other values.
`tests/agreement/stock_page.py` holds the kernels and writes this page.
To see the difference for a kernel of your own:

```sh
texel diff kernel.mlir --in src=input.npy -a '--lowering stock' -b ''
```
"""


def shown(values: Array) -> str:
    return " ".join(f"{value:g}" if isinstance(value, float) else str(int(value))
                    for value in values.ravel().tolist())


def outcome(case: Case, lowering: str, folder: Path) -> str:
    (folder / "k.mlir").write_text(case.source())
    for name, values in zip("ab", case.arrays()):
        np.save(folder / f"{name}.npy", values)
    command = [
        TEXEL, "run", "k.mlir", "--in", "as=a.npy", "--in", "bs=b.npy", "--out", "out=out.npy", "--lowering",
        lowering
    ]
    done = subprocess.run(command + case.flags.split(), cwd=folder, capture_output=True, text=True,
                          check=False)
    if done.returncode == 0:
        got = np.load(folder / "out.npy")
        return "right" if np.array_equal(got, case.right(*case.arrays())) else f"**wrong**: {shown(got)}"
    if "crashed" in done.stderr:
        return "crashes"
    if "mlir-opt crashes" in done.stderr:
        return "not tried, since it crashes `mlir-opt`"
    return "invalid SPIR-V" if "spirv-val" in done.stderr else "refused"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stock, ours = ([outcome(case, lowering, Path(folder)) for case in CASES]
                       for lowering in ("stock", "texel"))
    rows = [f"| {case.title} | {shown(case.right(*case.arrays()))} | {theirs} | {texel} |"
            for case, theirs, texel in zip(CASES, stock, ours)]
    device = json.loads(subprocess.check_output([TEXEL, "devices", "--json"]))["devices"][0]["name"]
    (ROOT / "docs/stock-mlir.md").write_text(
        PAGE.format(device=device, rows="\n".join(rows), count=len(CASES), right=stock.count("right"),
                    ours=ours.count("right"), wrong=sum("wrong" in result for result in stock)))


if __name__ == "__main__":
    main()
