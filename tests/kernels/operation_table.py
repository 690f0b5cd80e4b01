"""Runs a table of operations over arrays of operands, in one kernel."""
import numpy as np

from harness import kernel, run

DTYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64,
          "f16": np.float16, "f32": np.float32, "f64": np.float64}
BARE = ["--target", "vulkan1.0"]
DEVICE = ["--target", "device"]


def with_capabilities(*names):
    return ["--target", "vulkan1.2", "--cap=" + ",".join("+" + name for name in names)]


def run_table(folder, operands, rows, result, flags, lanes=1):
    """`operands` maps names to (type, values). Each row is MLIR that defines %r, of the type `result`, in
    which <T> stands for T or a vector of it. Gives the rows' results."""
    def shaped(scalar):
        return scalar if lanes == 1 else f"vector<{lanes}x{scalar}>"

    count = len(next(iter(operands.values()))[1])
    length = -(-count // lanes)
    out = f"memref<{len(rows)}x{length}x{shaped(result)}>"
    memrefs = {name: f"memref<{length}x{shaped(scalar)}>" for name, (scalar, _) in operands.items()}
    arguments = "".join(f"%{name}s: {memref}, " for name, memref in memrefs.items())
    lines = [f"func.func @table({arguments}%dst: {out}) attributes {{texel.grid = [{length}, 1, 1]}} {{",
             "%x = gpu.global_id x"]
    lines += [f"%{name} = memref.load %{name}s[%x] : {memref}" for name, memref in memrefs.items()]
    for number, row in enumerate(rows):
        for piece in set(part.split(">")[0] for part in row.split("<")[1:]):
            if piece[0] in "ifb" and piece[-1].isdigit():
                row = row.replace(f"<{piece}>", shaped(piece))
        lines += ["scf.execute_region {", *row.split(";"), f"%row = arith.constant {number} : index",
                  f"memref.store %r, %dst[%row, %x] : {out}", "scf.yield", "}"]
    inputs = {name + "s": np.resize(np.asarray(values, DTYPES[scalar]), (length, lanes)[:1 + (lanes > 1)])
              for name, (scalar, values) in operands.items()}
    got = run(folder, kernel(folder, "\n".join(lines + ["return", "}"])), inputs, *flags)
    return got.view(DTYPES[result]).reshape(len(rows), -1)[:, :count]
