"""Views, control flow, whole-image loops and host code, against numpy."""
import numpy as np
import pytest

from harness import error, kernel, run, texel

IDS = "%x = gpu.global_id x\n%y = gpu.global_id y\n" + "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in range(5))
GRID = np.arange(24, dtype=np.int32).reshape(4, 6)
EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])


def padded(values, shape):
    out = np.zeros(shape, values.dtype)
    rows, columns = min(shape[0], values.shape[0]), min(shape[1], values.shape[1])
    out[:rows, :columns] = values[:rows, :columns]
    return out


VIEWS = {
    "transpose": ("%v = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi32> to TYPE",
                  "memref<?x?xi32, strided<[1, ?]>>", GRID.T),
    "strided": ("%v = memref.subview %a[%c1, %c0] [%c2, %c3] [%c2, %c2] : memref<?x?xi32> to TYPE",
                "memref<?x?xi32, strided<[?, ?], offset: ?>>", GRID[1::2, ::2]),
    "past the parent": ("%v = memref.subview %a[%c3, %c4] [%c3, %c4] [1, 1] : memref<?x?xi32> to TYPE",
                        "memref<?x?xi32, strided<[?, 1], offset: ?>>", GRID[3:, 4:]),
    "reshaped": ("""%flat = memref.collapse_shape %a [[0, 1]] : memref<?x?xi32> into memref<?xi32>
                    %v = memref.expand_shape %flat [[0, 1]] output_shape [%c3, 8]
                        : memref<?xi32> into TYPE""",
                 "memref<?x8xi32>", GRID.reshape(3, 8)),
}


@EVERYWHERE
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_has_its_own_range(tmp_path, name, flags):
    view, view_type, expected = VIEWS[name]
    source = kernel(tmp_path, f"""func.func @k(%a: memref<?x?xi32>, %dst: memref<7x9xi32>) {{ {IDS} {view}
        %n = memref.load %v[%y, %x] : TYPE
        memref.store %n, %dst[%y, %x] : memref<7x9xi32>
        return }}""".replace("TYPE", view_type))
    np.testing.assert_array_equal(run(tmp_path, source, {"a": GRID}, *flags), padded(expected, (7, 9)))


