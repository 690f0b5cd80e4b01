"""Every float operation on edge values, against NumPy."""
import itertools
import math

import numpy as np
import pytest

from harness import error, kernel
from operation_table import BARE, DEVICE, DTYPES, run_table, with_capabilities

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EDGES = [0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, -3, 7, 0.1, 0.49999997, 1e-3, -1e-4, 0.9995, 1.001,
         30, -100.25, 1000, 65504, np.inf, -np.inf, np.nan]
CASES = [("f32", BARE, 1), ("f32", DEVICE, 2), ("f16", BARE, 1), ("f16", DEVICE, 2), ("f64", DEVICE, 1),
         ("f64", with_capabilities("Float64"), 1), ("f16", with_capabilities("Float16"), 1)]


def operand_pairs(scalar):
    rng = np.random.default_rng(7)
    spread = {"f16": 14, "f32": 40, "f64": 200}[scalar]
    random = rng.uniform(-4, 4, (800, 2))
    wide = rng.uniform(-1, 1, (400, 2)) * 2.0 ** rng.integers(-spread, spread, (400, 2))
    return np.concatenate([list(itertools.product(EDGES, EDGES)), random, wide]).astype(DTYPES[scalar]).T


def ordered(greatest):
    def function(a, b):
        result = (np.maximum if greatest else np.minimum)(a, b)
        return np.where(a == b, np.where(np.signbit(a) != greatest, a, b), result)
    return function


EXACT = {
    "arith.addf %a, %b": np.add, "arith.subf %a, %b": np.subtract, "arith.mulf %a, %b": np.multiply,
    "arith.remf %a, %b": np.fmod, "arith.maximumf %a, %b": ordered(True),
    "arith.minimumf %a, %b": ordered(False),
    "arith.maxnumf %a, %b": np.fmax, "arith.minnumf %a, %b": np.fmin, "math.copysign %a, %b": np.copysign,
    "arith.negf %a": lambda a, b: -a, "math.absf %a": lambda a, b: abs(a),
    "math.floor %a": lambda a, b: np.floor(a), "math.ceil %a": lambda a, b: np.ceil(a),
    "math.trunc %a": lambda a, b: np.trunc(a), "math.roundeven %a": lambda a, b: np.rint(a),
    "math.round %a": lambda a, b: np.copysign(np.trunc(abs(a)) + (np.modf(abs(a))[0] >= 0.5), a),
    "texel.fract %a": lambda a, b: a - np.floor(a), "texel.step %a, %b": lambda a, b: 1 - (b < a),
    "texel.mix %a, %b, %b": lambda a, b: a * (1 - b) + b * b,
    "texel.clamp %b, %a, %b": lambda a, b: np.fmin(np.fmax(b, a), b)}
EITHER_ZERO = ("arith.maxnumf", "arith.minnumf", "texel.clamp")


def mismatches(names, got, wanted, agree, a, b):
    wrong = {}
    for name, values, want in zip(names, got, wanted):
        bad = np.flatnonzero(~(agree(name, values, want) | np.isnan(values) & np.isnan(want)))
        if bad.size:
            wrong[name] = [(a[i], b[i], values[i], want[i]) for i in bad[:3]]
    return wrong


@pytest.mark.parametrize("scalar, flags, lanes", CASES, ids=str)
def test_exact_operations(tmp_path, scalar, flags, lanes):
    a, b = operand_pairs(scalar)
    got = run_table(tmp_path, {"a": (scalar, a), "b": (scalar, b)},
                    [f"%r = {text} : <{scalar}>" for text in EXACT], scalar, flags, lanes)

    def agree(name, values, want):
        return (values == want) & ((np.signbit(values) == np.signbit(want)) | name.startswith(EITHER_ZERO))

    assert not mismatches(EXACT, got, [function(a, b).astype(a.dtype) for function in EXACT.values()], agree,
                          a, b)


