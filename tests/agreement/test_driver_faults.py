"""The smallest kernels that a driver got wrong."""
import numpy as np
import pytest

from cases import Comparer

WORDS = [0, 1, -1, 3, 5, -16, 2**31 - 1, -2**31]
BYTES = [0, 1, -1, 5, -64, 64, 127, -128]
SHORTS = [0, 1, -1, 12152, -9171, 3, 32767, -32768]
CHOICES = [f"--target device --opt {level}" for level in ("none", "speed", "size")]


def wrapped(number, bits):
    return (number + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


# The bits of %v, its values, the code that makes %r of it, and what %r should be.
FAULTS = {
    "a narrow negation wraps": (8, BYTES, """
        %zero = arith.constant 0 : i8
        %n = arith.subi %zero, %v : i8
        %r = arith.extsi %n : i8 to i32""", lambda v: wrapped(-v, 8)),
    "so does a product with -1": (16, SHORTS, """
        %k = arith.constant -1 : i16
        %n = arith.muli %v, %k : i16
        %r = arith.extsi %n : i16 to i32""", lambda v: wrapped(-v, 16)),
    "and an inverted sum": (16, SHORTS, """
        %k = arith.constant -1 : i16
        %less = arith.addi %v, %k : i16
        %n = arith.xori %less, %k : i16
        %r = arith.extsi %n : i16 to i32""", lambda v: wrapped(-v, 16)),
    "the set bits of a narrow integer": (8, BYTES, """
        %count = math.ctpop %v : i8
        %double = arith.sitofp %count : i8 to f64
        %half = arith.constant 0.5 : f64
        %less = arith.mulf %double, %half : f64
        %r = arith.fptosi %less : f64 to i32""", lambda v: (v % 256).bit_count() // 2),
    "a narrow minimum with zero": (16, SHORTS, """
        %zero = arith.constant 0 : i16
        %m = arith.minsi %v, %zero : i16
        %f = arith.sitofp %m : i16 to f32
        %r = arith.fptosi %f : f32 to i32""", lambda v: min(v, 0)),
    "the magnitude of the least word": (32, WORDS, """
        %m = math.absi %v : i32
        %f = arith.uitofp %m : i32 to f32
        %zero = arith.constant 0.0 : f32
        %negative = arith.cmpf olt, %f, %zero : f32
        %r = arith.select %negative, %v, %ones : i32""", lambda v: 65535),
    "a signed minimum of an unsigned maximum": (32, WORDS, """
        %three = arith.constant 3 : i32
        %u = arith.maxui %v, %three : i32
        %s = arith.minsi %u, %three : i32
        %r = arith.andi %s, %ones : i32""", lambda v: (v if v < 0 else 3) & 65535),
    "a wide shift by 31": (64, [0, 1, -1, 2, -2, 2**40, -2**63, 2**63 - 1], """
        %all = arith.constant -1 : i64
        %zero = arith.constant 0 : i64
        %count = arith.constant 31 : i64
        %other = arith.cmpi ne, %all, %v : i64
        %mask = arith.select %other, %zero, %v : i64
        %shifted = arith.shli %mask, %count : i64
        %f = arith.uitofp %shifted : i64 to f32
        %r = arith.bitcast %f : f32 to i32""", lambda v: np.float32(2**64 if v == -1 else 0).view(np.int32)),
    "a vector carried by loops of many lengths": (32, list(range(8)), """
        %count = arith.index_cast %v : i32 to index
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %one = arith.constant dense<1> : vector<2xi32>
        %half = arith.constant dense<16> : vector<2xi32>
        %last = scf.for %i = %c0 to %count step %c1 iter_args(%now = %one) -> vector<2xi32> {
          %twice = arith.shli %now, %one : vector<2xi32>
          %high = arith.shli %twice, %half : vector<2xi32>
          %next = arith.shrsi %high, %half : vector<2xi32>
          scf.yield %next : vector<2xi32>
        }
        %r = vector.extract %last[0] : i32 from vector<2xi32>""", lambda v: 2**v),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_device_is_right(name):
    bits, values, code, right = FAULTS[name]
    source = f"""func.func @k(%a: memref<8xi{bits}>, %out: memref<8xi32>) {{
        %x = gpu.global_id x
        %ones = arith.constant 65535 : i32
        %v = memref.load %a[%x] : memref<8xi{bits}> {code}
        memref.store %r, %out[%x] : memref<8xi32>
        return }}"""
    inputs = [{"shape": [8], "bytes": np.array(values, f"int{bits}").tobytes().hex()}, {"shape": [8]}]
    with Comparer() as comparer:
        outcome = comparer.compare(source, inputs, CHOICES)
    assert (outcome.error, outcome.faults) == ("", [""] * len(CHOICES))
    assert np.frombuffer(outcome.outputs["out"], np.int32).tolist() == [right(v) for v in values]


@pytest.mark.parametrize("flags", ["--mode a=fetch", "--mode a=fetch --unchecked"])
def test_a_small_image_turns_upside_down(flags):
    source = """!Picture = memref<3x4xi32, #texel.image<>>
      func.func @k(%a: !Picture, %out: memref<3x4xi32>) {
        %x = gpu.global_id x
        %y = gpu.global_id y
        %last = arith.constant 2 : index
        %row = arith.subi %last, %y : index
        %v = memref.load %a[%row, %x] : !Picture
        memref.store %v, %out[%y, %x] : memref<3x4xi32>
        return }"""
    picture = np.arange(1, 13, dtype=np.int32).reshape(3, 4)
    with Comparer() as comparer:
        outcome = comparer.compare(source, [{"shape": [3, 4], "bytes": picture.tobytes().hex()},
                                            {"shape": [3, 4]}], [f"--target device {flags}"])
    assert (outcome.error, outcome.faults) == ("", [""])
    assert outcome.outputs["out"] == picture[::-1].tobytes()