@EVERYWHERE
def test_loops_swap_memrefs(tmp_path, flags):
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<8xi32>) {{ {IDS}
        %p = memref.alloca() : memref<i32>
        %q = memref.alloca() : memref<i32>
        %one = arith.constant 1 : i32
        memref.store %one, %p[] : memref<i32>
        memref.store %one, %q[] : memref<i32>
        %last:2 = scf.for %i = %c0 to %x step %c1 iter_args(%a = %p, %b = %q) -> (memref<i32>, memref<i32>) {{
          %m = memref.load %a[] : memref<i32>
          %n = memref.load %b[] : memref<i32>
          %sum = arith.addi %m, %n : i32
          memref.store %sum, %a[] : memref<i32>
          scf.yield %b, %a : memref<i32>, memref<i32>
        }}
        %v = memref.load %last#0[] : memref<i32>
        memref.store %v, %dst[%x] : memref<8xi32>
        return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == [1, 1, 2, 3, 5, 8, 13, 21]


@EVERYWHERE
def test_branches_make_a_loop_with_two_exits(tmp_path, flags):
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<8xindex>) {{ {IDS}
          cf.br ^test(%x, %c0 : index, index)
        ^test(%n: index, %steps: index):
          cf.switch %zero : i32, [default: ^choose]
        ^choose:
          %done = arith.cmpi ule, %n, %c1 : index
          cf.cond_br %done, ^store, ^halve
        ^halve:
          %five = arith.addi %c4, %c1 : index
          %skip = arith.cmpi eq, %n, %five : index
          %half = arith.shrui %n, %c1 : index
          %more = arith.addi %steps, %c1 : index
          cf.cond_br %skip, ^leave, ^test(%half, %more : index, index)
        ^store:
          memref.store %steps, %dst[%x] : memref<8xindex>
          return
        ^leave:
          return }}""".replace("cf.br ^test", "%zero = arith.constant 0 : i32\ncf.br ^test"))
    assert run(tmp_path, source, {}, *flags).tolist() == [0, 0, 1, 1, 2, 0, 2, 2]


def test_a_counter_does_not_wrap_past_its_bound(tmp_path):
    source = kernel(tmp_path, """func.func @k(%dst: memref<i32>) {
        %low = arith.constant 2147483640 : i32
        %high = arith.constant 2147483647 : i32
        %step = arith.constant 5 : i32
        %last = scf.for %i = %low to %high step %step iter_args(%seen = %step) -> i32 : i32 {
          scf.yield %i : i32
        }
        memref.store %last, %dst[] : memref<i32>
        return }""")
    assert run(tmp_path, source, {}) == 2147483645


def test_invocations_keep_what_a_loops_test_loaded(tmp_path):
    source = kernel(tmp_path, f"""func.func @k(%a: memref<8xindex>, %dst: memref<8xindex>) {{ {IDS}
        %found:2 = scf.while (%i = %x) : (index) -> (index, index) {{
          %v = memref.load %a[%i] : memref<8xindex>
          %small = arith.cmpi ult, %v, %c4 : index
          scf.condition(%small) %i, %v : index, index
        }} do {{ ^bb0(%i: index, %v: index):
          %next = arith.addi %i, %c1 : index
          scf.yield %next : index }}
        memref.store %found#1, %dst[%x] : memref<8xindex>
        return }}""")
    values = np.array([0, 1, 9, 2, 3, 0, 5, 7], np.int32)
    assert run(tmp_path, source, {"a": values}).tolist() == [9, 9, 9, 5, 5, 5, 5, 7]


def test_contended_atomics_each_give_their_old_value(tmp_path):
    source = kernel(tmp_path, """func.func @k(%dst: memref<40xf32>, %total: memref<f32>) {
        %x = gpu.global_id x
        %one = arith.constant 1.0 : f32
        %old = memref.atomic_rmw addf %one, %total[] : (f32, memref<f32>) -> f32
        memref.store %old, %dst[%x] : memref<40xf32>
        return }""")
    assert sorted(run(tmp_path, source, {})) == list(range(40))


def test_a_loop_with_no_exit_gives_no_result(tmp_path):
    source = kernel(tmp_path, """func.func @k(%dst: memref<i1>) {
        %true = arith.constant true
        scf.while : () -> () { scf.condition(%true) } do { scf.yield }
        memref.store %true, %dst[] : memref<i1>
        return }""")
    assert f"{source}:3:" in error("run", source, "--device", "llvmpipe")


def test_parameters_spill_past_the_push_constants(tmp_path):
    parameters = "".join(f", %p{i}: vector<4xi32> {{texel.default = [{i}, 1, 2, 3]}}" for i in range(12))
    sums = "".join(f"%s{i + 1} = arith.addi %s{i}, %p{i} : vector<4xi32>\n" for i in range(12))
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<vector<4xi32>>{parameters}) {{
        %s0 = arith.constant dense<0> : vector<4xi32>
        {sums}
        memref.store %s12, %dst[] : memref<vector<4xi32>>
        return }}""")
    assert run(tmp_path, source, {}, "--target", "vulkan1.0").tolist() == [66, 12, 24, 36]


A = np.arange(20, dtype=np.float32).reshape(4, 5)
B = np.arange(15, dtype=np.float32).reshape(5, 3) - 6
MATRICES = "%a: memref<4x5xf32>, %b: memref<5x3xf32>"
WHOLE_IMAGE = {
    "matmul": ("4x3", "linalg.matmul ins(%a, %b : memref<4x5xf32>, memref<5x3xf32>) outs(%dst : OUT)", A @ B),
    "transpose": ("5x4", "linalg.transpose ins(%a : memref<4x5xf32>) outs(%dst : OUT) permutation = [1, 0]",
                  A.T),
    "fill and conv_2d": (
        "3x3", """%one = arith.constant 1.0 : f32
        linalg.fill ins(%one : f32) outs(%dst : OUT)
        %w = memref.subview %b[0, 0] [2, 3] [1, 1] : memref<5x3xf32> to memref<2x3xf32, strided<[3, 1]>>
        linalg.conv_2d ins(%a, %w : memref<4x5xf32>, memref<2x3xf32, strided<[3, 1]>>) outs(%dst : OUT)""",
        1 + np.array([[(A[y:y + 2, x:x + 3] * B[:2]).sum() for x in range(3)] for y in range(3)])),
    "affine with a dependence": (
        "4x5", """affine.for %y = 0 to 4 { affine.for %x = 1 to 5 {
          %left = affine.load %dst[%y, %x - 1] : OUT
          %v = affine.load %a[%y, %x] : memref<4x5xf32>
          %sum = arith.addf %left, %v : f32
          affine.store %sum, %dst[%y, %x] : OUT } }""", A.cumsum(1) - A[:, :1]),
    "a parallel sum that a later loop uses": (
        "4x5", """%0 = arith.constant 0 : index
        %1 = arith.constant 1 : index
        %5 = arith.constant 5 : index
        %zero = arith.constant 0.0 : f32
        %sum = scf.parallel (%i) = (%0) to (%5) step (%1) init (%zero) -> f32 {
          %v = memref.load %a[%1, %i] : memref<4x5xf32>
          scf.reduce(%v : f32) { ^bb0(%left: f32, %right: f32):
            %both = arith.addf %left, %right : f32
            scf.reduce.return %both : f32 } }
        linalg.fill ins(%sum : f32) outs(%dst : OUT)""", np.full((4, 5), A[1].sum())),
    "forall with a loaded scale": (
        "4x5", """%zero = arith.constant 0 : index
        %scale = memref.load %b[%zero, %zero] : memref<5x3xf32>
        scf.forall (%y, %x) = (1, 0) to (4, 5) step (2, 1) {
          %v = memref.load %a[%y, %x] : memref<4x5xf32>
          %scaled = arith.mulf %v, %scale : f32
          memref.store %scaled, %dst[%y, %x] : OUT }""", A * B[0, 0] * [[0], [1], [0], [1]]),
}


