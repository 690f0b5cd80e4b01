"""Reductions run in parallel wherever that keeps their results, and nowhere else."""
import json
import os

import numpy as np
import pytest

from harness import input_flags, kernel, report, run, texel
from reductions import Case

SEEDS = range(*map(int, os.environ.get("TEXEL_REDUCTION_SEEDS", "0,42").split(",")))


@pytest.fixture
def random():
    return np.random.default_rng(2)


def run_shared(folder, text, inputs, *flags, shared=True):
    """What `dst` then holds. It checks whether the compiler has shared a reduction."""
    said = texel("run", kernel(folder, text), *input_flags(folder, inputs), *flags, "--verbose",
                 "--out", f"dst={folder}/dst.npy").stderr
    assert shared in (None, "for each result" in said or "share each result" in said), said
    return np.load(folder / "dst.npy")


def line(body, carried="%a = %zero", scalar="f32", results=1, start="%c0", step="%c1"):
    """A kernel that runs once, and loops over `src`. The body has %v and %i, and yields itself."""
    types = ", ".join([scalar] * results)
    stores = "\n".join(f"memref.store %r#{n}, %dst[%c{n}] : memref<{results}x{scalar}>"
                       for n in range(results))
    return f"""func.func @k(%src: memref<?x{scalar}>, %dst: memref<{results}x{scalar}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant {"0.0" if scalar[0] == "f" else "0"} : {scalar}
  %n = memref.dim %src, %c0 : memref<?x{scalar}>
  %r:{results} = scf.for %i = {start} to %n step {step} iter_args({carried}) -> ({types}) {{
    %v = memref.load %src[%i] : memref<?x{scalar}>
    {body} : {types}
  }}
  {stores}
  return
}}"""


SUM = line("%s = arith.addf %a, %v fastmath<reassoc> : f32\nscf.yield %s")
ORDERED = SUM.replace(" fastmath<reassoc>", "")


@pytest.mark.parametrize("seed", SEEDS)
def test_random(tmp_path, seed):
    case = Case.draw(seed)
    inputs = case.inputs()
    # These two flags may leave a point no lanes.
    free = "--coarsen" in case.flags or "--workgroup" in case.flags
    got = run_shared(tmp_path, case.text(), inputs, *case.flags, shared=None if free else True)
    if case.operation == "addf":
        np.testing.assert_allclose(got, case.expected(**inputs), 1e-5)
    else:
        np.testing.assert_array_equal(got, case.expected(**inputs))


@pytest.mark.parametrize("length", [0, 1, 63, 64, 65, 2047, 20011])
def test_any_length_start_and_step(tmp_path, random, length):
    src = random.integers(-1000, 1000, length + 2, np.int32)
    text = line("%s = arith.subi %a, %v : i32\nscf.yield %s", scalar="i32", start="%c2", step="%c7")
    assert run_shared(tmp_path, text, {"src": src}, shared=None) == -src[2::7].sum()


@pytest.mark.parametrize("flags", [[], ["--fuse", "off"]])
@pytest.mark.parametrize("predicate, last", [("ogt", False), ("oge", True)])
def test_the_index_of_the_maximum_breaks_ties_in_order(tmp_path, random, predicate, last, flags):
    src = random.integers(0, 3000, 30000).astype(np.float32)
    src[::97] = np.nan
    text = line(f"""%wins = arith.cmpf {predicate}, %v, %a : f32
    %whole = arith.index_cast %i : index to i32
    %here = arith.sitofp %whole : i32 to f32
    %best = arith.select %wins, %v, %a : f32
    %at = arith.select %wins, %here, %b : f32
    scf.yield %best, %at""", "%a = %zero, %b = %zero", results=2)
    places = np.flatnonzero(src == np.nanmax(src))
    assert len(places) > 1
    np.testing.assert_array_equal(run_shared(tmp_path, text, {"src": src}, *flags),
                                  [np.nanmax(src), places[-1 if last else 0]])


