"""Tiled sums give the very bits of the plain loops. numpy takes the same steps in the same order."""
import itertools
import json
import re

import numpy as np
import pytest

from harness import input_flags, kernel, run, texel

TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64,
         "i8": np.int8, "i32": np.int32, "i64": np.int64}

# The indices of the two inputs and of the output. Letters that the output lacks are summed, in the order in
# which they first appear.
FORMS = {
    "matmul": ("m k", "k n", "m n"),
    "transposed-a": ("k m", "k n", "m n"),
    "transposed-b": ("m k", "n k", "m n"),
    "batch": ("b m k", "b k n", "b m n"),
    "two-sums": ("m j k", "k n j", "m n"),
    "nhwc": ("b y+i x+j c", "i j c f", "b y x f"),
    "nchw": ("b c y+i x+j", "f c i j", "b f y x"),
    "strided-dilated": ("b y*2+i*3 x*3+j*2 c", "f i j c", "b y x f"),
    "grouped": ("b g c y+i x+j", "g f c i j", "b g f y x"),
    "ncdhw": ("b c z+i y+j x", "f c i j", "b f z y x"),
    "depthwise": ("b y+i x+j c", "i j c", "b y x c"),
}
# By the number of such loops.
OUTER_SIZES = {2: [2, 7, 32, 45, 70], 3: [2, 5, 16, 19], 4: [2, 3, 8, 13], 5: [2, 3, 6]}
SUMMED_SIZES = {1: [1, 3, 16, 33, 75, 140], 2: [1, 3, 8, 11], 3: [1, 2, 3, 8]}
SCHEDULES = ["", "", "--target vulkan1.0", "--target desktop --coarsen 4x2", "--workgroup 5x3 --coarsen 3x2",
             "--workgroup 8x2x4", "--coarsen 1x1", "--unchecked", "--opt none"]


def memref(shape, element, dynamic=False):
    return "memref<" + "".join(f"{'?' if dynamic else size}x" for size in shape) + element + ">"


def random_values(random, shape, element):
    if element[0] == "i":
        limits = np.iinfo(TYPES[element])
        return random.integers(limits.min, limits.max, shape, dtype=TYPES[element])
    return random.normal(size=shape).astype(TYPES[element])


def assert_same_bits(found, expected):
    np.testing.assert_array_equal(found, expected)
    numbers = expected == expected
    np.testing.assert_array_equal(np.signbit(found[numbers]), np.signbit(expected[numbers]))


def run_and_say(folder, source, inputs, *flags):
    """What dst then holds, and the notes on tiling."""
    said = texel("run", source, *input_flags(folder, inputs), *flags, "--verbose", "--out",
                 f"dst={folder}/dst.npy").stderr
    return np.load(folder / "dst.npy"), " ".join(re.findall(r"this sum is (?:not )?tiled.*", said))


def run_tiled(folder, source, inputs, *flags):
    found, notes = run_and_say(folder, source, inputs, "--stage", "on", *flags)
    assert "is tiled" in notes, notes
    return found


def product_in_order(a, b, first):
    for k in range(a.shape[1]):
        first = first + a[:, k, None] * b[k]
    return first


class Generic:
    """A linalg.generic of one of the forms, at random sizes."""

    def __init__(self, form, random):
        self.indices = [operand.split() for operand in FORMS[form]]
        self.outer = self.indices[2]
        letters = dict.fromkeys(re.findall("[a-z]", " ".join(FORMS[form])))
        self.summed = [letter for letter in letters if letter not in self.outer]
        outer_sizes, summed_sizes = OUTER_SIZES[len(self.outer)], SUMMED_SIZES[len(self.summed)]
        self.sizes = {letter: int(random.choice(outer_sizes if letter in self.outer else summed_sizes))
                      for letter in letters}
        last = {letter: size - 1 for letter, size in self.sizes.items()}
        self.shapes = [[eval(index, {}, last) + 1 for index in operand] for operand in self.indices]

    def source(self, narrow, wide, dynamic):
        types = list(map(memref, self.shapes, [narrow, narrow, wide], [dynamic] * 3))
        loops = ", ".join(self.outer + self.summed)
        maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(operand)})>" for operand in self.indices)
        kinds = ", ".join(['"parallel"'] * len(self.outer) + ['"reduction"'] * len(self.summed))
        kind, extend = ("f", "extf") if wide[0] == "f" else ("i", "extsi")
        convert = f"arith.{extend if narrow != wide else 'bitcast'}"
        return f"""func.func @k(%a: {types[0]}, %b: {types[1]}, %dst: {types[2]}) {{
          linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
              ins(%a, %b : {types[0]}, {types[1]}) outs(%dst : {types[2]}) {{
          ^bb0(%u: {narrow}, %v: {narrow}, %sum: {wide}):
            %wide_u = {convert} %u : {narrow} to {wide}
            %wide_v = {convert} %v : {narrow} to {wide}
            %product = arith.mul{kind} %wide_u, %wide_v : {wide}
            %next = arith.add{kind} %sum, %product : {wide}
            linalg.yield %next : {wide}
          }}
          return
        }}"""

    def expected(self, a, b, dst):
        place = dict(zip(self.outer, np.indices(self.shapes[2])))
        for step in itertools.product(*(range(self.sizes[letter]) for letter in self.summed)):
            place.update(zip(self.summed, step))
            u, v = (values[tuple(eval(index, {}, place) for index in operand)].astype(dst.dtype)
                    for values, operand in zip([a, b], self.indices))
            dst = dst + u * v
        return dst