@pytest.mark.parametrize("scalar, flags, lanes", CASES, ids=str)
def test_predicates(tmp_path, scalar, flags, lanes):
    a, b = operand_pairs(scalar)
    unordered = np.isnan(a) | np.isnan(b)
    relations = {"eq": a == b, "ne": (a < b) | (a > b), "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}
    rows = {f"arith.cmpf o{name}, %a, %b": value for name, value in relations.items()}
    rows |= {f"arith.cmpf u{name}, %a, %b": value | unordered for name, value in relations.items()}
    rows |= {"arith.cmpf ord, %a, %b": ~unordered, "arith.cmpf uno, %a, %b": unordered,
             "math.isnan %a": np.isnan(a), "math.isinf %a": np.isinf(a), "math.isfinite %a": np.isfinite(a),
             "math.isnormal %a": np.isfinite(a) & (abs(a) >= np.finfo(a.dtype).tiny)}
    got = run_table(tmp_path, {"a": (scalar, a), "b": (scalar, b)},
                    [f"%r = {text} : <{scalar}>" for text in rows], "i1", flags, lanes)
    assert [name for name, values in zip(rows, got) if (values != rows[name]).any()] == []


UNARY = {"exp": np.exp, "exp2": np.exp2, "expm1": np.expm1, "log": np.log, "log2": np.log2, "log10": np.log10,
         "log1p": np.log1p, "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos,
         "atan": np.arctan, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh,
         "acosh": np.arccosh, "atanh": np.arctanh, "sqrt": np.sqrt, "rsqrt": lambda a: 1 / np.sqrt(a),
         "cbrt": np.cbrt, "erf": np.vectorize(math.erf), "erfc": np.vectorize(math.erfc)}
# Vulkan bounds the absolute error of these, and that of the circular ones only near zero.
ABSOLUTE = ("math.log ", "math.log2", "math.log10", "math.sin ", "math.cos ", "math.tan ")


@pytest.mark.parametrize("scalar, flags, lanes", CASES[:6], ids=str)
def test_functions(tmp_path, scalar, flags, lanes):
    a, b = operand_pairs(scalar)
    x, y = a.astype(float), b.astype(float)
    t = f"<{scalar}>"
    powers = np.arange(len(a), dtype=np.int32) % 9 - 4
    rows = {f"%r = math.{name} %a : {t}": function(x) for name, function in UNARY.items()}
    rows |= {f"%r = math.atan2 %a, %b : {t}": np.arctan2(x, y), f"%r = math.powf %a, %b : {t}": x ** y,
             f"%r = arith.divf %a, %b : {t}": x / y}
    for low in (0.0, 0.25):
        rows[f"%low = arith.constant {low} : {scalar}; %high = arith.constant 2.0 : {scalar};"
             f"%c = texel.clamp %a, %low, %high : {t}, {scalar}; %r = math.powf %c, %b : {t}"] = \
            abs(np.fmin(np.fmax(x, low), 2)) ** y
    small = (abs(x) < 1e4) & (abs(x) > 1e-4)
    rows[f"%r = math.fpowi %a, %n : {t}, <i32>"] = x ** powers
    got = run_table(tmp_path, {"a": (scalar, a), "b": (scalar, b), "n": ("i32", powers)}, list(rows), scalar,
                    flags, lanes)
    tolerance = {"f16": 1e-3, "f32": 2e-5, "f64": 1e-12}[scalar]

    def agree(name, values, want):
        floor = 1 if any(part in name for part in ABSOLUTE) else np.finfo(a.dtype).tiny / tolerance
        scale = np.maximum(abs(want.astype(float)), floor) ** (2 if "math.tan " in name else 1)
        if "powf" in name:
            # Vulkan's power inherits the absolute error of its logarithm, times the exponent.
            scale *= 1 + np.nan_to_num(abs(y), posinf=0) / 100
        close = (values == want) | np.isfinite(want) & (abs(values.astype(float) - want) <= tolerance * scale)
        if any(part in name for part in ABSOLUTE[3:]):
            return close | ~(abs(x) < (1e6 if scalar == "f64" else 10))
        return close | ("fpowi" in name) & ~small

    assert not mismatches(rows, got, [want.astype(a.dtype) for want in rows.values()], agree, a, b)


def round_to(values, precision, least_exponent, greatest, mode):
    """Rounds doubles to a narrower float, by scaling them to integers."""
    unit = 2.0 ** (np.maximum(np.frexp(values)[1], least_exponent) - precision)
    steps = values / unit
    rounded = unit * {"to_nearest_even": np.rint(steps), "toward_zero": np.trunc(steps),
                      "upward": np.ceil(steps),
                      "downward": np.floor(steps),
                      "to_nearest_away": np.copysign(np.floor(abs(steps) + 0.5), steps)}[mode]
    stops = {"toward_zero": True, "upward": values < 0, "downward": values > 0}.get(mode, False)
    beyond = np.copysign(np.where(stops & np.isfinite(values), greatest, np.inf), values)
    return np.where(abs(rounded) > greatest, beyond, rounded)


@pytest.mark.parametrize("source, flags", [("f32", BARE), ("f32", DEVICE), ("f64", DEVICE),
                                           ("f32", with_capabilities("Float16")),
                                           ("f64", with_capabilities("Float64"))], ids=str)
def test_narrowing_rounds_once_in_every_mode(tmp_path, source, flags):
    rng = np.random.default_rng(3)
    ties = np.concatenate([(rng.integers(1 << bits, 2 << bits, 200) * 2 + 1) * 2.0 ** rng.integers(-38, 6,
                                                                                                   200)
                           for bits in (7, 10, 23)]).astype(DTYPES[source])
    values = np.concatenate([ties, -ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf),
                             np.array(EDGES + [65519.996, 65520, 7e4, -7e4, 2.0 ** -25, 3e-8], ties.dtype)])
    formats = {"f16": (11, -13, 65504), "bf16": (8, -125, 255 * 2.0 ** 120)}
    if source == "f64":
        formats["f32"] = (24, -125, float(np.finfo(np.float32).max))
    modes = ["", "to_nearest_even", "toward_zero", "upward", "downward", "to_nearest_away"]
    rows = {f"%n = arith.truncf %a {mode} : {source} to {to}; %r = arith.extf %n : {to} to {source}":
            round_to(values.astype(float), *layout, mode or modes[1])
            for to, layout in formats.items() for mode in modes}
    got = run_table(tmp_path, {"a": (source, values)}, list(rows), source, flags)
    assert not mismatches(rows, got, rows.values(), lambda _, got, want: got == want, values, values)


