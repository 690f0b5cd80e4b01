"""Programs written for upstream's runners. What they print is held against mlir-runner's own output."""
import re

import numpy as np
import pytest

from harness import TEXEL, error, kernel, report, run, texel
from integration import Verdict, capture, judge

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
TO_LLVM = ["--convert-linalg-to-loops", "--convert-vector-to-scf", "--expand-realloc",
           "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf", "--convert-vector-to-llvm",
           "--convert-to-llvm", "--reconcile-unrealized-casts"]
LIBRARIES = ",".join(f"/usr/lib/llvm-22/lib/libmlir_{name}_utils.so" for name in ["runner", "c_runner"])


def main(folder, body, more=""):
    return kernel(folder, f"""{more}
        func.func private @printMemrefF32(memref<*xf32>)
        func.func private @printMemrefI64(memref<*xi64>)
        func.func @main() {{ {CONSTANTS} {body}
          return }}""")


def without_addresses(text):
    return re.sub(r"base@ = \w+", "", text)


COUNTED = """%m = memref.alloc(%c2) : memref<?x3x4xf32>
    linalg.generic {indexing_maps = [affine_map<(z, y, x) -> (z, y, x)>],
                    iterator_types = ["parallel", "parallel", "parallel"]} outs(%m : memref<?x3x4xf32>) {
    ^bb0(%old: f32):
      %y = linalg.index 1 : index
      %x = linalg.index 2 : index
      %i = affine.apply affine_map<(y, x) -> (y * 1000001 - x)>(%y, %x)
      %n = arith.index_cast %i : index to i32
      %v = arith.sitofp %n : i32 to f32
      linalg.yield %v : f32 }
"""
PRINTS = {
    "scalars": ("""%i = arith.constant -5000000000 : i64
        %b = arith.constant true
        %byte = arith.constant -3 : i8
        %d = arith.constant 1.0e-300 : f64
        %h = arith.constant 1.1 : f16
        vector.print %i : i64
        vector.print %b : i1 punctuation <comma>
        vector.print %byte : i8 punctuation <no_punctuation>
        vector.print str " 100%d \\"so\\"\\n"
        vector.print %h : f16
        vector.print %c4 : index
        vector.print %d : f64""", ""),
    "scalar helpers": ("""%i = arith.constant -1 : i64
        func.call @printU64(%i) : (i64) -> ()
        func.call @printNewline() : () -> ()""",
                       "func.func private @printU64(i64)\nfunc.func private @printNewline()"),
    "vectors": ("""%v = arith.constant dense<[[1.5, 0x7F800000, -0.0], [1.0e9, 0.1, 3.0]]> : vector<2x3xf32>
        vector.print %v : vector<2x3xf32>
        %i = arith.constant dense<[-1, 2]> : vector<2xi16>
        %u = vector.bitcast %i : vector<2xi16> to vector<2xui16>
        vector.print %u : vector<2xui16>""", ""),
    "a memref": (COUNTED + """%all = memref.cast %m : memref<?x3x4xf32> to memref<*xf32>
        func.call @printMemrefF32(%all) : (memref<*xf32>) -> ()""", ""),
    "a view": (COUNTED + """%v = memref.subview %m[1, 1, 0] [1, 2, 2] [1, 1, 3]
            : memref<?x3x4xf32> to memref<2x2xf32, strided<[4, 3], offset: 16>>
        %all = memref.cast %v : memref<2x2xf32, strided<[4, 3], offset: 16>> to memref<*xf32>
        func.call @printMemrefF32(%all) : (memref<*xf32>) -> ()""", ""),
    "bytes": ("""%m = memref.alloc() : memref<2xi8>
        %letter = arith.constant 84 : i8
        linalg.fill ins(%letter : i8) outs(%m : memref<2xi8>)
        %all = memref.cast %m : memref<2xi8> to memref<*xi8>
        func.call @printMemrefI8(%all) : (memref<*xi8>) -> ()""",
              "func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}"),
    "before and after": ("""%m = memref.alloca() : memref<i64>
        %all = memref.cast %m : memref<i64> to memref<*xi64>
        scf.for %i = %c0 to %c3 step %c1 {
          %n = arith.index_cast %i : index to i64
          linalg.fill ins(%n : i64) outs(%m : memref<i64>)
          func.call @printMemrefI64(%all) : (memref<*xi64>) -> () }""", ""),
    "helpers and open loops": ("""%end = scf.while (%i = %c1) : (index) -> index {
          %more = arith.cmpi ult, %i, %c4 : index
          scf.condition(%more) %i : index
        } do { ^bb0(%i: index):
          %next = func.call @double(%i) : (index) -> index
          scf.yield %next : index }
        %again = func.call @double(%end) : (index) -> index""", """func.func @double(%i: index) -> index {
          vector.print %i : index
          %r = arith.addi %i, %i : index
          return %r : index }"""),
    "growing memory": ("""%m = memref.alloc() : memref<2xindex>
        memref.store %c3, %m[%c1] : memref<2xindex>
        %more = memref.realloc %m(%c4) : memref<2xindex> to memref<?xindex>
        %v = memref.load %more[%c1] : memref<?xindex>
        %size = memref.dim %more, %c0 : memref<?xindex>
        vector.print %v : index
        vector.print %size : index""", ""),
}


