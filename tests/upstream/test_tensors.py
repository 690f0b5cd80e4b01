"""Functions on tensors, and results, against numpy."""
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import error, input_flags, kernel, report, run, texel
from integration import capture

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])
A = np.random.default_rng(3).integers(-9, 10, (5, 7)).astype(np.float32)
PRELUDE = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5)) + """
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %h = tensor.dim %a, %c0 : !T
    %w = tensor.dim %a, %c1 : !T
    %empty = tensor.empty(%h, %w) : !T
"""
HELPERS = """
    func.func private @twice(%t: !T) -> !T {
      %r = arith.addf %t, %t : !T
      return %r : !T }
    func.func private @sum(%t: !T) -> f32 {
      %none = arith.constant dense<0.0> : tensor<f32>
      %all = linalg.reduce { arith.addf } ins(%t : !T) outs(%none : tensor<f32>) dimensions = [0, 1]
      %r = tensor.extract %all[] : tensor<f32>
      return %r : f32 }"""


def program(folder, body, result="!T"):
    return kernel(folder, f"""!T = tensor<?x?xf32>
        {HELPERS}
        func.func @f(%a: !T) -> {result} {{ {PRELUDE} {body}
          return %r : {result} }}""")


def softmax(a, axis):
    return np.exp(a) / np.exp(a).sum(axis, keepdims=True)


def replaced(a, where, values):
    a = a.copy()
    a[where] = values
    return a