def test_several_results_under_a_branch(tmp_path, random):
    src = random.integers(-1000, 1000, 20000, np.int32)
    text = line("""%positive = arith.cmpi sgt, %v, %zero : i32
    %sum = scf.if %positive -> i32 {
      %more = arith.addi %a, %v : i32
      scf.yield %more : i32
    } else {
      scf.yield %a : i32
    }
    %mixed = arith.xori %b, %v : i32
    %stays = arith.cmpi slt, %c, %v : i32
    %least = arith.select %stays, %c, %v : i32
    scf.yield %sum, %mixed, %least""", "%a = %zero, %b = %zero, %c = %zero", "i32", 3)
    np.testing.assert_array_equal(run_shared(tmp_path, text, {"src": src}),
                                  [src[src > 0].sum(), np.bitwise_xor.reduce(src), src.min()])


@pytest.mark.parametrize("body, step", [
    ("%t = arith.addi %a, %a : i32\n%s = arith.addi %t, %v : i32", lambda a, v: 2 * a + v),
    ("%t = arith.addi %a, %v : i32\n%s = arith.maxsi %t, %zero : i32", lambda a, v: max(a + v, 0)),
    ("%s = arith.subi %v, %a : i32", lambda a, v: v - a),
    ("%t = arith.addi %a, %v : i32\n%low = arith.cmpi slt, %a, %v : i32\n"
     "%s = arith.select %low, %t, %a : i32", lambda a, v: a + v if a < v else a),
    ("%s = arith.addi %a, %v : i32\nmemref.store %s, %src[%i] : memref<?xi32>", lambda a, v: a + v),
], ids=["doubles", "two kinds", "alternates", "looks at itself", "a scan"])
def test_what_is_no_reduction_runs_in_order(tmp_path, random, body, step):
    src = random.integers(-1000, 1000, 3000, np.int32)
    want = 0
    for value in src.tolist():
        want = (step(want, value) + 2**31) % 2**32 - 2**31
    text = line(f"{body}\nscf.yield %s", scalar="i32")
    assert run_shared(tmp_path, text, {"src": src}, shared=False) == want


def test_an_accumulator_that_rounds_runs_in_order(tmp_path):
    text = Case("memory", "addf", "f32", 1, (2, 3000), (1,), False, False, [], 0).text().replace(
        "memref<2xf32>", "memref<2xf32, #texel.image<format = r16f>>")
    # At 2048, adding one no longer changes a half.
    got = run_shared(tmp_path, text, {"src": np.ones((2, 3000), np.float32)}, shared=False)
    np.testing.assert_array_equal(got, [2048, 2048])


VARIANCE = """!In = memref<?x?xf32>
func.func @k(%src: !In, %dst: memref<?xf32>) {
  %y = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %src, %c1 : !In
  %whole = arith.index_cast %n : index to i32
  %count = arith.sitofp %whole : i32 to f32
  %skipped = arith.cmpi eq, %y, %c1 : index
  memref.store %count, %dst[%y] : memref<?xf32>
  scf.if %skipped {
  } else {
    %sum = scf.for %x = %c0 to %n step %c1 iter_args(%a = %zero) -> f32 {
      %v = memref.load %src[%y, %x] : !In
      %s = arith.addf %a, %v fastmath<reassoc> : f32
      scf.yield %s : f32
    }
    %mean = arith.divf %sum, %count : f32
    %squares = scf.for %x = %c0 to %n step %c1 iter_args(%a = %zero) -> f32 {
      %v = memref.load %src[%y, %x] : !In
      %d = arith.subf %v, %mean : f32
      %s = math.fma %d, %d, %a fastmath<reassoc> : f32
      scf.yield %s : f32
    }
    memref.store %squares, %dst[%y] : memref<?xf32>
  }
  return
}"""


@pytest.mark.parametrize("length, flags", [(100, []), (40000, []), (40000, ["--coarsen", "2x1"])])
def test_one_reduction_needs_another(tmp_path, random, length, flags):
    src = random.uniform(3, 5, (5, length)).astype(np.float32)
    want = src.astype(float).var(1) * length
    want[1] = length
    got = run_shared(tmp_path, VARIANCE, {"src": src}, "--size", "dst=5", *flags)
    np.testing.assert_allclose(got, want, 1e-5)


