"""Zeros, infinities and NaNs on each driver, against NumPy."""
import itertools

import numpy as np
import pytest

from harness import kernel, run
from vulkan_drivers import DRIVERS, use_driver

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EDGES = np.float32([0, -0.0, 1, -1, 0.5, -2, 3, 100, -100, np.inf, -np.inf, np.nan])
A, B = np.float32(list(itertools.product(EDGES, EDGES))).T
FUNCTIONS = {"exp": np.exp, "exp2": np.exp2, "expm1": np.expm1, "log": np.log, "log2": np.log2,
             "log10": np.log10, "log1p": np.log1p, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh,
             "asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh, "cbrt": np.cbrt}
ARITHMETIC = {"mulf": np.multiply, "divf": np.divide, "addf": np.add, "subf": np.subtract}


def wrong_rows(folder, rows, *flags):
    """`rows` maps code that makes %r of %a, %b and the constant %zero to its right values."""
    given, out = f"memref<{len(A)}xf32>", f"memref<{len(rows)}x{len(A)}xf32>"
    body = "".join(f"""scf.execute_region {{ {code}
        %row = arith.constant {number} : index
        memref.store %r, %dst[%row, %x] : {out}
        scf.yield }}\n""" for number, code in enumerate(rows))
    file = kernel(folder, f"""
      func.func @k(%as: {given}, %bs: {given}, %dst: {out}, %zero: f32) attributes {{texel.grid = "as"}} {{
        %x = gpu.global_id x
        %a = memref.load %as[%x] : {given}
        %b = memref.load %bs[%x] : {given}
        {body} return }}""")
    got = run(folder, file, {"as": A, "bs": B}, "--set", "zero=0", "--specialize", "zero", *flags)
    close = np.isclose(got, list(rows.values()), rtol=2e-4, atol=2e-5, equal_nan=True)
    return {code: (A[~good][0], B[~good][0], values[~good][0])
            for code, values, good in zip(rows, got, close) if not good.all()}


@pytest.mark.parametrize("target", ["device", "desktop"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_functions(tmp_path, monkeypatch, driver, target):
    use_driver(driver, tmp_path, monkeypatch)
    rows = {f"%r = math.{name} %a {flags} : f32": function(A)
            for name, function in FUNCTIONS.items() for flags in ("", "fastmath<afn>")}
    rows["%r = math.powf %a, %b : f32"] = A ** B
    assert wrong_rows(tmp_path, rows, "--target", target, "--cap=+SignedZeroInfNanPreserve") == {}


@pytest.mark.parametrize("target", ["device", "desktop"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_constant_zeros(tmp_path, monkeypatch, driver, target):
    use_driver(driver, tmp_path, monkeypatch)
    zero, rows = np.float32(0), {}
    for name, function in ARITHMETIC.items():
        rows[f"%r = arith.{name} %a, %zero : f32"] = function(A, zero)
        rows[f"%r = arith.{name} %zero, %a : f32"] = function(zero, A)
        rows[f"""%c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %table = arith.constant dense<[2.0, 0.0]> : tensor<2xf32>
          %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%now = %a) -> f32 {{
            %weight = tensor.extract %table[%i] : tensor<2xf32>
            %next = arith.{name} %now, %weight : f32
            scf.yield %next : f32 }}"""] = function(function(A, np.float32(2)), zero)
        rows[f"""%left = vector.broadcast %a : f32 to vector<2xf32>
          %right = vector.from_elements %b, %zero : vector<2xf32>
          %both = arith.{name} %left, %right : vector<2xf32>
          %r = vector.reduction <add>, %both : vector<2xf32> into f32"""] = function(A, B) + function(A, zero)
    rows["%r = math.fma %a, %zero, %b : f32"] = A * zero + B
    rows["%r = texel.mix %a, %b, %zero : f32"] = A + B * zero
    assert wrong_rows(tmp_path, rows, "--target", target) == {}


@pytest.mark.parametrize("format, channels", [("rgba16f", 4), ("rg16f", 2), ("r11f_g11f_b10f", 3)])
@pytest.mark.parametrize("driver", DRIVERS)
def test_small_floats_hold_infinity_and_nan(tmp_path, monkeypatch, driver, format, channels):
    use_driver(driver, tmp_path, monkeypatch)
    texels = np.float32(list(itertools.product([np.nan, np.inf, 0, 1.5], repeat=channels)))
    elements = f"{len(texels)}xvector<{channels}xf32>"
    file = kernel(tmp_path, f"""!Image = memref<{elements}, #texel.image<format = {format}, mode = read>>
      func.func @k(%src: memref<{elements}>, %dst: !Image) {{
        %x = gpu.global_id x
        %v = memref.load %src[%x] : memref<{elements}>
        memref.store %v, %dst[%x] : !Image
        return }}""")
    np.testing.assert_array_equal(run(tmp_path, file, {"src": texels}), texels)


@pytest.mark.parametrize("lanes", [2, 4])
@pytest.mark.parametrize("driver", ["lavapipe", "current-lavapipe"])
def test_a_double_stays_rounded(tmp_path, monkeypatch, driver, lanes):
    use_driver(driver, tmp_path, monkeypatch)
    wide, narrow = f"vector<{lanes}xf64>", f"vector<{lanes}xf32>"
    file = kernel(tmp_path, f"""func.func @k(%src: memref<8x{wide}>, %dst: memref<8x{wide}>) {{
        %x = gpu.global_id x
        %v = memref.load %src[%x] : memref<8x{wide}>
        %rounded = arith.truncf %v : {wide} to {narrow}
        %r = arith.extf %rounded : {narrow} to {wide}
        memref.store %r, %dst[%x] : memref<8x{wide}>
        return }}""")
    values = np.random.default_rng(1).random((8, lanes))
    got = run(tmp_path, file, {"src": values}, "--workarounds", "all")
    np.testing.assert_array_equal(got, values.astype(np.float32))