def check_generic(folder, form, seed, narrow="f32", wide="f32", flags=None):
    random = np.random.default_rng([seed, list(FORMS).index(form)])
    generic = Generic(form, random)
    source = kernel(folder, generic.source(narrow, wide, dynamic=seed % 2 == 1))
    a, b, dst = (random_values(random, shape, element)
                 for shape, element in zip(generic.shapes, [narrow, narrow, wide]))
    flags = random.choice(SCHEDULES) if flags is None else flags
    assert_same_bits(run_tiled(folder, source, {"a": a, "b": b, "dst": dst}, *flags.split()),
                     generic.expected(a, b, dst))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMS)
def test_random_sizes_and_schedules(tmp_path, form, seed):
    check_generic(tmp_path, form, seed)


@pytest.mark.parametrize("narrow, wide, flags", [
    ("f16", "f16", ""), ("f16", "f16", "--target vulkan1.0"), ("f16", "f32", ""), ("f64", "f64", ""),
    ("i8", "i8", "--unsupported error"), ("i8", "i8", "--target vulkan1.0"), ("i8", "i32", ""),
    ("i64", "i64", "--target vulkan1.0")])
def test_element_types(tmp_path, narrow, wide, flags):
    check_generic(tmp_path, "matmul", 1, narrow, wide, flags + " --coarsen 4x2")


MATMUL = """!M = memref<?x?xf32>
func.func @k(%a: !M, %b: !M, %dst: !M) {
  linalg.matmul ins(%a, %b : !M, !M) outs(%dst : !M)
  return
}"""


def matrices(m, n, k):
    random = np.random.default_rng(m + n + k)
    return {name: random_values(random, shape, "f32")
            for name, shape in [("a", (m, k)), ("b", (k, n)), ("dst", (m, n))]}


def test_no_step_is_added_to_a_sum(tmp_path):
    """A zero product would turn -0 into 0, and beside an infinity give NaN."""
    a, b, dst = matrices(9, 10, 37).values()
    a[0], b[:, 0], dst[0, 0] = -0.0, 1, -0.0
    a[3, -1], b[-1, 4], a[5, 0] = np.inf, -np.inf, np.nan
    with np.errstate(invalid="ignore"):
        expected = product_in_order(a, b, dst)
    assert np.signbit(expected[0, 0]) and np.isinf(expected[3]).all()
    assert_same_bits(run_tiled(tmp_path, kernel(tmp_path, MATMUL), {"a": a, "b": b, "dst": dst}), expected)


def test_a_sum_too_long_for_one_dispatch_of_lavapipe(tmp_path):
    inputs = matrices(3, 4, 70_000)
    found = run_tiled(tmp_path, kernel(tmp_path, MATMUL), inputs)
    assert_same_bits(found, product_in_order(*inputs.values()))


def test_relaxed_sums_stay_close(tmp_path):
    inputs = matrices(33, 40, 50)
    a, b, dst = (values.astype(np.float64) for values in inputs.values())
    found = run_tiled(tmp_path, kernel(tmp_path, MATMUL), inputs, "--relaxed")
    np.testing.assert_allclose(found, dst + a @ b, atol=1e-4)