def plain_loops(outer, inner, cell):
    """A kernel that runs once, and adds each element of `src` to a cell of `dst`."""
    return f"""!In = memref<?x?xi32>
func.func @k(%src: !In, %dst: memref<?xi32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ny = memref.dim %src, %c0 : !In
  %nx = memref.dim %src, %c1 : !In
  scf.for %{outer} = %c1 to %n{outer} step %c1 {{
    scf.for %{inner} = %c0 to %n{inner} step %c1 {{
      %above = arith.subi %y, %c1 : index
      %v = memref.load %src[%y, %x] : !In
      %so_far = memref.load %dst[%{cell[0]}] : memref<?xi32>
      %more = arith.addi %so_far, %v : i32
      memref.store %more, %dst[%{cell[1]}] : memref<?xi32>
    }}
  }}
  return
}}"""


@pytest.mark.parametrize("outer, inner, cell", [("y", "x", "yy"), ("y", "x", "xx"), ("x", "y", "xx"),
                                                ("y", "x", ["above", "y"])])
def test_rows_and_columns_in_plain_loops(tmp_path, random, outer, inner, cell):
    src, first = random.integers(0, 1000, (300, 300), np.int32), random.integers(0, 1000, 300, np.int32)
    want, ranges = first.copy(), {outer: range(1, 300), inner: range(300)}
    for at in ({outer: a, inner: b} for a in ranges[outer] for b in ranges[inner]):
        at["above"] = at["y"] - 1
        want[at[cell[1]]] = want[at[cell[0]]] + src[at["y"], at["x"]]
    got = run_shared(tmp_path, plain_loops(outer, inner, cell), {"src": src, "dst": first},
                     shared=cell[0] == cell[1])
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("carried, step", [
    ("vector<8xi32>", "arith.addi %a, %v : vector<8xi32>"),
    ("i32", "vector.reduction <add>, %v, %a : vector<8xi32> into i32")])
def test_a_loop_that_is_already_in_vectors(tmp_path, random, carried, step):
    last = f"vector.reduction <add>, %r : {carried} into i32" if carried != "i32" else \
        "arith.addi %r, %zero : i32"
    text = f"""func.func @k(%src: memref<?xi32>, %dst: memref<i32>) {{
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %none = arith.constant {"0" if carried == "i32" else "dense<0>"} : {carried}
  %n = memref.dim %src, %c0 : memref<?xi32>
  %r = scf.for %i = %c0 to %n step %c8 iter_args(%a = %none) -> {carried} {{
    %v = vector.transfer_read %src[%i], %zero : memref<?xi32>, vector<8xi32>
    %s = {step}
    scf.yield %s : {carried}
  }}
  %total = {last}
  memref.store %total, %dst[] : memref<i32>
  return
}}"""
    src = random.integers(0, 1000, 300003, np.int32)
    assert run_shared(tmp_path, text, {"src": src}) == src.sum()


def test_lanes_do_not_each_repeat_a_sum_that_keeps_its_order(tmp_path, random):
    text = VARIANCE.replace("%a, %v fastmath<reassoc>", "%a, %v")
    src = random.uniform(3, 5, (1, 5000)).astype(np.float32)
    got = run_shared(tmp_path, text, {"src": src}, "--size", "dst=1", shared=False)
    np.testing.assert_allclose(got, src.astype(float).var(1) * 5000, 1e-4)


@pytest.mark.parametrize("operation, subscripts", [
    ("dot", "k,k->"), ("matvec", "ik,k->i"), ("vecmat", "k,ki->i"), ("batch_matvec", "bik,bk->bi")])
