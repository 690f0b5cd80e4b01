"""What a pipeline or a whole-image function does between its passes, against numpy and Python."""
import math

import numpy as np
import pytest

from harness import error, kernel, run, texel

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])

COUNT_UP = """func.func private @count_up(%m: memref<4xi32>) {
    %x = gpu.global_id x
    %old = memref.load %m[%x] : memref<4xi32>
    %one = arith.constant 1 : i32
    %new = arith.addi %old, %one : i32
    memref.store %new, %m[%x] : memref<4xi32>
    return }
"""


def computed_on_the_host(folder, kind, body, a, b, flags):
    """The value %r of host code that takes %a and %b."""
    source = kernel(folder, f"""func.func private @put(%v: {kind}, %dst: memref<{kind}>) {{
          memref.store %v, %dst[] : memref<{kind}>
          return }}
        func.func @host(%a: {kind}, %b: {kind}, %dst: memref<{kind}>) attributes {{texel.pipeline}} {{
          {body}
          func.call @put(%r, %dst) : ({kind}, memref<{kind}>) -> ()
          return }}""")
    return run(folder, source, {}, "--set", f"a={a}", "--set", f"b={b}", *flags).item()


@EVERYWHERE
@pytest.mark.parametrize("kind, operation", [("i32", "arith.ceildivui %a, %b : i32"),
                                             ("index", "index.ceildivu %a, %b")])