def test_affine_loops_that_sum_in_memory(tmp_path):
    source = kernel(tmp_path, """
    func.func @k(%a: memref<21x40xf32>, %b: memref<40x19xf32>, %dst: memref<21x19xf32>) {
      %half = arith.constant 0.5 : f32
      affine.for %i = 0 to 21 {
        affine.for %j = 0 to 19 {
          %old = affine.load %dst[%i, %j] : memref<21x19xf32>
          %first = arith.mulf %old, %half : f32
          affine.store %first, %dst[%i, %j] : memref<21x19xf32>
          affine.for %k = 1 to 40 step 3 {
            %u = affine.load %a[%i, %k] : memref<21x40xf32>
            %v = affine.load %b[%k, %j] : memref<40x19xf32>
            %sum = affine.load %dst[%i, %j] : memref<21x19xf32>
            %product = arith.mulf %u, %v : f32
            %next = arith.addf %sum, %product : f32
            affine.store %next, %dst[%i, %j] : memref<21x19xf32>
          }
        }
      }
      return
    }""")
    inputs = matrices(21, 19, 40)
    a, b, dst = inputs.values()
    assert_same_bits(run_tiled(tmp_path, source, inputs), product_in_order(a[:, 1::3], b[1::3], dst * 0.5))


def plain_loops(order, types, target="%i, %j", prefix=""):
    """dst[i, j] += a[i, k] * b[k, j] for i from 1, with the loops in any order."""
    a, b, dst = types
    bounds = {"i": "%c1 to %rows", "j": "%c0 to %columns", "k": "%c0 to %steps"}
    loops = "".join(f"scf.for %{loop} = {bounds[loop]} step %c1 {{\n" for loop in order)
    return f"""func.func @k(%a: {a}, %b: {b}, %dst: {dst}) {prefix} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rows = memref.dim %a, %c0 : {a}
      %steps = memref.dim %a, %c1 : {a}
      %columns = memref.dim %b, %c1 : {b}
      {loops}
        %above = arith.subi %i, %c1 : index
        %u = memref.load %a[%i, %k] : {a}
        %v = memref.load %b[%k, %j] : {b}
        %sum = memref.load %dst[{target}] : {dst}
        %product = arith.mulf %u, %v : f32
        %next = arith.addf %sum, %product : f32
        memref.store %next, %dst[%i, %j] : {dst}
      }}}}}}
      return
    }}"""


@pytest.mark.parametrize("order, dynamic, prefix", [
    ("ijk", False, ""), ("ikj", True, ""), ("kji", True, "attributes {texel.pipeline}")])
def test_plain_loops_in_any_order(tmp_path, order, dynamic, prefix):
    """The output is larger than the loops' ranges."""
    a, b, _ = matrices(21, 19, 40).values()
    dst = matrices(23, 22, 1)["dst"]
    types = [memref(values.shape, "f32", dynamic) for values in (a, b, dst)]
    found = run_tiled(tmp_path, kernel(tmp_path, plain_loops(order, types, prefix=prefix)),
                      {"a": a, "b": b, "dst": dst})
    dst[1:21, :19] = product_in_order(a[1:], b, dst[1:21, :19])
    assert_same_bits(found, dst)


@pytest.mark.parametrize("target", ["%above, %j", "%j, %i", "%i, %k"])
def test_plain_loops_whose_turns_depend_on_each_other(tmp_path, target):
    inputs = matrices(9, 9, 9)
    source = kernel(tmp_path, plain_loops("ikj", ["memref<9x9xf32>"] * 3, target))
    found = run(tmp_path, source, inputs, "--stage", "on")
    a, b, dst = inputs.values()
    for i, k, j in itertools.product(range(1, 9), range(9), range(9)):
        place = eval(target.replace("%", ""), {"i": i, "j": j, "k": k, "above": i - 1})
        dst[i, j] = dst[place] + a[i, k] * b[k, j]
    assert_same_bits(found, dst)


# The shortest path through two matrices, plus its step and the old value. Steps may lie out of range.
BY_HAND = """!M = memref<?x?xf32>
!B = memref<?x?xf32, #texel.image<edge = wrap>>
func.func @k(%dst: !M, %a: !M, %b: !B, %from: index, %to: index, %width: index) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %far = arith.constant 100.0 : f32
  %inside = arith.cmpi slt, %x, %width : index
  scf.if %inside {
    %old = memref.load %dst[%y, %x] : !M
    %least, %where = scf.for %k = %from to END step %c1 iter_args(%best = %far, %at = %c1) -> (f32, index) {
      %u = memref.load %a[%y, %k] : !M
      %v = memref.load %b[%k, %x] : !B
      %path = arith.addf %u, %v : f32
      %shorter = arith.cmpf olt, %path, %best : f32
      %next = arith.select %shorter, %path, %best : f32
      %there = arith.select %shorter, %k, %at : index
      scf.yield %next, %there : f32, index
    }
    %word = arith.index_cast %where : index to i32
    %number = arith.sitofp %word : i32 to f32
    %both = arith.addf %least, %number : f32
    %all = arith.addf %both, %old : f32
    memref.store %all, %dst[%y, %x] : !M
  }
  return
}"""


