"""Loops past lavapipe's cap of 65,535 iterations, that never end, or that are slow to compile."""
import numpy as np
import pytest

from harness import error, input_flags, kernel, run, texel
from loop_nests import loop_nest
from vulkan_drivers import use_driver

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(3))
LONG = 70_001


@pytest.fixture
def old_lavapipe(tmp_path, monkeypatch):
    if "Mesa 22." not in use_driver("lavapipe", tmp_path, monkeypatch)["driver"]:
        pytest.skip("this is about the faults of Debian 12's lavapipe")


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 1000, shape).astype(np.int32)


def sum_of(bound, step="%c1", first="%c0"):
    """%total is the sum of `src` from `first` up to `bound`. The maximum keeps it from being shared."""
    return f"""%zero = arith.constant 0 : i32
      %total = scf.for %i = {first} to {bound} step {step} iter_args(%sum = %zero) -> i32 {{
        %v = memref.load %src[%i] : memref<?xi32>
        %more = arith.addi %sum, %v : i32
        %kept = arith.maxsi %more, %zero : i32
        scf.yield %kept : i32 }}"""


PREFIX_SUMS = f"""func.func @k(%src: memref<?xi32>, %ends: memref<?x?xi32>, %dst: memref<?x?xi32>) {{
  {CONSTANTS}
  %x = gpu.global_id x
  %y = gpu.global_id y
  %word = memref.load %ends[%y, %x] : memref<?x?xi32>
  %end = arith.index_cast %word : i32 to index
  {sum_of("%end")}
  %old = memref.load %dst[%y, %x] : memref<?x?xi32>
  %new = arith.addi %old, %total : i32
  memref.store %new, %dst[%y, %x] : memref<?x?xi32>
  return }}"""


@pytest.mark.parametrize("flags", ["", "--bench", "--workgroup 2x1", "--coarsen 2x2",
                                   "--coarsen 4x4 --hoist on", "--target vulkan1.0 --unsupported error"])
def test_a_run_that_was_cut_starts_again_from_its_inputs(tmp_path, flags):
    source, first = numbers(200_000), numbers(5, 7, seed=1)
    ends = numbers(5, 7, seed=2) ** 2 // 5
    assert ends.min() < 1000 and ends.max() > 2 * LONG
    got = run(tmp_path, kernel(tmp_path, PREFIX_SUMS), {"src": source, "ends": ends, "dst": first},
              *flags.split())
    np.testing.assert_array_equal(got, first + np.append(0, source.cumsum())[ends])


@pytest.mark.parametrize("end", range(4092, 4097))
def test_no_point_of_a_block_is_lost_at_the_cap(tmp_path, end):
    source, ends = numbers(5000), np.full((4, 4), end, np.int32)
    got = run(tmp_path, kernel(tmp_path, PREFIX_SUMS), {"src": source, "ends": ends}, "--size", "dst=4x4",
              "--coarsen", "4x4")
    np.testing.assert_array_equal(got, np.full((4, 4), source[:end].sum()))


def test_a_serial_nest_gives_a_matrix_product(tmp_path):
    source = kernel(tmp_path, f"""!M = memref<?x?xi32>
      func.func @k(%a: !M, %b: !M, %dst: !M) attributes {{texel.grid = [1]}} {{
        {CONSTANTS}
        %rows = memref.dim %a, %c0 : !M
        %n = memref.dim %a, %c1 : !M
        scf.for %i = %c0 to %rows step %c1 {{ scf.for %j = %c0 to %n step %c1 {{
          scf.for %k = %c0 to %n step %c1 {{
            %p = memref.load %a[%i, %k] : !M
            %q = memref.load %b[%k, %j] : !M
            %old = memref.load %dst[%i, %j] : !M
            %product = arith.muli %p, %q : i32
            %new = arith.addi %old, %product : i32
            memref.store %new, %dst[%i, %j] : !M }} }} }}
        return }}""")
    a, b = numbers(16, 250), numbers(250, 250, seed=1)
    np.testing.assert_array_equal(run(tmp_path, source, {"a": a, "b": b}, "--fuse", "off"), a @ b)


@pytest.mark.parametrize("seed", range(6))
def test_any_nest_agrees_with_the_reference(tmp_path, seed):
    source = kernel(tmp_path, loop_nest(seed))
    settings = ["--size", "dst=9", "--set", "rounds=20000"]
    expected = run(tmp_path, source, {}, *settings, "--device", "reference")
    flags = ["--target=device", "--target=vulkan1.0", "--workgroup=1"][seed % 3]
    np.testing.assert_array_equal(run(tmp_path, source, {}, *settings, flags), expected)


SHARED = "memref<4xi32, #gpu.address_space<workgroup>>"
JOINS = {
    "barrier": f"""%tile = memref.alloc() : {SHARED}
      memref.store %total, %tile[%lane] : {SHARED}
      gpu.barrier
      %joined = scf.for %j = %c0 to %width step %c1 iter_args(%so_far = %zero) -> i32 {{
        %part = memref.load %tile[%j] : {SHARED}
        %next = arith.addi %so_far, %part : i32
        scf.yield %next : i32 }}""",
    "atomic": f"""%tile = memref.alloc() : {SHARED}
      memref.store %zero, %tile[%lane] : {SHARED}
      gpu.barrier
      memref.atomic_rmw addi %total, %tile[%c0] : (i32, {SHARED}) -> i32
      gpu.barrier
      %joined = memref.load %tile[%c0] : {SHARED}""",
    "all_reduce": "%joined = gpu.all_reduce add %total uniform {} : (i32) -> i32",
    "subgroup": "%joined = gpu.subgroup_reduce add %total uniform : (i32) -> i32",
}