@pytest.mark.parametrize("a, b", [(-3, 4), (8, 4), (5, -1)])
def test_unsigned_division_rounds_up(tmp_path, kind, operation, a, b, flags):
    expected = -(-(a % 2**32) // (b % 2**32))
    assert computed_on_the_host(tmp_path, kind, f"%r = {operation}", a, b, flags) == expected


@EVERYWHERE
@pytest.mark.parametrize("name, a, b, expected", [
    ("minimumf", "nan", 1, math.nan), ("maximumf", 1, "nan", math.nan), ("minimumf", 2, 1, 1.0),
    ("maximumf", 2, 1, 2.0), ("minimumf", "-0.0", 0, -0.0), ("minimumf", 0, "-0.0", -0.0),
    ("maximumf", "-0.0", 0, 0.0), ("maximumf", 0, "-0.0", 0.0)])
def test_minimum_and_maximum_keep_nan_and_order_zeros(tmp_path, name, a, b, expected, flags):
    body = f"%r = arith.{name} %a, %b : f32"
    assert repr(computed_on_the_host(tmp_path, "f32", body, a, b, flags)) == repr(expected)


@EVERYWHERE
def test_a_loop_counts_unsigned(tmp_path, flags):
    body = """%step = arith.constant 30 : i8
        %zero = arith.constant 0 : i8
        %r = scf.for unsigned %i = %a to %b step %step iter_args(%bits = %zero) -> i8 : i8 {
          %next = arith.xori %bits, %i : i8
          scf.yield %next : i8 }"""
    assert computed_on_the_host(tmp_path, "i8", body, 100, 200 - 256, flags) % 256 == 100 ^ 130 ^ 160 ^ 190


@EVERYWHERE
def test_what_the_host_cannot_compute_goes_to_the_kernel(tmp_path, flags):
    body = "%half = arith.truncf %a toward_zero : f32 to f16\n%r = arith.extf %half : f16 to f32"
    assert computed_on_the_host(tmp_path, "f32", body, 1.0009, 0, flags) == 1


CODES = np.array([[[0, 51, 102, 255], [255, 204, 153, 0]]])
COPIES = {
    "another format of one size": ("vector<4xf32>", "rgba8", "rgba8_snorm", CODES / 255,
                                   np.round(CODES / 255 * 127) / 127),
    "a wider format": ("vector<4xf32>", "rgba8", "rgba32f", CODES / 255, CODES / 255),
    "a buffer": ("f32", "rg16f", None, np.array([[1.5, -2]]), np.array([[1.5, -2]])),
}


@EVERYWHERE
@pytest.mark.parametrize("name", COPIES)
def test_a_copy_keeps_values_and_not_bits(tmp_path, name, flags):
    element, first, second, values, expected = COPIES[name]
    source = kernel(tmp_path, f"""!In = memref<1x2x{element}, #texel.image<format = {first}>>
        !Out = memref<1x2x{element}{f", #texel.image<format = {second}>" if second else ""}>
        func.func @host(%src: !In, %dst: !Out) attributes {{texel.pipeline}} {{ {CONSTANTS}
          %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%image = %src) -> !In {{
            scf.yield %image : !In }}
          memref.copy %last, %dst : !In to !Out
          return }}""")
    np.testing.assert_allclose(run(tmp_path, source, {"src": values.astype(np.float32)}, *flags), expected,
                               atol=1e-6)


@EVERYWHERE
def test_a_kernel_beside_a_store_runs_over_its_grid(tmp_path, flags):
    source = kernel(tmp_path, COUNT_UP + f"""
        func.func @host(%dst: memref<4xi32>) attributes {{texel.pipeline}} {{ {CONSTANTS}
          %ten = arith.constant 10 : i32
          scf.for %i = %c0 to %c2 step %c1 {{
            memref.store %ten, %dst[%i] : memref<4xi32>
            func.call @count_up(%dst) : (memref<4xi32>) -> () }}
          return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == [12, 11, 2, 2]


@pytest.mark.parametrize("opening", [
    """%flag = memref.load %dst[%c1] : memref<4xi32>
       %again = arith.cmpi eq, %flag, %flag : i32
       scf.if %again {""",
    "scf.parallel (%i) = (%c0) to (%c1) step (%c1) {"], ids=["a loaded flag", "a parallel loop"])
def test_the_device_cannot_launch_a_kernel(tmp_path, opening):
    source = kernel(tmp_path, COUNT_UP + f"""
        func.func @host(%dst: memref<4xi32>) attributes {{texel.pipeline}} {{ {CONSTANTS}
          {opening}
            func.call @count_up(%dst) : (memref<4xi32>) -> () }}
          return }}""")
    assert "host code" in error("run", source)


@EVERYWHERE
def test_an_argument_may_bear_the_name_of_another_position(tmp_path, flags):
    source = kernel(tmp_path, f"""!Out = memref<1x2xf32, #texel.image<format = r32f>>
        !In = memref<1x2xf32, #texel.image<format = r8>>
        func.func @host(%arg0: !Out, %arg1: !In) {{ {CONSTANTS}
          scf.parallel (%x) = (%c0) to (%c2) step (%c1) {{
            %v = memref.load %arg1[%c0, %x] : !In
            %sum = arith.addf %v, %v : f32
            memref.store %sum, %arg0[%c0, %x] : !Out }}
          return }}""")
    values = np.array([[0.2, 1]], np.float32)
    np.testing.assert_allclose(run(tmp_path, source, {"arg1": values}, *flags, out="arg0"), 2 * values, 1e-6)


@EVERYWHERE
def test_a_name_beats_a_position(tmp_path, flags):
    source = kernel(tmp_path, """!Image = memref<1xf32, #texel.image>
        func.func @k(%arg1: !Image, %dst: !Image) {
          %x = gpu.global_id x
          %third = arith.constant 0.333 : f32
          memref.store %third, %arg1[%x] : !Image
          memref.store %third, %dst[%x] : !Image
          return }""")
    assert run(tmp_path, source, {}, "--format", "arg1=r16f", *flags) == np.float32(0.333)
    assert run(tmp_path, source, {}, "--format", "arg1=r16f", *flags, out="arg1") == np.float16(0.333)


@EVERYWHERE
def test_an_affine_loop_calls_a_helper_once_a_turn(tmp_path, flags):
    source = kernel(tmp_path, f"""func.func private @take(%m: memref<4xindex>, %i: index) -> index {{
          %v = memref.load %m[%i] : memref<4xindex>
          return %v : index }}
        func.func private @add(%m: memref<4xindex>, %i: index, %n: index) {{
          %old = memref.load %m[%i] : memref<4xindex>
          %new = arith.addi %old, %n : index
          memref.store %new, %m[%i] : memref<4xindex>
          return }}
        func.func @host(%dst: memref<4xindex>) {{ {CONSTANTS}
          affine.for %i = 0 to 3 {{
            %v = func.call @take(%dst, %i) : (memref<4xindex>, index) -> index
            %next = arith.addi %i, %c1 : index
            %n = arith.addi %v, %next : index
            func.call @add(%dst, %next, %n) : (memref<4xindex>, index, index) -> () }}
          return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == [0, 1, 3, 6]


ROW = "memref<?xi32, strided<[1], offset: ?>>"
WRAPPED = "memref<64xi32, #texel.image<edge = wrap>>"
RECURRENCES = {
    "a second view": ("memref<64xi32>", f"""
        %v = memref.subview %dst[%c1] [%n] [1] : memref<64xi32> to {ROW}
        affine.for %i = 0 to 63 {{
          %old = affine.load %dst[%i] : memref<64xi32>
          %new = arith.addi %old, %one : i32
          affine.store %new, %v[%i] : {ROW} }}"""),
    "a view that moves": ("memref<64xi32>", f"""
        affine.for %i = 0 to 63 {{
          %v = memref.subview %dst[%i] [%n] [1] : memref<64xi32> to {ROW}
          %w = memref.subview %dst[%c1] [%n] [1] : memref<64xi32> to {ROW}
          %old = affine.load %v[0] : {ROW}
          %new = arith.addi %old, %one : i32
          affine.store %new, %w[%i] : {ROW} }}"""),
    "an edge that wraps": (WRAPPED, f"""
        affine.for %i = 1 to 64 {{
          %old = affine.load %dst[%i + 63] : {WRAPPED}
          %new = arith.addi %old, %one : i32
          affine.store %new, %dst[%i] : {WRAPPED} }}"""),
}


@EVERYWHERE
@pytest.mark.parametrize("name", RECURRENCES)
def test_an_affine_recurrence_runs_in_order(tmp_path, name, flags):
    memref, loop = RECURRENCES[name]
    source = kernel(tmp_path, f"""func.func @host(%dst: {memref}) {{ {CONSTANTS}
          %one = arith.constant 1 : i32
          %n = arith.constant 63 : index
          {loop}
          return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == list(range(64))


NESTS = {
    "affine": "affine.for %y = 0 to 3 { affine.for %x = 0 to 4 { BODY } }",
    "parallel": """scf.parallel (%y) = (%c0) to (%c3) step (%c1) {
                     %width = arith.addi %c2, %c2 : index
                     scf.parallel (%x) = (%c0) to (%width) step (%c1) { BODY } }""",
}


@pytest.mark.parametrize("name", NESTS)
def test_nested_independent_loops_make_one_grid(tmp_path, name):
    body = """%a = affine.load %src[%y - 1, %x + 1] : !Image
        %b = affine.load %dst[%y, %x] : !Image
        %sum = arith.addf %a, %b : f32
        affine.store %sum, %dst[%y, %x] : !Image"""
    if name == "parallel":
        body = """%up = arith.subi %y, %c1 : index
            %right = arith.addi %x, %c1 : index
        """ + body.replace("affine", "memref").replace("%y - 1, %x + 1", "%up, %right")
    source = kernel(tmp_path, f"""!Image = memref<3x4xf32, #texel.image<edge = clamp>>
        func.func @host(%src: !Image, %dst: !Image) {{ {CONSTANTS}
          {NESTS[name].replace("BODY", body)}
          return }}""")
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values, "dst": values}),
                                  values + np.pad(values, 1, "edge")[:3, 2:])
    assert "OpLoopMerge" not in texel("compile", source).stdout


def test_memrefs_that_turn_out_to_be_one_are_refused(tmp_path):
    source = kernel(tmp_path, """func.func private @copy(%from: memref<4xi32>, %to: memref<4xi32>) {
          %x = gpu.global_id x
          %v = memref.load %from[%x] : memref<4xi32>
          memref.store %v, %to[%x] : memref<4xi32>
          return }
        func.func @host(%src: memref<4xi32>, %dst: memref<4xi32>, %same: i1) attributes {texel.pipeline} {
          %from = arith.select %same, %dst, %src : memref<4xi32>
          func.call @copy(%from, %dst) : (memref<4xi32>, memref<4xi32>) -> ()
          return }""")
    values = np.arange(4, dtype=np.int32)
    assert run(tmp_path, source, {"src": values}, "--set", "same=0").tolist() == [0, 1, 2, 3]
    said = error("run", source, "--in", f"src={tmp_path}/in-src.npy", "--set", "same=1")
    assert ":8:" in said and "'dst' twice" in said
