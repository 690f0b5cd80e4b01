"""Runs generated kernels with stock MLIR on the CPU, many in one process.

Stock MLIR leaves an access out of range undefined, so each memref becomes a global of scalars behind
functions that check the range. All the arithmetic and the control flow is the very text that Texel gets.

There are no barriers either. Each exchange through workgroup memory has a slot for every invocation, and the
grid runs once more for each exchange, so that the last round reads only right values. Only that round writes.
"""
from __future__ import annotations

import math
import os
import re
import subprocess
from pathlib import Path

from kernel_model import Kernel, Memref, edge_rule

TOOLS = Path(os.environ.get("TEXEL_MLIR_TOOLS", "/usr/lib/llvm-22/bin"))
PASSES = ["--arith-expand", "--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm",
          "--reconcile-unrealized-casts"]
ATOMICS = {"maxs": "maxsi", "mins": "minsi", "maxu": "maxui", "minu": "minui"}


def storage(memref: Memref) -> str:
    return f"memref<{math.prod(memref.shape) * memref.element.lanes}x{memref.element.scalar}>"


def definition(symbol: str, memref: Memref) -> str:
    values = f"[{', '.join(map(memref.element.literal, memref.lanes))}]" if memref.lanes else "0"
    return f'memref.global "private" {symbol} : {storage(memref)} = dense<{values}>\n'


def addressing(symbol: str, memref: Memref, edge: str) -> str:
    """From %i0 and %i1 to %memory, %inside and each lane's %at."""
    lines = [f"%memory = memref.get_global {symbol} : {storage(memref)}",
             "%inside0 = arith.constant true", "%flat0 = arith.constant 0 : index"]

    def emit(text: str) -> str:
        lines.append(f"%t{len(lines)} = {text}")
        return f"%t{len(lines) - 1}"

    for d, extent in enumerate(memref.shape):
        index = edge_rule(emit, edge, f"%i{d}", extent)
        lines += [
            f"%n{d} = arith.constant {extent} : index", f"%in{d} = arith.cmpi ult, {index}, %n{d} : index",
            f"%inside{d + 1} = arith.andi %inside{d}, %in{d} : i1",
            f"%flat{d + 1} = affine.apply affine_map<(f, j) -> (f * {extent} + j)>(%flat{d}, {index})"
        ]
    rank, lanes = len(memref.shape), memref.element.lanes
    lines += [
        f"%at{lane} = affine.apply affine_map<(f) -> (f * {lanes} + {lane})>(%flat{rank})"
        for lane in range(lanes)
    ]
    return "\n".join([*lines, f"cf.cond_br %inside{rank}, ^inside, ^outside", "^inside:\n"])


def accessor(kernel: Kernel, access: str, memref: Memref) -> str:
    element, lanes = memref.element, range(memref.element.lanes)
    indices = ", ".join(f"%i{d}: index" for d in range(len(memref.shape)))
    head = f"func.func private @{kernel.name}_{access}_{memref.name}({indices}"
    body = addressing(f"@{kernel.name}_{memref.name}", memref, memref.edge if access == "load" else "")
    body += "".join(f"%old{lane} = memref.load %memory[%at{lane}] : {storage(memref)}\n" for lane in lanes)
    if access == "load":
        zero = "false" if element.scalar == "i1" else f"{element.literal(0)} : {element.scalar}"

        def whole(name: str, parts: list[str]) -> str:
            joined = f"{name} = vector.from_elements {', '.join(parts)} : {element}\n" if len(
                parts) > 1 else ""
            return f"{joined}return {name if joined else parts[0]} : {element}\n"

        return (
            f"{head}) -> {element} {{\n{body}{whole('%all', [f'%old{lane}' for lane in lanes])}^outside:\n"
            f"%nothing = arith.constant {zero}\n{whole('%none', ['%nothing'] * element.lanes)}}}\n")
    for lane in lanes:
        value = f"%new{lane}"
        if access != "store":
            body += f"{value} = arith.{ATOMICS.get(access, access)} %old0, %value : {element}\n"
        elif element.lanes > 1:
            body += f"{value} = vector.extract %value[{lane}] : {element.scalar} from {element}\n"
        else:
            value = "%value"
        body += f"memref.store {value}, %memory[%at{lane}] : {storage(memref)}\n"
    return f"{head}, %value: {element}) {{\n{body}return\n^outside:\nreturn\n}}\n"