def joining(join):
    return f"""func.func @k(%src: memref<?xi32>, %ends: memref<12xi32>, %dst: memref<12xi32>)
        attributes {{texel.workgroup = [4]}} {{
      {CONSTANTS}
      %x = gpu.global_id x
      %lane = gpu.thread_id x
      %width = gpu.block_dim x
      %word = memref.load %ends[%x] : memref<12xi32>
      %end = arith.index_cast %word : i32 to index
      {sum_of("%end")}
      {join}
      memref.store %joined, %dst[%x] : memref<12xi32>
      return }}"""


ENDS = np.array([3, LONG, 20_000, 0, 5, 6, 7, 8, 99_999, 1, 80_000, 40_000], np.int32)


@pytest.mark.parametrize("join", JOINS)
def test_a_workgroup_waits_for_its_longest_loop(tmp_path, join):
    source = numbers(100_000)
    got = run(tmp_path, kernel(tmp_path, joining(JOINS[join])), {"src": source, "ends": ENDS})
    np.testing.assert_array_equal(got, np.append(0, source.cumsum())[ENDS].reshape(3, 4).sum(1).repeat(4))


def test_a_loop_that_cannot_pause_is_reported(tmp_path, old_lavapipe):
    divergent = """%low = arith.cmpi ult, %lane, %c2 : index
      %joined = scf.if %low -> i32 { %some = gpu.subgroup_reduce add %total : (i32) -> i32
        scf.yield %some : i32 } else { scf.yield %zero : i32 }"""
    inputs = input_flags(tmp_path, {"src": numbers(9), "ends": ENDS})
    said = error("run", kernel(tmp_path, joining(divergent)), *inputs)
    assert "cut this loop short" in said and "scf.for %i" in said


def test_the_iterations_of_an_atomic_count_too(tmp_path):
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<1xf32>) attributes {{texel.grid = [1]}} {{
        {CONSTANTS}
        %n = arith.constant 50000 : index
        %one = arith.constant 1.0 : f32
        scf.for %i = %c0 to %n step %c1 {{
          memref.atomic_rmw addf %one, %dst[%c0] : (f32, memref<1xf32>) -> f32 }}
        return }}""")
    assert run(tmp_path, source, {}) == [50_000]


def test_a_cut_loop_fails_no_assertion_and_prints_once(tmp_path):
    source = kernel(tmp_path, f"""func.func @k(%n: index) attributes {{texel.grid = [1]}} {{
        {CONSTANTS}
        gpu.printf "before"
        %count = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %c0) -> index {{
          %next = arith.addi %so_far, %c1 : index
          scf.yield %next : index }}
        %whole = arith.cmpi eq, %count, %n : index
        cf.assert %whole, "cut"
        gpu.printf "after %d", %count : index
        return }}""")
    done = texel("run", source, "--set", f"n={LONG}")
    said = done.stdout + done.stderr
    assert (said.count("before"), said.count("after"), said.count(f"after {LONG}")) == (1, 1, 1), said


def test_an_endless_loop_is_stopped_at_its_line(tmp_path, old_lavapipe):
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<4xindex>) {{
        {CONSTANTS}
        %x = gpu.global_id x
        %last = scf.while (%i = %c0) : (index) -> index {{
          %go = arith.cmpi ne, %i, %c1 : index
          scf.condition(%go) %i : index
        }} do {{ ^body(%i: index):
          %next = arith.addi %i, %c2 : index
          scf.yield %next : index }}
        memref.store %last, %dst[%x] : memref<4xindex>
        return }}""")
    said = error("run", source, "--timeout", "5")
    assert "endless loop" in said and "%last = scf.while" in said


def test_a_slow_driver_is_named(tmp_path, old_lavapipe):
    """LLVM's time is exponential in the number of these loops."""
    loops = "".join(f"""%v{n + 1} = scf.for %i = %c0 to %x step %c1 iter_args(%s = %v{n}) -> index {{
        %square = arith.muli %s, %s : index
        scf.yield %square : index }}\n""" for n in range(300))
    source = kernel(tmp_path, f"""func.func @k(%v0: index, %dst: memref<4xindex>) {{
        {CONSTANTS}
        %x = gpu.global_id x
        {loops}
        memref.store %v300, %dst[%x] : memref<4xindex>
        return }}""")
    said = error("run", source, "--set", "v0=3", "--timeout", "1", env={"MESA_SHADER_CACHE_DISABLE": "true"})
    assert "the driver is slow to compile 'k'" in said and "endless" not in said


def repeated(times):
    """Runs a loop of unknown length `times` times, in a constant loop."""
    return f"""func.func @k(%src: memref<?xi32>, %dst: memref<5x6xi32>) {{
      {CONSTANTS}
      %x = gpu.global_id x
      %y = gpu.global_id y
      %times = arith.constant {times} : index
      scf.for %round = %c0 to %times step %c1 {{
        {sum_of("%x", first="%y")}
        %old = memref.load %dst[%y, %x] : memref<5x6xi32>
        %new = arith.addi %old, %total : i32
        memref.store %new, %dst[%y, %x] : memref<5x6xi32> }}
      return }}"""


@pytest.mark.parametrize("times, block", [(1, "16x16"), (3, "4x4"), (3, "1x8"), (60, "2x1")])
def test_loops_that_stay_are_not_copied_much(tmp_path, times, block):
    source, values = kernel(tmp_path, repeated(times)), numbers(6)
    assert 1 <= texel("compile", source, "--coarsen", block).stdout.count("OpLoopMerge") <= 8
    expected = [[times * values[y:x].sum() for x in range(6)] for y in range(5)]
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, "--coarsen", block), expected)