@EVERYWHERE
@pytest.mark.parametrize("name", PRINTS)
def test_prints_are_upstreams(tmp_path, name, flags):
    file = main(tmp_path, *PRINTS[name])
    lowered = capture("mlir-opt", file, *TO_LLVM)
    stock = capture("mlir-runner", "-e", "main", "--entry-point-result=void", f"--shared-libs={LIBRARIES}",
                    text=lowered.stdout)
    assert stock.stdout, lowered.stderr + stock.stderr
    assert without_addresses(texel("run", file, *flags).stdout) == without_addresses(stock.stdout)


def test_prints_are_checked_and_reported(tmp_path):
    file = main(tmp_path, "%v = arith.constant 2.5 : f32\nvector.print %v : f32")
    assert report("run", file)["printed"] == "2.5\n"
    outputs = report("check", file)["rows"][0]["outputs"]
    assert [output["name"] for output in outputs] == ["printed", "printed_f32"]


def test_too_much_printing_is_said(tmp_path):
    said = texel("run", main(tmp_path, """%many = arith.constant 1100000 : index
        %n = arith.addi %many, %c1 : index
        vector.print %c2 : index
        %open = memref.alloc(%n) : memref<?xf32>
        %long = memref.cast %open : memref<?xf32> to memref<*xf32>
        func.call @printMemrefF32(%long) : (memref<*xf32>) -> ()"""), "--device", "reference")
    assert said.stdout == "2\n" and "printed more than a run keeps" in said.stderr


ASYNC = """!M = memref<8xi32>
    !Shared = memref<4xi32, #gpu.address_space<workgroup>>
    func.func private @square(%v: i32) -> i32 {
      %r = arith.muli %v, %v : i32
      return %r : i32 }
    func.func @f(%a: !M, %dst: !M, %bias: i32) { CONSTANTS
      %seven = arith.constant 7 : i32
      %t0 = gpu.wait async
      %in, %t1 = gpu.alloc async [%t0] () : !M
      %out, %t2 = gpu.alloc async [%t1] () : !M
      %t3 = gpu.memcpy async [%t2] %in, %a : !M, !M
      %t4 = gpu.memset async [%t2] %out, %seven : !M, i32
      %half = memref.subview %out[4] [4] [1] : !M to memref<4xi32, strided<[1], offset: 4>>
      %t5 = gpu.launch async [%t3, %t4] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%shared : !Shared) {
        %v = memref.load %in[%x] : !M
        %s = func.call @square(%v) : (i32) -> i32
        memref.store %s, %shared[%x] : !Shared
        gpu.barrier
        %mirror = arith.subi %c3, %x : index
        %w = memref.load %shared[%mirror] : !Shared
        %r = arith.addi %w, %bias : i32
        memref.store %r, %half[%x] : memref<4xi32, strided<[1], offset: 4>>
        gpu.terminator }
      %t6 = gpu.memcpy async [%t5] %dst, %out : !M, !M
      %t7 = gpu.dealloc async [%t6] %in : !M
      gpu.wait [%t7]
      return }""".replace("CONSTANTS", CONSTANTS)


@EVERYWHERE
def test_a_launch_with_its_own_memory_and_tokens(tmp_path, flags):
    inputs = {"a": np.arange(8, dtype=np.int32)}
    got = run(tmp_path, kernel(tmp_path, ASYNC), inputs, "--set", "bias=100", *flags)
    assert got.tolist() == [7, 7, 7, 7, 109, 104, 101, 100]