def test_named_products(tmp_path, random, operation, subscripts):
    sizes = {"k": 9001, "i": 7, "b": 3}
    names = subscripts.replace("->", ",").split(",")
    a, b = (random.random([sizes[axis] for axis in name], np.float32) for name in names[:2])
    types = [f"memref<{'?x' * len(name)}f32>" for name in names]
    text = f"""func.func @k(%a: {types[0]}, %b: {types[1]}, %dst: {types[2]}) {{
  linalg.{operation} ins(%a, %b : {types[0]}, {types[1]}) outs(%dst : {types[2]})
  return
}}"""
    np.testing.assert_allclose(run_shared(tmp_path, text, {"a": a, "b": b}, "--relaxed"),
                               np.einsum(subscripts, a.astype(float), b.astype(float)), 1e-5)


def test_a_sum_keeps_its_order_and_says_what_that_costs(tmp_path, random):
    src = random.normal(size=20000).astype(np.float32)
    assert run_shared(tmp_path, ORDERED, {"src": src}, shared=False) == np.cumsum(src)[-1]
    said = texel("run", tmp_path / "kernel.mlir", *input_flags(tmp_path, {"src": src})).stderr
    note, = [line for line in said.splitlines() if "keeps its order" in line]
    assert "kernel.mlir:10:" in note
    assert all(word in note for word in ["20000 steps", "reassoc", "--relaxed"])


def test_a_reordered_sum_has_the_same_bits_in_each_run(tmp_path, random):
    src = random.normal(size=100000).astype(np.float32)
    assert len({run_shared(tmp_path, SUM, {"src": src}).tobytes() for _ in range(3)}) == 1


def test_compile_adds_a_stage_only_when_asked(tmp_path):
    whole = Case("reduce", "addf", "f32", 1, (512, 512), (0, 1), False, False, [], 0)
    source = kernel(tmp_path, whole.text())

    def bindings(*flags):
        interface = json.loads(texel("compile", source, "--emit", "interface", *flags).stdout)
        return [sorted(binding["name"] for binding in each["bindings"]) for each in interface["kernels"]]

    assert bindings() == [["dst", "src"]]
    assert bindings("--fuse", "on") == [["partials", "src"], ["dst", "partials"]]


# In order, every term after the first is lost.
LOPSIDED = np.float32([2**24] + [1] * 20000)


@pytest.mark.parametrize("form", ["reduce", "carried", "memory", "parallel", "affine"])
def test_the_reference_sums_in_higher_precision(tmp_path, form):
    text = Case(form, "addf", "f32", 1, (2, len(LOPSIDED)), (1,), False, False, [], 0).text()
    inputs = {"src": np.stack([LOPSIDED, -LOPSIDED])}
    in_order = text.replace(" fastmath<reassoc>", "")
    for source, flags, total in [(text, [], 2**24 + 20000), (in_order, [], 2**24),
                                 (in_order, ["--relaxed"], 2**24 + 20000)]:
        got = run(tmp_path, kernel(tmp_path, source), inputs, "--device", "reference", *flags)
        np.testing.assert_array_equal(got, [total, -total])


def cancelling():
    """Terms whose sum is far smaller than the error of any order."""
    generator = np.random.default_rng(1)
    half = generator.uniform(0, 1e4, 10000).astype(np.float32)
    return generator.permutation(np.concatenate([half, -half]))


@pytest.mark.parametrize("src, flags", [(LOPSIDED, []), (cancelling(), []),
                                        (LOPSIDED, ["--fuse", "off", "--workgroup", "1"])])
def test_check_allows_for_any_order(tmp_path, src, flags):
    assert report("check", kernel(tmp_path, SUM), *input_flags(tmp_path, {"src": src}), *flags)["passed"]


def test_diff_judges_two_orders_by_the_reference(tmp_path):
    source = kernel(tmp_path, SUM)
    orders = ["-a", "--fuse off --workgroup 32", "-b", "--fuse on"]
    inputs = input_flags(tmp_path, {"src": cancelling()})
    texel("diff", source, *inputs, *orders, "--tolerance", "1e-5", status=1)
    texel("diff", source, *inputs, *orders)
    texel("diff", source, *input_flags(tmp_path, {"src": LOPSIDED}), "-a", "--fuse off --workgroup 1",
          "-b", "--fuse on", status=1)
