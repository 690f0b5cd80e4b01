"""Vectors of any shape: what tests/agreement/vector_programs.py does not make, and the width of accesses."""
import re

import numpy as np
import pytest

from harness import error, input_flags, kernel, run, texel

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])
START = "%x = gpu.global_id x\n%y = gpu.global_id y\n" + "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in range(5)) + "%at = arith.muli %x, %c4 : index\n"


def ramp(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


@EVERYWHERE
def test_the_grid_has_an_invocation_for_each_wide_element(tmp_path, flags):
    source = kernel(tmp_path, f"""!M = memref<?x?xvector<2x5xf32>>
        func.func @k(%a: !M, %dst: !M) {{ {START}
          %t = memref.transpose %a (i, j) -> (j, i) : !M to memref<?x?xvector<2x5xf32>, strided<[1, ?]>>
          %v = memref.load %t[%y, %x] : memref<?x?xvector<2x5xf32>, strided<[1, ?]>>
          %root = math.absf %v : vector<2x5xf32>
          memref.store %root, %dst[%y, %x] : !M
          return }}""")
    a = ramp(11, 11, 2, 5)
    np.testing.assert_array_equal(run(tmp_path, source, {"a": -a}, *flags), a.transpose(1, 0, 2, 3))


@EVERYWHERE
def test_linalg_works_on_wide_elements(tmp_path, flags):
    source = kernel(tmp_path, """!M = memref<3xvector<8xf32>>
        func.func @k(%a: !M, %dst: !M) {
          %between = memref.alloc() : !M
          memref.copy %a, %between : !M to !M
          linalg.map { arith.mulf } ins(%a, %between : !M, !M) outs(%dst : !M)
          return }""")
    np.testing.assert_array_equal(run(tmp_path, source, {"a": ramp(3, 8)}, *flags), ramp(3, 8) ** 2)


@EVERYWHERE
@pytest.mark.parametrize("columns", [4, 9])
def test_a_type_cast_splits_a_vector_into_rows(tmp_path, columns, flags):
    """As upstream's convert-vector-to-scf leaves a transfer."""
    source = kernel(tmp_path, f"""func.func @k(%a: memref<3xNxf32>, %dst: memref<4xvector<Nxf32>>) {{ {START}
          %whole = vector.type_cast %a : memref<3xNxf32> to memref<vector<3xNxf32>>
          %v = memref.load %whole[] : memref<vector<3xNxf32>>
          %own = memref.alloca() : memref<vector<3xNxf32>>
          memref.store %v, %own[] : memref<vector<3xNxf32>>
          %rows = vector.type_cast %own : memref<vector<3xNxf32>> to memref<3xvector<Nxf32>>
          %row = memref.load %rows[%x] : memref<3xvector<Nxf32>>
          memref.store %row, %dst[%x] : memref<4xvector<Nxf32>>
          return }}""".replace("Nx", f"{columns}x"))
    a = ramp(3, columns)
    np.testing.assert_array_equal(run(tmp_path, source, {"a": a}, *flags), np.pad(a, [(0, 1), (0, 0)]))


def test_poison_stays_in_its_lanes_through_a_type_cast(tmp_path):
    source = kernel(tmp_path, """func.func @k(%a: memref<3xf32>, %dst: memref<3xf32>) {
          %c0 = arith.constant 0 : index
          %pad = ub.poison : f32
          %v = vector.transfer_read %a[%c0], %pad : memref<3xf32>, vector<4xf32>
          %own = memref.alloca() : memref<4xf32>
          vector.store %v, %own[%c0] : memref<4xf32>, vector<4xf32>
          %whole = vector.type_cast %own : memref<4xf32> to memref<vector<4xf32>>
          %again = memref.load %whole[] : memref<vector<4xf32>>
          vector.transfer_write %again, %dst[%c0] : vector<4xf32>, memref<3xf32>
          return }""")
    assert "poison" not in texel("run", source, "--in", "a=pattern:scene", "--device", "reference").stderr


@EVERYWHERE
def test_branches_and_helpers_carry_wide_vectors(tmp_path, flags):
    source = kernel(tmp_path, f"""!V = vector<2x3xf32>
        func.func private @doubled(%v: !V, %times: index) -> !V {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          cf.br ^test(%v, %times : !V, index)
        ^test(%now: !V, %left: index):
          %done = arith.cmpi eq, %left, %c0 : index
          %twice = arith.addf %now, %now : !V
          %fewer = arith.subi %left, %c1 : index
          cf.cond_br %done, ^end, ^test(%twice, %fewer : !V, index)
        ^end:
          return %now : !V }}
        func.func @k(%a: memref<2x3xf32>, %dst: memref<4x!V>) {{ {START}
          %v = affine.vector_load %a[0, 0] : memref<2x3xf32>, !V
          %r = func.call @doubled(%v, %x) : (!V, index) -> !V
          memref.store %r, %dst[%x] : memref<4x!V>
          return }}""")
    a = ramp(2, 3)
    np.testing.assert_array_equal(run(tmp_path, source, {"a": a}, *flags), [a * 2**n for n in range(4)])


@EVERYWHERE
@pytest.mark.parametrize("kind, scalar, neutral", [
    ("add", "f32", 0), ("mul", "f32", 1), ("minimumf", "f32", np.inf), ("maximumf", "f32", -np.inf),
    ("maxnumf", "f32", np.nan), ("mul", "i8", 1), ("and", "i8", -1), ("minui", "i8", -1),
    ("minsi", "i8", 127), ("maxsi", "index", -2**31), ("xor", "i8", 0)])
def test_a_reduction_of_no_lanes_is_neutral(tmp_path, kind, scalar, neutral, flags):
    source = kernel(tmp_path, f"""func.func @k(%a: memref<5x{scalar}>, %dst: memref<2x{scalar}>) {{ {START}
          %v = vector.load %a[%c0] : memref<5x{scalar}>, vector<5x{scalar}>
          %mask = vector.create_mask %x : vector<5xi1>
          %r = vector.mask %mask {{ vector.reduction <{kind}>, %v : vector<5x{scalar}> into {scalar} }}
              : vector<5xi1> -> {scalar}
          memref.store %r, %dst[%x] : memref<2x{scalar}>
          return }}""")
    a = np.arange(3, 8).astype({"f32": "f4", "i8": "i1", "index": "i4"}[scalar])
    np.testing.assert_array_equal(run(tmp_path, source, {"a": a}, *flags), [neutral, 3])


@EVERYWHERE
def test_no_axes_and_no_offsets_keep_every_lane(tmp_path, flags):
    source = kernel(tmp_path, """!V = vector<6xf32>
        func.func @k(%a: memref<!V>, %dst: memref<!V>) {
          %v = memref.load %a[] : memref<!V>
          %all = vector.extract_strided_slice %v {offsets = [], sizes = [], strides = []} : !V to !V
          %r = vector.multi_reduction <mul>, %all, %v [] : !V to !V
          memref.store %r, %dst[] : memref<!V>
          return }""")
    np.testing.assert_array_equal(run(tmp_path, source, {"a": ramp(6)}, *flags), ramp(6) ** 2)


def test_padding_is_no_finding_and_needs_no_guards(tmp_path):
    source = kernel(tmp_path, f"""func.func @k(%a: memref<2x3xf32>, %dst: memref<2x6xf32>)
          attributes {{texel.grid = [1, 2]}} {{ {START}
          %pad = arith.constant 9.0 : f32
          %left = arith.constant -2 : index
          %v = vector.transfer_read %a[%y, %left], %pad : memref<2x3xf32>, vector<8xf32>
          vector.transfer_write %v, %dst[%y, %c0] : vector<8xf32>, memref<2x6xf32>
          return }}""")
    expected = np.pad(ramp(2, 3), [(0, 0), (2, 1)], constant_values=9)
    np.testing.assert_array_equal(run(tmp_path, source, {"a": ramp(2, 3)}, "--unchecked"), expected)
    assert "out of range" not in texel("check", source, *input_flags(tmp_path, {"a": ramp(2, 3)})).stdout


QUADS = {
    "static": ("memref<3x8xf32>", "vector.load %a[%y, %at] : M, V", "vector.store %r, %dst[%y, %at] : M, V"),
    "dynamic": ("memref<?x?xf32>", "vector.load %a[%y, %at] : M, V", "vector.store %r, %dst[%y, %at] : M, V"),
    "transfer": ("memref<?x?xf32>", "vector.transfer_read %a[%y, %at], %zero : M, V",
                 "vector.transfer_write %r, %dst[%y, %at] : V, M"),
    "in place": ("memref<?x?xf32>", "vector.load %dst[%y, %at] : M, V",
                 "vector.store %r, %dst[%y, %at] : M, V"),
}


def quad_kernel(folder, name):
    memref, load, store = QUADS[name]
    return kernel(folder, f"""func.func @k(%a: M, %dst: M) attributes {{texel.grid = [4, 4]}} {{ {START}
          %zero = arith.constant 0.0 : f32
          %v = {load}
          %r = arith.addf %v, %v : V
          {store}
          return }}""".replace("M", memref).replace("V", "vector<4xf32>"))


def wide_accesses(source, *flags):
    """How many loads and stores of four floats there are."""
    text = texel("compile", source, "--opt", "speed", *flags).stdout
    pointers = set(re.findall(r"(%\w+) = OpAccessChain %_ptr_\w+_v4float", text))
    return [sum(pointer in pointers for pointer in re.findall(pattern, text))
            for pattern in (r"OpLoad %\w+ (%\w+)", r"OpStore (%\w+)")]


@pytest.mark.parametrize("name", QUADS)
def test_four_aligned_lanes_are_one_access(tmp_path, name):
    assert wide_accesses(quad_kernel(tmp_path, name), "--hoist", "off", "--coarsen", "1x1") == [1, 1]


@pytest.mark.parametrize("name, columns", [
    ("static", 8), *((name, columns) for name in list(QUADS)[1:] for columns in (8, 6))])
def test_quads_keep_to_the_range(tmp_path, name, columns):
    a = ramp(3, columns)
    np.testing.assert_array_equal(run(tmp_path, quad_kernel(tmp_path, name), {"a": a, "dst": a}), 2 * a)


def test_workgroup_memory_has_quads_too(tmp_path):
    source = kernel(tmp_path, f"""!Tile = memref<32xf32, 3>
        func.func @k(%a: memref<32xf32>, %dst: memref<32xf32>)
            attributes {{texel.grid = [8], texel.workgroup = [8]}} {{ {START}
          %tile = memref.alloc() : !Tile
          %v = vector.load %a[%at] : memref<32xf32>, vector<4xf32>
          vector.store %v, %tile[%at] : !Tile, vector<4xf32>
          gpu.barrier
          %next = arith.addi %at, %c4 : index
          %w = vector.load %tile[%next] : !Tile, vector<4xf32>
          vector.store %w, %dst[%at] : memref<32xf32>, vector<4xf32>
          return }}""")
    assert wide_accesses(source, "--hoist", "off") == [2, 2]
    np.testing.assert_array_equal(run(tmp_path, source, {"a": ramp(32)}), np.pad(ramp(32)[4:], (0, 4)))


@pytest.mark.parametrize("line, said", [
    ("%v = arith.constant dense<0.0> : vector<4097xf32>", "a vector may have 4096 lanes"),
    ("%v = ub.poison : vector<4000000000x4000000000x4xf32>", "a vector may have 4096 lanes"),
    ("%v = vector.broadcast %f : f32 to vector<[4]xf32>", "scalable"),
    ("%v = vector.transfer_read %a[%c0], %f : memref<8xf32>, vector<4xi32>", "not made of this memref's"),
    ("%v = vector.broadcast %f : f32 to vector<8xf32> %d = texel.fract %v : vector<8xf32>", "2 to 4"),
    ("%v = vector.broadcast %f : f32 to vector<2x2xf32> %w = vector.broadcast %f : f32 to vector<2xf32>"
     " %r = vector.multi_reduction <xor>, %v, %w [0] : vector<2x2xf32> to vector<2xf32>", "cannot combine"),
    ("%v = vector.broadcast %f : f32 to vector<8xf32>"
     " %r = vector.multi_reduction <add>, %v, %v [5] : vector<8xf32> to vector<8xf32>", "no dimension 5"),
    ("%v = vector.broadcast %f : f32 to vector<8xf32> %m = vector.create_mask %c0 : vector<2xi1> %r ="
     " vector.mask %m, %v { vector.yield %v : vector<8xf32> } : vector<2xi1> -> vector<8xf32>", "passthru"),
    ("%v = vector.broadcast %f : f32 to vector<64x64xf32> %r = vector.contract {indexing_maps = ["
     "affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],"
     ' iterator_types = ["parallel", "parallel", "reduction"]} %v, %v, %v'
     " : vector<64x64xf32>, vector<64x64xf32> into vector<64x64xf32>",
     "more than 200000 operations"),
])
def test_what_cannot_run_is_refused_at_its_line(tmp_path, line, said):
    source = kernel(tmp_path, f"""func.func @k(%a: memref<8xf32>, %f: f32) {{ %c0 = arith.constant 0 : index
        {line}
        return }}""")
    message = error("compile", source)
    assert said in message and "kernel.mlir:2:" in message