@pytest.mark.parametrize("flags", [BARE, DEVICE, with_capabilities("Float16"), with_capabilities("Int16")],
                         ids=str)
def test_every_half_keeps_its_bits(tmp_path, flags):
    bits = np.arange(65536).astype(np.int16)
    rows = ["%h = arith.bitcast %a : i16 to f16; %f = arith.extf %h : f16 to f32;"
            "%r = arith.bitcast %f : f32 to i32",
            "%h = arith.bitcast %a : i16 to f16; %n = arith.negf %h : f16;"
            "%b = arith.bitcast %n : f16 to i16; %r = arith.extsi %b : i16 to i32"]
    widened, negated = run_table(tmp_path, {"a": ("i16", bits)}, rows, "i32", flags)
    np.testing.assert_array_equal(widened.view(np.float32), bits.view(np.float16))
    np.testing.assert_array_equal(negated.astype(np.int16).view(np.float16), -bits.view(np.float16))


def test_doubles_need_the_capability_or_relaxed(tmp_path):
    values = np.array([0, 1.5, -1 / 3, 1e30, 1e300, 1e-300, np.inf, np.nan])
    got = run_table(tmp_path, {"a": ("f64", values)}, ["%r = arith.addf %a, %a : f64"], "f64",
                    [*BARE, "--relaxed"])
    np.testing.assert_array_equal(got[0], values.astype(np.float32) * 2)
    said = error("compile", tmp_path / "kernel.mlir", *BARE)
    assert "Float64" in said and "--relaxed" in said


@pytest.mark.parametrize("scalar, operation, missing", [
    ("i8", "addi", "Int8"), ("i16", "muli", "Int16"), ("i64", "muli", "Int64"), ("f16", "mulf", "Float16")])
def test_refusal_names_the_line_and_the_capability(tmp_path, scalar, operation, missing):
    file = kernel(tmp_path, f"""func.func @k(%a: memref<4x{scalar}>) {{
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4x{scalar}>
  %r = arith.{operation} %v, %v : {scalar}
  memref.store %r, %a[%x] : memref<4x{scalar}>
  return
}}""")
    flags = with_capabilities("StorageBuffer8BitAccess", "StorageBuffer16BitAccess")
    said = error("compile", file, *flags, "--unsupported", "error")
    assert missing in said and f"kernel.mlir:{3 if scalar == 'i64' else 4}:" in said
