"""Loops written for a CPU give a CPU's values: they run once, and in parallel only where that is proved."""
import random

import numpy as np
import pytest

from harness import error, input_flags, kernel, report, run, texel

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
SIZE = 256
ONES = np.ones(SIZE, np.int32)
STRIDED = f"memref<{SIZE}xi32, strided<[?]>>"


def function(folder, body, more="", size=SIZE):
    return kernel(folder, f"""!M = memref<{size}xi32>
        #same = affine_map<(i) -> (i)>
        func.func @k(%dst: !M, %b: !M{more}) {{ {CONSTANTS}
          %yes = arith.cmpi ult, %c0, %c1 : index
          {body}
          return }}""")


def step(read, write, kind="!M"):
    return f"""%v = affine.load {read} : {kind}
        %one = arith.constant 1 : i32
        %w = arith.addi %v, %one : i32
        affine.store %w, {write} : {kind}"""


def generic(ins, outs, body="%w = arith.addi %v, %old : i32", maps="#same, #same"):
    return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
        ins({ins}) outs({outs}) {{
        ^body(%v: i32, %old: i32): {body}
        linalg.yield %w : i32 }}"""


def first_is(value):
    return [value] + [1] * (SIZE - 1)


COUNTING = list(range(1, SIZE + 1))
LOW, HIGH = "memref<255xi32, strided<[1]>>", "memref<255xi32, strided<[1], offset: 1>>"
DEPENDENT = {
    "a choice inside": (f"""affine.for %i = 1 to {SIZE} {{ %m = arith.select %yes, %dst, %b : !M
        {step("%m[%i - 1]", "%dst[%i]")} }}""", COUNTING),
    "a choice outside": (f"""%m = arith.select %yes, %dst, %b : !M
        affine.for %i = 1 to {SIZE} {{ {step("%m[%i - 1]", "%dst[%i]")} }}""", COUNTING),
    "a branch": (f"""%m = scf.if %yes -> !M {{ scf.yield %dst : !M }} else {{ scf.yield %b : !M }}
        affine.for %i = 1 to {SIZE} {{ {step("%dst[%i - 1]", "%m[%i]")} }}""", COUNTING),
    "a carried memref": (f"""scf.for %t = %c0 to %c2 step %c1 iter_args(%m = %b) -> !M {{
          affine.for %i = 1 to {SIZE} {{ {step("%m[%i - 1]", "%dst[%i]")} }}
          scf.yield %dst : !M }}""", COUNTING),
    "a zero stride": (f"""%view = memref.subview %dst[0] [{SIZE}] [%c0] : !M to {STRIDED}
        affine.for %i = 0 to {SIZE} {{ {step("%view[%i]", "%view[%i]", STRIDED)} }}""", first_is(SIZE + 1)),
    "a wrapping index": (f"""affine.for %i = 0 to {SIZE} {{
        {step('%dst[%i * 1073741824]', '%dst[%i * 1073741824]')} }}""", first_is(SIZE // 4 + 1)),
    "one that wraps only at this size": (f"""%n = memref.dim %dst, %c0 : !M
        affine.for %i = 0 to %n {{ {step('%dst[%i * 268435456]', '%dst[%i * 268435456]')} }}""",
                                         first_is(SIZE // 16 + 1)),
    "linalg with a zero stride": (f"%view = memref.subview %dst[0] [{SIZE}] [%c0] : !M to {STRIDED}\n"
                                  + generic("%b : !M", f"%view : {STRIDED}"), first_is(SIZE + 1)),
    "linalg to one element": (generic("%b : !M", "%dst : !M", maps="#same, affine_map<(i) -> (0)>"),
                              first_is(SIZE + 1)),
    "linalg on shifted views": (f"""%low = memref.subview %dst[0] [255] [1] : !M to {LOW}
        %high = memref.subview %dst[1] [255] [1] : !M to {HIGH}
        {generic(f"%low : {LOW}", f"%high : {HIGH}")}""", COUNTING),
    "linalg that loads its output": (generic("%b : !M", "%dst : !M", """%i = linalg.index 0 : index
        %before = arith.subi %i, %c1 : index
        %last = memref.load %dst[%before] : !M
        %w = arith.addi %v, %last : i32"""), COUNTING),
}


@EVERYWHERE
@pytest.mark.parametrize("name", DEPENDENT)
def test_dependent_turns_keep_their_order(tmp_path, name, flags):
    body, expected = DEPENDENT[name]
    assert run(tmp_path, function(tmp_path, body), {"dst": ONES, "b": ONES}, *flags).tolist() == expected


FIRST, SECOND = "memref<128xi32, strided<[1]>>", "memref<128xi32, strided<[1], offset: 128>>"
INDEPENDENT = {
    "in place": (generic("%dst : !M", "%dst : !M"), SIZE),
    "a swapped pair": (f"""scf.for %t = %c0 to %c2 step %c1 iter_args(%from = %b, %to = %dst) -> (!M, !M) {{
          affine.for %i = 1 to {SIZE} {{ {step("%from[%i - 1]", "%to[%i]")} }}
          scf.yield %to, %from : !M, !M }}""", SIZE - 1),
    "halves": (f"""%low = memref.subview %dst[0] [128] [1] : !M to {FIRST}
        %high = memref.subview %dst[128] [128] [1] : !M to {SECOND}\n"""
               + generic(f"%low : {FIRST}", f"%high : {SECOND}"), 128),
    "every fourth, to a bound known late": (f"""%n = memref.dim %dst, %c0 : !M
        affine.for %i = 0 to %n {{ {step("%dst[%i * 4 + 1]", "%dst[%i * 4]")} }}""", SIZE),
}


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_turns_are_a_grid(tmp_path, name):
    body, width = INDEPENDENT[name]
    inputs = input_flags(tmp_path, {"dst": ONES, "b": ONES})
    passes = report("run", function(tmp_path, body), *inputs)["passes"]
    assert {each["grid"][0] for each in passes} == {width}


def element(offset, stride, index):
    """Where an index of 32 bits lands through a view of 100 elements; None if it is out of range."""
    index %= 2**32
    return offset + stride * index if index < 100 else None


def test_random_affine_loops(tmp_path):
    """Loops over views and choices of two buffers, against Python."""
    rng = random.Random(13)
    for _ in range(4):
        memory = {name: list(range(start, start + SIZE)) for name, start in (("dst", 0), ("b", 1000))}
        inputs = {name: np.array(values, np.int32) for name, values in memory.items()}
        text = ""
        for n in range(6):
            sides = []
            for side in "rw":
                name = rng.choice(["dst", "dst", "b"])
                stride, offset = rng.choice([0, 1, 1, 2]), rng.randrange(3)
                kind = "memref<100xi32, strided<[?], offset: ?>>"
                text += f"""%m{side}{n} = arith.select %yes, %{name}, %b : !M
                    %{side}{n} = memref.subview {rng.choice([f"%{name}", f"%m{side}{n}"])}[%c{offset}] [100]
                      [%c{stride}] : !M to {kind}\n"""
                factor = rng.choice([0, 1, 1, 3, 2**30, 2**31])
                sides.append((name, stride, offset, factor, rng.randrange(-2, 3), side))
            if rng.random() < 0.5:
                sides[0] = (*sides[1][:4], sides[0][4], "w")
            places = [f"%{side}{n}[%i * {factor} + {shift}]" for *_, factor, shift, side in sides]
            text += f"affine.for %i = 0 to 100 {{ {step(*places, kind)} }}\n"
            for i in range(100):
                (source, read), (target, write) = [
                    (memory[name], element(offset, stride, i * factor + shift))
                    for name, stride, offset, factor, shift, _ in sides]
                if write is not None:
                    target[write] = (0 if read is None else source[read]) + 1
        assert run(tmp_path, function(tmp_path, text), inputs).tolist() == memory["dst"], text


@EVERYWHERE
@pytest.mark.parametrize("opening", ["", "%t = memref.alloc() : !M"], ids=["a kernel", "with an allocation"])
def test_a_function_with_no_ids_runs_once(tmp_path, opening, flags):
    source = function(tmp_path, f"""{opening}
        scf.for %i = %c0 to %c3 step %c1 {{
          %v = memref.load %dst[%c0] : !M
          %w = arith.addi %v, %v : i32
          memref.store %w, %dst[%c0] : !M }}""")
    assert run(tmp_path, source, {"dst": ONES}, *flags).tolist() == first_is(8)


@EVERYWHERE
def test_unless_a_grid_is_stated(tmp_path, flags):
    source = function(tmp_path, """%one = arith.constant 1 : i32
        %old = memref.atomic_rmw addi %one, %dst[%c0] : (i32, !M) -> i32""")
    assert run(tmp_path, source, {}, *flags)[0] == 1
    assert run(tmp_path, source, {}, "--grid", "7", *flags)[0] == 7


X, Y = np.arange(35, dtype=np.float32).reshape(5, 7), np.arange(6, dtype=np.float32).reshape(2, 3)
WINDOWS = np.einsum("yxij,ij->yx", np.lib.stride_tricks.sliding_window_view(X, Y.shape), Y)
SIZED = {
    "matmul": ("linalg.matmul ins(%x, %y : !F, !F) outs(%dst : !F)", X[:, :2], X[:, :2] @ Y),
    "transpose": ("linalg.transpose ins(%y : !F) outs(%dst : !F) permutation = [1, 0]", X, Y.T),
    "convolution": ("linalg.conv_2d ins(%x, %y : !F, !F) outs(%dst : !F)", X, WINDOWS),
    "a stride": ("""linalg.generic {indexing_maps = [affine_map<(i, j) -> (i * 2, j * 3)>,
        affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        ins(%x : !F) outs(%dst : !F) {
        ^body(%v: f32, %old: f32): linalg.yield %v : f32 }""", X, X[::2, ::3]),
    "a shift, which fixes none": ("""linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i - 1, j - 1)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]} ins(%x : !F) outs(%dst : !F) {
        ^body(%v: f32, %old: f32): linalg.yield %v : f32 }""", X, np.pad(X, 1)[:-2, :-2]),
    "through an intermediate": ("""%rows = memref.dim %y, %c1 : !F
        %columns = memref.dim %y, %c0 : !F
        %t = memref.alloc(%rows, %columns) : !F
        linalg.transpose ins(%y : !F) outs(%t : !F) permutation = [1, 0]
        memref.copy %t, %dst : !F to !F""", X, Y.T),
}


def sized(folder, body):
    return kernel(folder, f"""!F = memref<?x?xf32>
        func.func @k(%x: !F, %y: !F, %dst: !F) {{ {CONSTANTS} {body}
          return }}""")


@EVERYWHERE
@pytest.mark.parametrize("name", SIZED)
def test_the_maps_size_a_dynamic_output(tmp_path, name, flags):
    body, x, expected = SIZED[name]
    assert run(tmp_path, sized(tmp_path, body), {"x": x, "y": Y}, *flags).tolist() == expected.tolist()


def test_sizes_that_do_not_suit_are_said(tmp_path):
    said = texel("run", sized(tmp_path, SIZED["matmul"][0]), *input_flags(tmp_path, {"x": X, "y": Y})).stderr
    assert "warning: the sizes do not suit this operation: 'x' is 7x5 and 'y' is 3x2" in said
    small = input_flags(tmp_path, {"x": Y, "y": X})
    assert "leaves 'dst' a negative size" in error("run", sized(tmp_path, SIZED["convolution"][0]), *small)