def packed(a, rows, columns, padding):
    a = np.pad(a, [(0, -a.shape[0] % rows), (0, -a.shape[1] % columns)], constant_values=padding)
    return a.reshape(-1, rows, a.shape[1] // columns, columns).transpose(2, 0, 3, 1)


PACK = """%tall = arith.ceildivui %h, %c2 : index
    %wide = arith.ceildivui %w, %c3 : index
    %e = tensor.empty(%wide, %tall, %c3) : tensor<?x?x?x2xf32>
    %p = linalg.pack %a padding_value(%one : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
        inner_tiles = [%c3, 2] into %e : !T -> tensor<?x?x?x2xf32>
"""
# The body, which makes %r; what that should be; and its type, if not the input's.
CASES = {
    "the argument": ("%r = tensor.cast %a : !T to !T", A),
    "arithmetic": ("%s = math.absf %a : !T\n%r = arith.subf %s, %a : !T", abs(A) - A),
    "a selection": ("""%z = tensor.splat %zero[%h, %w] : !T
        %low = arith.cmpf olt, %a, %z : !T
        %r = arith.select %low, %z, %a : tensor<?x?xi1>, !T""", np.maximum(A, 0)),
    "an input is not written": ("""%f = linalg.fill ins(%one : f32) outs(%a : !T) -> !T
        %r = linalg.add ins(%f, %a : !T, !T) outs(%f : !T) -> !T""", A + 1),
    "an old value lives on": ("""%b = func.call @twice(%a) : (!T) -> !T
        %c = tensor.insert %one into %b[%c1, %c2] : !T
        %r = arith.subf %c, %b : !T""", replaced(0 * A, (1, 2), 1 - 2 * A[1, 2])),
    "a product": ("""%e = tensor.empty(%w, %h) : !T
        %t = linalg.transpose ins(%a : !T) outs(%e : !T) permutation = [1, 0]
        %z = tensor.splat %zero[%h, %h] : !T
        %r = linalg.matmul ins(%a, %t : !T, !T) outs(%z : !T) -> !T""", A @ A.T),
    "softmax of rows": ("%r = linalg.softmax dimension(1) ins(%a : !T) outs(%empty : !T) -> !T",
                        softmax(A, 1)),
    "softmax of columns": ("%r = linalg.softmax dimension(0) ins(%a : !T) outs(%a : !T) -> !T",
                           softmax(A, 0)),
    "pack": (PACK + "%r = tensor.cast %p : tensor<?x?x?x2xf32> to tensor<?x?x?x?xf32>", packed(A, 2, 3, 1),
             "tensor<?x?x?x?xf32>"),
    "unpack": (PACK + """%r = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
        inner_tiles = [%c3, 2] into %empty : tensor<?x?x?x2xf32> -> !T""", A),
    "pooling": ("""%in = tensor.expand_shape %a [[0, 1], [2]] output_shape [1, %h, %w]
            : !T into tensor<1x?x?xf32>
        %window = tensor.empty() : tensor<2xf32>
        %z = tensor.splat %zero[%w] : tensor<1x2x?xf32>
        %r = linalg.pooling_nwc_sum {strides = dense<3> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
            ins(%in, %window : tensor<1x?x?xf32>, tensor<2xf32>) outs(%z : tensor<1x2x?xf32>)
            -> tensor<1x2x?xf32>""", [A[[0, 3]] + A[[1, 4]]], "tensor<1x2x?xf32>"),
    "padding": ("""%r = tensor.pad %a low[1, %c0] high[%c2, 1] {
        ^bb0(%y: index, %x: index): tensor.yield %one : f32 } : !T to !T""",
                np.pad(A, [(1, 2), (0, 1)], constant_values=1)),
    "concatenation": ("""%b = func.call @twice(%a) : (!T) -> !T
        %r = tensor.concat dim(1) %a, %b : (!T, !T) -> !T""", np.hstack([A, 2 * A])),
    "a slice": ("%r = tensor.extract_slice %a[1, 0] [%c2, %c3] [2, 3] : !T to !T", A[1::2, ::3]),
    "overlapping slices": ("""%b = func.call @twice(%a) : (!T) -> !T
        %part = tensor.extract_slice %b[0, 0] [4, %w] [1, 1] : !T to tensor<4x?xf32>
        %r = tensor.insert_slice %part into %b[1, 0] [4, %w] [1, 1] : tensor<4x?xf32> into !T""",
                           2 * A[[0, 0, 1, 2, 3]]),
    "reshapes": ("""%b = func.call @twice(%a) : (!T) -> !T
        %r = tensor.collapse_shape %b [[0, 1]] : !T into tensor<?xf32>""", 2 * A.ravel(), "tensor<?xf32>"),
    "a computed shape": ("""%shape = tensor.from_elements %w, %h : tensor<2xindex>
        %r = tensor.reshape %a(%shape) : (!T, tensor<2xindex>) -> !T""", A.reshape(7, 5)),
    "indices": ("""%r = tensor.generate %w, %h { ^bb0(%y: index, %x: index):
        %v = tensor.extract %a[%x, %y] : !T
        tensor.yield %v : f32 } : !T""", A.T),
    "elements": ("""%v = tensor.extract %a[%c1, %c3] : !T
        %r = tensor.from_elements %v, %one : tensor<2x1xf32>""", [[A[1, 3]], [1]], "tensor<2x1xf32>"),
    "a constant": ("%r = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>", [3, 4], "tensor<2xf32>"),
    "a large constant": ("%r = arith.constant dense<2.0> : tensor<300x300xf32>", np.full((300, 300), 2),
                         "tensor<300x300xf32>"),
    "a scalar": ("%r = func.call @sum(%a) : (!T) -> f32", A.sum(), "f32"),
    "a vector": ("%r = vector.broadcast %one : f32 to vector<2xf32>", [1, 1], "vector<2xf32>"),
    "a sum feeds a pass": ("""%s = func.call @sum(%a) : (!T) -> f32
        %t = math.tanh %s : f32
        %r = linalg.fill ins(%t : f32) outs(%empty : !T) -> !T""", 0 * A + np.tanh(A.sum())),
    "a loop carries a tensor and a sum": ("""%r, %last = scf.for %i = %c0 to %c3 step %c1
        iter_args(%t = %a, %s = %one) -> (!T, f32) {
          %all = tensor.splat %s[%h, %w] : !T
          %u = arith.addf %t, %all : !T
          %v = tensor.extract %u[%c0, %c0] : !T
          scf.yield %u, %v : !T, f32 }""", A + 1 + 3 * (A[0, 0] + 1)),
    "a branch on a size": ("""%tall = arith.cmpi ugt, %h, %w : index
        %r = scf.if %tall -> !T { scf.yield %a : !T } else {
          %b = func.call @twice(%a) : (!T) -> !T
          scf.yield %b : !T }""", 2 * A),
    "a branch on a value": ("""%v = tensor.extract %a[%c0, %c0] : !T
        %same = arith.cmpf oeq, %v, %v : f32
        %b = scf.if %same -> !T {
          %d = func.call @twice(%a) : (!T) -> !T
          scf.yield %d : !T } else { scf.yield %a : !T }
        %r = linalg.add ins(%a, %b : !T, !T) outs(%empty : !T) -> !T""", 3 * A),
    "tiles in parallel": ("""%r = scf.forall (%y, %x) = (0, 0) to (%h, %w) step (2, 4)
            shared_outs(%o = %empty) -> !T {
          %m = affine.min affine_map<(y)[h] -> (2, h - y)>(%y)[%h]
          %n = affine.min affine_map<(x)[w] -> (4, w - x)>(%x)[%w]
          %tile = tensor.extract_slice %a[%y, %x] [%m, %n] [1, 1] : !T to !T
          %done = func.call @twice(%tile) : (!T) -> !T
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %done into %o[%y, %x] [%m, %n] [1, 1] : !T into !T } }""", 2 * A),
    "vectors of a tensor": ("""%v = vector.transfer_read %a[%c0, %c1], %zero : !T, vector<2x3xf32>
        %r = vector.transfer_write %v, %a[%c3, %c4] : vector<2x3xf32>, !T""",
                            replaced(A, np.s_[3:, 4:], A[:2, 1:4])),
}


@EVERYWHERE
@pytest.mark.parametrize("name", CASES)
def test_tensors(tmp_path, name, flags):
    body, want, *result = CASES[name]
    got = run(tmp_path, program(tmp_path, body, *result), {"a": A}, *flags, out="result0")
    assert got.shape == np.shape(want)
    assert_allclose(got, want, rtol=2e-5)


RESULTS = """!M = memref<?x?xf32>
    !I = memref<?x?xf32, #texel.image<format = r8>>
    func.func @f(%a: !M, %n: index) -> (!M, !M, !M, index, !I) {
      %c2 = arith.constant 2 : index
      %half = arith.constant 0.5 : f32
      %made = memref.alloc(%n, %c2) : !M
      linalg.fill ins(%half : f32) outs(%made : !M)
      %image = memref.alloc(%c2, %n) : !I
      linalg.fill ins(%half : f32) outs(%image : !I)
      return %made, %made, %a, %n, %image : !M, !M, !M, index, !I }"""


@EVERYWHERE
def test_the_program_sizes_its_results(tmp_path, flags):
    printed = [word for number in range(5) for word in ("--print", f"result{number}")]
    values = report("run", kernel(tmp_path, RESULTS), *input_flags(tmp_path, {"a": A}), "--set", "n=3",
                    *printed, *flags)["values"]
    for number, want in enumerate([np.full((3, 2), 0.5)] * 2 + [A, 3, np.full((2, 3), 128 / 255)]):
        assert_allclose(np.ravel(values[f"result{number}"]), np.ravel(want), rtol=1e-6)


def test_results_are_checked_and_compared(tmp_path):
    given = [kernel(tmp_path, RESULTS), *input_flags(tmp_path, {"a": A}), "--set", "n=3"]
    names = [f"result{number}" for number in range(5)]
    assert [output["name"] for output in report("check", *given)["rows"][0]["outputs"]] == names
    assert "result4" in texel("diff", *given, "-a", "--opt none", "-b", "--format result4=r32f").stdout
    interface = json.loads(texel("compile", given[0], "--emit", "interface").stdout)
    assert [result["name"] for result in interface["results"]] == names
    assert [argument["name"] for argument in interface["arguments"]] == ["a", "n"]
    assert "is a result" in error("run", *given, "--size", "result0=4x4")


def test_a_destination_needs_no_input(tmp_path):
    file = kernel(tmp_path, """!T = tensor<?x?xf32>
        func.func @f(%a: !T, %out: !T) -> !T {
          %r = linalg.transpose ins(%a : !T) outs(%out : !T) permutation = [1, 0]
          return %r : !T }""")
    assert_allclose(run(tmp_path, file, {"a": A}, out="result0"), A.T)


def test_a_name_stands_for_its_own_tensor_or_for_none(tmp_path):
    file = program(tmp_path, """%square = linalg.mul ins(%a, %a : !T, !T) outs(%empty : !T) -> !T
        %sum = linalg.add ins(%a, %square : !T, !T) outs(%empty : !T) -> !T
        %changed = tensor.insert %one into %sum[%c0, %c0] : !T
        %r = tensor.concat dim(0) %square, %changed : (!T, !T) -> !T""")
    assert_allclose(run(tmp_path, file, {"a": A}, out="square"), A * A)
    assert "sum" in error("run", file, *input_flags(tmp_path, {"a": A}), "--print", "sum")


def test_a_result_can_be_traced(tmp_path):
    file = program(tmp_path, "%r = linalg.mul ins(%a, %a : !T, !T) outs(%empty : !T) -> !T")
    trace = report("run", file, *input_flags(tmp_path, {"a": A}), "--trace", "result0=3,2")["trace"]
    assert float(trace["result"]) == A[2, 3] ** 2


@EVERYWHERE
def test_weights_in_a_resource(tmp_path, flags):
    file = kernel(tmp_path, f"""func.func @f() -> tensor<7xf32> {{
          %r = arith.constant dense_resource<row> : tensor<7xf32>
          return %r : tensor<7xf32> }}
        {{-# dialect_resources: {{ builtin: {{ row: "0x04000000{A[0].tobytes().hex()}" }} }} #-}}""")
    assert_allclose(run(tmp_path, file, {}, *flags, out="result0"), A[0])


@EVERYWHERE
@pytest.mark.parametrize("name", ["a product", "a loop carries a tensor and a sum", "a branch on a size"])
def test_what_upstream_has_bufferised_and_freed(tmp_path, name, flags):
    body, want = CASES[name]
    done = capture("mlir-opt", program(tmp_path, body), "--inline", "--convert-elementwise-to-linalg",
                   "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
                   "function-boundary-type-conversion=identity-layout-map", "--buffer-deallocation-pipeline")
    assert "memref<" in done.stdout and "tensor<" not in done.stdout, done.stderr
    got = run(tmp_path, kernel(tmp_path, done.stdout), {"arg0": A}, *flags, out="result0")
    assert_allclose(got, want)


@EVERYWHERE
def test_weights_larger_than_a_table(tmp_path, flags):
    weights = np.random.default_rng(4).integers(-99, 99, (3, 22000)).astype(np.int32)
    file = kernel(tmp_path, f"""!M = memref<3x22000xi32>
        memref.global "private" constant @weights : !M = dense<"0x{weights.tobytes().hex()}">
        func.func @f() -> !M {{
          %r = memref.get_global @weights : !M
          return %r : !M }}""")
    assert_allclose(run(tmp_path, file, {}, *flags, out="result0"), weights)