@EVERYWHERE
@pytest.mark.parametrize("name", WHOLE_IMAGE)
def test_whole_image_loops(tmp_path, name, flags):
    shape, body, expected = WHOLE_IMAGE[name]
    text = f"func.func @k({MATRICES}, %dst: OUT) {{\n{body}\nreturn }}".replace("OUT", f"memref<{shape}xf32>")
    np.testing.assert_array_equal(run(tmp_path, kernel(tmp_path, text), {"a": A, "b": B}, *flags), expected)


@EVERYWHERE
def test_a_pipeline_launches_upstream_kernels(tmp_path, flags):
    source = kernel(tmp_path, """module attributes {gpu.container_module} {
      gpu.module @kernels {
        gpu.func @add(%dst: memref<8xindex>, %n: index) kernel {
          %x = gpu.global_id x
          %lane = gpu.thread_id x
          %old = memref.load %dst[%x] : memref<8xindex>
          %step = arith.muli %lane, %n : index
          %new = arith.addi %old, %step : index
          memref.store %new, %dst[%x] : memref<8xindex>
          gpu.return
        }
      }
      func.func @effect(%dst: memref<8xindex>, %rounds: index) attributes {texel.pipeline} {
        %1 = arith.constant 1 : index
        %2 = arith.constant 2 : index
        %3 = arith.constant 3 : index
        scf.for %i = %1 to %rounds step %1 {
          gpu.launch_func @kernels::@add blocks in (%2, %1, %1) threads in (%3, %1, %1)
              args(%dst : memref<8xindex>, %i : index)
        }
        return
      } }""")
    assert run(tmp_path, source, {}, "--set", "rounds=4", *flags).tolist() == [0, 6, 12, 0, 6, 12, 0, 0]


def test_a_reduction_into_a_narrow_format_rounds_at_each_step(tmp_path):
    source = kernel(tmp_path, """func.func @k(%a: memref<1x3xf32>, %dst: memref<1xf32, #texel.image>) {
        linalg.reduce { arith.addf } ins(%a : memref<1x3xf32>) outs(%dst : memref<1xf32, #texel.image>)
            dimensions = [1]
        return }""")
    values = {"a": np.array([[2048, 1, 1]], np.float32)}
    assert run(tmp_path, source, values) == 2050
    assert run(tmp_path, source, values, "--format", "dst=r16f") == 2048


def test_foreign_locations_do_not_move_errors(tmp_path):
    text = 'func.func @k() {\n  %t = memref.alloc() : memref<2xf32> loc("a.py":70:1)\n gpu.barrier return }'
    source = kernel(tmp_path, text)
    assert f"{source}:2:8: error" in error("compile", source)


def test_upstream_passes_run_first(tmp_path):
    source = kernel(tmp_path, """func.func @k(%dst: memref<4xf32>, %f: f32) {
        linalg.fill ins(%f : f32) outs(%dst : memref<4xf32>)
        return }""")
    passes = "convert-linalg-to-parallel-loops,cse"
    assert run(tmp_path, source, {}, "--set", "f=2", "--passes", passes).sum() == 8
    assert "no-such-pass" in error("compile", source, "--passes", "no-such-pass")


def test_stock_lowering_shows_its_fault(tmp_path):
    source = kernel(tmp_path, """func.func @k(%dst: memref<2xi32>) {
        %x = gpu.global_id x
        %all = arith.constant -7 : index
        %two = arith.constant 2 : index
        %n = arith.addi %all, %x : index
        %half = index.floordivs %n, %two
        %v = index.casts %half : index to i32
        memref.store %v, %dst[%x] : memref<2xi32>
        return }""")
    assert run(tmp_path, source, {}).tolist() == [-4, -3]
    texel("diff", source, "-a", "", "-b", "--lowering stock", status=1)