def outputs_of(kernel: Kernel) -> list[Memref]:
    return [kernel.memrefs[-1], kernel.seen()]


def size_of(memref: Memref) -> int:
    return math.prod(memref.shape) * memref.element.lanes * memref.element.lane_bytes


def program(kernel: Kernel) -> str:
    """A function that runs the grid, and writes the outputs' bytes to standard output."""
    name, seen, body = kernel.name, kernel.seen(), kernel.body(stock=True)
    memrefs = {memref.name: memref for memref in kernel.memrefs}
    text = "".join(definition(f"@{name}_{memref.name}", memref) for memref in kernel.memrefs)
    text += f'memref.global "private" @{name}_seen : {seen} = dense<0>\n{kernel.helpers()}'
    exchanges = [statement.exchange for statement in kernel.statements if statement.exchange]
    text += "".join(exchanges)
    width, height = (math.ceil(extent / size) * size
                     for extent, size in zip((kernel.width, kernel.height), kernel.workgroup or (1, 1)))
    for access, memref_name in sorted(set(re.findall(rf"@{name}_([a-z]+)_(\w+)\(", body))):
        text += accessor(kernel, access, memrefs[memref_name])
    text += f"func.func private @{name}_point(%x: index, %y: index, %live: i1) {{\n"
    text += f"%seen = memref.get_global @{name}_seen : {seen}\n"
    for value, lanes in kernel.parameters:
        literal = ", ".join(map(value.type.literal, lanes))
        suffix = "" if str(value.type) == "i1" else f" : {value.type}"
        text += f"{value} = arith.constant {f'dense<[{literal}]>' if len(lanes) > 1 else literal}{suffix}\n"
    text += (
        f"{body}return\n}}\nfunc.func private @{name}() {{\n"
        f"affine.for %round = 0 to {len(exchanges) + 1} {{\n"
        f"affine.for %y = 0 to {height} {{\naffine.for %x = 0 to {width} {{\n"
        f"%room = affine.min affine_map<(r, y, x) -> (r - {len(exchanges)}, {kernel.height - 1} - y, "
        f"{kernel.width - 1} - x)>(%round, %y, %x)\n"
        "%zero = arith.constant 0 : index\n%live = arith.cmpi sge, %room, %zero : index\n"
        f"func.call @{name}_point(%x, %y, %live) : (index, index, i1) -> ()\n}}\n}}\n}}\n"
        "%stdout = arith.constant 1 : i32\n")
    for memref in outputs_of(kernel):
        m, type = f"%{memref.name}", str(seen) if memref.name == "seen" else storage(memref)
        text += (f"{m} = memref.get_global @{name}_{memref.name} : {type}\n"
                 f"{m}_at = memref.extract_aligned_pointer_as_index {m} : {type} -> index\n"
                 f"{m}_size = arith.constant {size_of(memref)} : index\n"
                 f"func.call @write(%stdout, {m}_at, {m}_size) : (i32, index, index) -> index\n")
    return text + "return\n}\n"


def run(kernels: list[Kernel], level: str = "-O0") -> list[dict[str, bytes]]:
    """Each kernel's outputs. Raises CalledProcessError if a tool fails."""
    calls = "".join(f"func.call @{kernel.name}() : () -> ()\n" for kernel in kernels)
    text = ("func.func private @write(i32, index, index) -> index\n" + "".join(map(program, kernels))
            + f"func.func @main() {{\n{calls}return\n}}\n")
    lowered = subprocess.run(
        [TOOLS / "mlir-opt", "--mlir-disable-threading", "--lower-affine", *PASSES, "--emit-bytecode"],
        input=text.encode(), capture_output=True, check=True).stdout
    # This library has the conversions to bf16 that LLVM's code calls.
    helpers = next(TOOLS.parent.glob("lib/libmlir_float16_utils.so*"))
    data = subprocess.run(
        [TOOLS / "mlir-runner", level, "--entry-point-result=void", f"--shared-libs={helpers}"],
        input=lowered, capture_output=True, check=True).stdout
    results = []
    for kernel in kernels:
        outputs = {}
        for memref in outputs_of(kernel):
            outputs[memref.name], data = data[:size_of(memref)], data[size_of(memref):]
        results.append(outputs)
    return results