def wide_launch(limits):
    return f"""module attributes {{spirv.target_env = #spirv.target_env<
          #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>,
          #spirv.resource_limits<{limits}>>}} {{
        func.func @main() {{ {CONSTANTS}
          %n = arith.constant 256 : index
          %dst = memref.alloc() : memref<256xindex>
          gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
              threads(%x, %y, %z) in (%sx = %n, %sy = %c1, %sz = %c1) {{
            memref.store %x, %dst[%x] : memref<256xindex>
            gpu.terminator }}
          return }} }}"""


def test_only_stated_limits_bind(tmp_path):
    assert run(tmp_path, kernel(tmp_path, wide_launch("")), {}).tolist() == list(range(256))
    assert "192" in error("run", kernel(tmp_path, wide_launch("max_compute_workgroup_invocations = 192")))


def test_an_unstated_subgroup_size_is_the_devices(tmp_path):
    file = kernel(tmp_path, """module attributes {spirv.target_env = #spirv.target_env<
          #spirv.vce<v1.3, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
        func.func @k(%dst: memref<64xindex>) {
          %x = gpu.global_id x
          %size = gpu.subgroup_size : index
          memref.store %size, %dst[%x] : memref<64xindex>
          return } }""")
    assert run(tmp_path, file, {}).tolist() == run(tmp_path, file, {}, "--device", "reference").tolist()


def test_a_main_that_shows_nothing_shows_its_times(tmp_path):
    assert len(re.findall(r" time: \d+us\n", texel("run", kernel(tmp_path, wide_launch(""))).stdout)) == 3


def printer(name, number):
    return f"func.func @{name}() {{\n%n = arith.constant {number} : i32\nvector.print %n : i32\nreturn }}\n"


@EVERYWHERE
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_one_of_several_modules(tmp_path, line_end, flags):
    text = "// -----\n".join([printer("main", 1), printer("main", 2), printer("other", 3), "nonsense\n"])
    file = kernel(tmp_path, text.replace("\n", line_end))
    assert texel("run", file, "--module", 2, *flags).stdout == "2\n"
    assert texel("run", file, "--kernel", "other", *flags).stdout == "3\n"
    assert "into 4 modules; pick one with --module" in error("run", file, *flags)
    assert "kernel.mlir:16:1: error" in error("run", file, "--module", 4, *flags)
    assert "has only 4" in error("run", file, "--module", 5, *flags)


def test_a_transform_script_is_left_out_aloud(tmp_path):
    said = texel("run", kernel(tmp_path, printer("main", 1) + """
      module attributes {transform.with_named_sequence} {
        transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
          // }
          %0 = transform.structured.match ops{["}"]} in %root : (!transform.any_op) -> !transform.any_op
          transform.yield } }"""))
    assert said.stdout == "1\n" and "kernel.mlir:7:9: warning: transform scripts are not run" in said.stderr


@pytest.mark.parametrize("line, words", [
    ("%r = tosa.abs %t : (tensor<2xf32>) -> tensor<2xf32>", "--tosa-to-linalg"),
    ('%r = "tosa.abs"(%t) : (tensor<2xf32>) -> tensor<2xf32>', "--tosa-to-linalg"),
    ("%r = tensor.empty() : tensor<2xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>",
     "--sparsification"),
    ("%r = llvm.mlir.constant(1 : i32) : i32", "no pass leads back"),
    ("%r = ub.poison : !llvm.ptr", "no pass leads back"),
    ("%r = arith.constant dense<1.0> : vector<[4]xf32>", "scalable vector"),
    ("%r = arith.truncf %t : tensor<2xf32> to tensor<2xf8E5M2>", "--arith-emulate-unsupported-floats"),
    ("scf.forall (%i) in (2) { vector.print %i : index }", "use gpu.printf"),
    ("%r = tensor.bitcast %t : tensor<2xf32> to tensor<2xi32>", "has no rule")])
def test_refusals_have_a_place_and_a_way_out(tmp_path, line, words):
    said = error("run", kernel(tmp_path, f"func.func @f(%t: tensor<2xf32>) {{\n{line}\nreturn }}"), "--in",
                 "t=pattern:zero")
    assert "kernel.mlir:2:" in said and words in said


@pytest.mark.parametrize("wanted, verdict", [(7, Verdict.PASSED), (8, Verdict.WRONG)])
def test_the_script_reads_run_and_check_lines(tmp_path, wanted, verdict):
    file = kernel(tmp_path, f"// RUN: mlir-runner -e entry\n// CHECK: {wanted}\n" + printer("entry", 7)
                  + printer("main", 8))
    assert judge(TEXEL, file, [])[0] == verdict