def paths(a, b, dst, steps, rows, width):
    expected = dst.copy()
    for y, x in np.ndindex(rows, width):
        least, where = np.float32(100), 1
        for k in steps(y):
            path = (a[y, k] if 0 <= k < a.shape[1] else np.float32(0)) + b[k % len(b), x]
            least, where = (path, k) if path < least else (least, where)
        expected[y, x] += least + np.float32(where)
    return expected


@pytest.mark.parametrize("start, end, mode",
                         [(-5, 41, "fetch"), (3, 35, "buffer"), (7, 7, "read"), (9, 2, "auto")])
def test_a_kernel_written_by_hand(tmp_path, start, end, mode):
    inputs = matrices(20, 23, 30)
    found = run_tiled(tmp_path, kernel(tmp_path, BY_HAND.replace("END", "%to")), inputs, "--mode", mode,
                      "--set", f"from={start}", "--set", f"to={end}", "--set", "width=18", "--grid", "30x17")
    assert_same_bits(found, paths(*inputs.values(), lambda y: range(start, end), 17, 18))


def test_a_sum_whose_length_varies_is_left_alone(tmp_path):
    inputs = matrices(20, 23, 30)
    source = kernel(tmp_path, BY_HAND.replace("END", "%y"))
    found, notes = run_and_say(tmp_path, source, inputs, "--stage", "on",
                               "--set", "from=0", "--set", "to=0", "--set", "width=23")
    assert "not tiled: the bounds of its loops vary" in notes
    assert_same_bits(found, paths(*inputs.values(), range, 20, 23))


def test_an_output_that_rounds_at_each_step_still_does(tmp_path):
    source = kernel(tmp_path, """!M = memref<?x?xf32>
    !Half = memref<?x?xf32, #texel.image<format = r16f>>
    func.func @k(%a: !M, %b: !M, %dst: !Half) {
      linalg.matmul ins(%a, %b : !M, !M) outs(%dst : !Half)
      return
    }""")
    a, b, _ = matrices(9, 10, 20).values()
    expected = np.zeros((9, 10), np.float32)
    for k in range(20):
        expected = (expected + a[:, k, None] * b[k]).astype(np.float16).astype(np.float32)
    assert_same_bits(run(tmp_path, source, {"a": a, "b": b}, "--stage", "on"), expected)


def test_views_keep_their_own_ranges(tmp_path):
    """The window of `a` hangs over its edge, where it reads zeros. `b` is `a` transposed."""
    window, turned = "memref<12x18xf32, strided<[18, 1], offset: ?>>", "memref<18x16xf32, strided<[1, 18]>>"
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<12x16xf32>, %a: memref<16x18xf32>, %top: index) {{
      %window = memref.subview %a[%top, 0] [12, 18] [1, 1] : memref<16x18xf32> to {window}
      %turned = memref.transpose %a (i, j) -> (j, i) : memref<16x18xf32> to {turned}
      linalg.matmul ins(%window, %turned : {window}, {turned}) outs(%dst : memref<12x16xf32>)
      return
    }}""")
    a = matrices(16, 1, 18)["a"]
    expected = product_in_order(np.pad(a, [(0, 8), (0, 0)])[7:19], a.T, np.zeros((12, 16), np.float32))
    assert_same_bits(run_tiled(tmp_path, source, {"a": a}, "--set", "top=7"), expected)


@pytest.mark.parametrize("flags, reason", [
    ("--stage off", "--stage is off"), ("--opt size", "--opt is size"),
    ("--stage on --workgroup 32x32 --coarsen 16x16", "no tile of that workgroup and block fits")])
def test_a_note_says_why_not(tmp_path, flags, reason):
    said = texel("compile", kernel(tmp_path, MATMUL), "--verbose", *flags.split()).stderr
    assert f"kernel.mlir:3:3: note: this sum is not tiled: {reason}" in said


@pytest.mark.parametrize("text", [MATMUL, BY_HAND.replace("END", "%to")], ids=["linalg", "by-hand"])
def test_tiling_changes_only_the_workgroup_and_the_block(tmp_path, text):
    source = kernel(tmp_path, text)
    texts = [texel("compile", source, "--emit", "interface", "--stage", stage) for stage in ["off", "auto"]]
    plain, tiled = (json.loads(text.stdout)["kernels"][0] for text in texts)
    assert plain["block"] == [1, 1, 1] != tiled["block"]
    for key in ["name", "arguments", "grid", "bindings", "fields", "push_constant_bytes"]:
        assert plain[key] == tiled[key]
