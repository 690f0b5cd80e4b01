"""Every integer operation at every kind of width, against Python's integers."""
import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

from harness import kernel, run
from operation_table import BARE, DEVICE, run_table, with_capabilities


def signed(value, width):
    value &= (1 << width) - 1
    return value - (value >> (width - 1) << width)


def operand_pairs(width):
    rng = random.Random(width)
    top = 1 << (width - 1)
    edges = [0, 1, 2, 3, -1, -2, -7, top, top - 1, top + 1, width - 1, width // 2, 1 << width // 2,
             (1 << width // 2) - 1, 31, 32, 33]
    pairs = list(itertools.product(edges, edges))
    pairs += [(rng.getrandbits(width), rng.getrandbits(rng.randint(1, width)) * rng.choice((1, -1)))
              for _ in range(1500)]
    return [(signed(a, width), signed(b, width)) for a, b in pairs]


def integer_power(a, b, width):
    if b >= 0:
        return pow(a, b, 1 << width)
    return None if a == 0 else a ** (b & 1) if abs(a) == 1 else 0


def operations(width):
    """Pairs of MLIR that gives %v and the right value, which is None where it is undefined."""
    t = f"<i{width}>"

    def u(value):
        return value & ((1 << width) - 1)

    def divides(function):
        return lambda a, b: None if b == 0 or (a, b) == (-1 << width - 1, -1) else function(a, b)

    def shifts(function):
        return lambda a, b: function(a, u(b)) if u(b) < width else None

    binary = {
        "arith.addi": lambda a, b: a + b, "arith.subi": lambda a, b: a - b, "arith.muli": lambda a, b: a * b,
        "arith.divsi": divides(lambda a, b: int(Fraction(a, b))),
        "arith.remsi": divides(lambda a, b: a - b * int(Fraction(a, b))),
        "arith.floordivsi": divides(lambda a, b: a // b), "arith.ceildivsi": divides(lambda a, b: -(-a // b)),
        "arith.divui": divides(lambda a, b: u(a) // u(b)), "arith.remui": divides(lambda a, b: u(a) % u(b)),
        "arith.ceildivui": divides(lambda a, b: -(-u(a) // u(b))),
        "arith.andi": lambda a, b: a & b, "arith.ori": lambda a, b: a | b, "arith.xori": lambda a, b: a ^ b,
        "arith.shli": shifts(lambda a, b: a << b), "arith.shrsi": shifts(lambda a, b: a >> b),
        "arith.shrui": shifts(lambda a, b: u(a) >> b),
        "arith.minsi": min, "arith.maxsi": max,
        "arith.minui": lambda a, b: min(u(a), u(b)), "arith.maxui": lambda a, b: max(u(a), u(b)),
        "math.ipowi": lambda a, b: integer_power(a, b, width)}
    unary = {
        "math.absi": lambda a, b: abs(a), "math.ctpop": lambda a, b: bin(u(a)).count("1"),
        "math.ctlz": lambda a, b: width - u(a).bit_length(),
        "math.cttz": lambda a, b: (a & -a).bit_length() - 1 if a else width}
    comparisons = {
        "eq": lambda a, b: a == b, "ne": lambda a, b: a != b, "slt": lambda a, b: a < b,
        "sle": lambda a, b: a <= b, "sgt": lambda a, b: a > b, "sge": lambda a, b: a >= b,
        "ult": lambda a, b: u(a) < u(b), "ule": lambda a, b: u(a) <= u(b), "ugt": lambda a, b: u(a) > u(b),
        "uge": lambda a, b: u(a) >= u(b)}
    rows = [(f"%v = {name} %p, %q : {t}", function) for name, function in binary.items()]
    rows += [(f"%v = {name} %p : {t}", function) for name, function in unary.items()]
    rows += [(f"%c = arith.cmpi {name}, %p, %q : {t}; %n = arith.xori %p, %q : {t};"
              f"%v = arith.select %c, %p, %n : <i1>, {t}", lambda a, b, test=test: a if test(a, b) else a ^ b)
             for name, test in comparisons.items()]
    return rows + [
        (f"%low, %v = arith.mulsi_extended %p, %q : {t}", lambda a, b: a * b >> width),
        (f"%low, %v = arith.mului_extended %p, %q : {t}", lambda a, b: u(a) * u(b) >> width),
        (f"%sum, %c = arith.addui_extended %p, %q : {t}, <i1>; %v = arith.select %c, %sum, %p : <i1>, {t}",
         lambda a, b: a + b if (u(a) + u(b)) >> width else a),
        (f"%m = arith.muli %p, %q : {t}; %s = arith.addi %m, %p : {t}; %v = arith.maxsi %s, %q : {t}",
         lambda a, b: max(signed(a * b + a, width), b))]


def narrowed(width, container):
    if width == container:
        return "".join(f"%{to} = arith.ori %{name}, %{name} : <i{width}>;" for to, name in ("pa", "qb"))
    return "".join(f"%{to} = arith.trunci %{name} : <i{container}> to <i{width}>;" for to,
                   name in ("pa", "qb"))


CASES = [(width, BARE, 1) for width in (1, 4, 8, 16, 24, 32, 48, 64)]
CASES += [(width, DEVICE, 1) for width in (4, 8, 16, 48, 64)]
CASES += [(8, with_capabilities("Int16"), 2), (1, DEVICE, 2), (8, BARE, 3), (64, BARE, 2)]


@pytest.mark.parametrize("width, flags, lanes", CASES, ids=str)
def test_operations(tmp_path, width, flags, lanes):
    container = 32 if width <= 32 else 64
    pairs = operand_pairs(width)
    rows = operations(width)
    widen = (f"%r = arith.extsi %v : <i{width}> to <i{container}>" if width < container
             else f"%r = arith.ori %v, %v : <i{width}>")
    operands = {name: (f"i{container}", values) for name, values in zip("ab", zip(*pairs))}
    got = run_table(tmp_path, operands, [f"{narrowed(width, container)}{text};{widen}" for text, _ in rows],
                    f"i{container}", flags, lanes)
    wrong = {text: (a, b, int(value)) for (text, function), values in zip(rows, got)
             for (a, b), value in zip(pairs, values)
             if function(a, b) is not None and signed(function(a, b), width) != value}
    assert not wrong


def nearest(number, precision):
    """Rounds an integer to so many significant bits, ties to even."""
    unit = 1 << max(abs(number).bit_length() - precision, 0)
    return round(Fraction(number, unit)) * unit


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
@pytest.mark.parametrize("width", [1, 8, 24, 32, 64])
def test_conversions_to_floats(tmp_path, width, flags):
    container = 32 if width <= 32 else 64
    values = [b for _, b in operand_pairs(width)]
    # Just off the ties of f32 and bf16, where rounding twice goes wrong.
    values += [signed((1 << width - 2) + (1 << width - 2 - precision) + step, width)
               for precision in (8, 24) for step in (-1, 0, 1) if width - 2 > precision]
    rows, wanted = [], []
    for name, numbers in (("sitofp", values), ("uitofp", [value % (1 << width) for value in values])):
        for to, precision in (("f32", 24), ("f16", 11), ("bf16", 8)):
            back = "%r = arith.negf %n : f32" if to == "f32" else f"%r = arith.extf %v : {to} to f32"
            rows.append(f"{narrowed(width, container)} %v = arith.{name} %p : i{width} to {to};"
                        f"%n = arith.negf %v : {to}; {back}")
            exact = np.array([float(nearest(number, precision)) for number in numbers])
            wanted.append(np.where(abs(exact) > 65504, np.copysign(np.inf, exact), exact)
                          if to == "f16" else exact)
    operands = {name: (f"i{container}", values) for name in "ab"}
    np.testing.assert_array_equal(run_table(tmp_path, operands, rows, "f32", flags), wanted)


@pytest.mark.parametrize("flags", [BARE, with_capabilities("Float64"), DEVICE], ids=str)
@pytest.mark.parametrize("width", [8, 32, 64])
def test_conversions_from_floats(tmp_path, width, flags):
    source, dtype = ("f32", np.float32) if flags is BARE else ("f64", np.float64)
    rng = np.random.default_rng(width)
    values = (rng.uniform(-1, 1, 600) * 2.0 ** rng.integers(0, width + 1, 600)).astype(dtype)
    rows = [f"%r = arith.{name} %a : {source} to i{width}" for name in ("fptosi", "fptoui")]
    got = run_table(tmp_path, {"a": (source, values)}, rows, f"i{width}", flags)
    for value, as_signed, as_unsigned in zip(map(int, values), *got):
        assert signed(value, width) != value or as_signed == value
        assert value < 0 or as_unsigned == signed(value, width)


@pytest.mark.parametrize("flags", [BARE, with_capabilities("Int16"), DEVICE], ids=str)
def test_chains_of_extensions(tmp_path, flags):
    values = [b for _, b in operand_pairs(32)]
    widths = [(3, 7), (7, 8), (8, 16), (12, 24)]
    rows = [f"%n = arith.trunci %a : i32 to i{narrow}; %w = arith.extsi %n : i{narrow} to i{wide};"
            f"%s = arith.addi %w, %w : i{wide}; %r = arith.extui %s : i{wide} to i32" for narrow,
            wide in widths]
    assert run_table(tmp_path, {"a": ("i32", values)}, rows, "i32", flags).tolist() == [
        [2 * signed(value, narrow) % (1 << wide) for value in values] for narrow, wide in widths]


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
def test_extended_words_compare_with_constants(tmp_path, flags):
    values = [b for _, b in operand_pairs(32)]
    bounds = [0, -5, 1 << 40]
    rows = [f"%w = arith.extsi %a : i32 to i64; %k = arith.constant {bound} : i64;"
            "%r = arith.cmpi slt, %w, %k : i64" for bound in bounds]
    assert run_table(tmp_path, {"a": ("i32", values)}, rows, "i1", flags).tolist() == [
        [value < bound for value in values] for bound in bounds]


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
def test_control_flow_carries_emulated_values(tmp_path, flags):
    file = kernel(tmp_path, """
func.func @k(%src: memref<4xi64>, %dst: memref<4xi64>) {
  %x = gpu.global_id x
  %from = memref.load %src[%x] : memref<4xi64>
  %to = arith.constant 4294967303 : i64
  %step = arith.constant 3 : i64
  %seed = arith.constant 101 : i8
  %sum, %byte = scf.for %i = %from to %to step %step iter_args(%s = %step, %b = %seed) -> (i64, i8) : i64 {
    %odd = arith.trunci %i : i64 to i1
    %next = scf.if %odd -> i64 {
      %more = arith.addi %s, %i : i64
      scf.yield %more : i64
    } else {
      scf.yield %s : i64
    }
    %c = arith.addi %b, %seed : i8
    scf.yield %next, %c : i64, i8
  }
  %wide = arith.extsi %byte : i8 to i64
  %r = arith.addi %sum, %wide : i64
  memref.store %r, %dst[%x] : memref<4xi64>
  return
}""")
    starts = [4294967280, 4294967295, 4294967303, 1 << 40]
    trips = [range(start, 4294967303, 3) for start in starts]
    wanted = [3 + sum(i for i in trip if i % 2) + signed(101 * (len(trip) + 1), 8) for trip in trips]
    assert run(tmp_path, file, {"src": np.array(starts)}, *flags).tolist() == wanted


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
def test_vector_operations(tmp_path, flags):
    values = np.random.default_rng(1).integers(-2 ** 15, 2 ** 15, (16, 4), dtype=np.int16)
    rows = ["""%w = vector.bitcast %a : vector<4xi16> to vector<2xi32>;
               %m = arith.muli %w, %w : vector<2xi32>;
               %r = vector.bitcast %m : vector<2xi32> to vector<4xi16>""",
            """%s = vector.reduction <add>, %a : vector<4xi16> into i16;
               %r = vector.broadcast %s : i16 to vector<4xi16>""",
            """%three = arith.constant 3 : index; %i = arith.andi %x, %three : index;
               %e = vector.extract %a[%i] : i16 from vector<4xi16>; %j = arith.xori %i, %three : index;
               %r = vector.insert %e, %a[%j] : i16 into vector<4xi16>""",
            """%h = vector.extract_strided_slice %a {offsets = [2], sizes = [2], strides = [1]}
                 : vector<4xi16> to vector<2xi16>;
               %r = vector.insert_strided_slice %h, %a {offsets = [1], strides = [1]}
                 : vector<2xi16> into vector<4xi16>"""]
    moved = values.copy()
    at = np.arange(16)
    moved[at, (at & 3) ^ 3] = values[at, at & 3]
    wanted = [(values.view(np.int32) ** 2).view(np.int16), values.sum(1, np.int16).repeat(4), moved,
              values[:, [0, 2, 3, 3]]]
    got = run_table(tmp_path, {"a": ("i16", values.ravel())}, rows, "i16", flags, 4)
    np.testing.assert_array_equal(got, [row.ravel() for row in wanted])
