""".npy files, against NumPy."""
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import file_formats as ff

BUFFER = {"shape": "?", "lanes": 1, "format": "buffer"}
ELEMENTS = {"i1": "b1", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4",
            "f64": "f8"}


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions_orders_and_endianness(convert, rng, version):
    values = rng.random((2, 3, 5, 4), np.float32)
    for dtype in "<f4", ">f4":
        for order in "CF":
            file = ff.npy(values.astype(dtype, order), version)
            assert_array_equal(convert.values(file, shape="?x3x?"), values)


@pytest.mark.parametrize("element", ELEMENTS)
def test_a_dtype_converts_if_nothing_can_be_lost(convert, element):
    to = np.dtype(ELEMENTS[element])
    for dtype in map(np.dtype, "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()):
        info = np.iinfo(dtype) if dtype.kind in "iu" else np.finfo(dtype) if dtype.kind == "f" else None
        values = np.array([info.min, 0, 1, info.max] if info else [0, 1], dtype)
        same_bits = dtype.kind in "iu" and to.kind == "i" and dtype.itemsize == to.itemsize
        # NumPy calls int64 to float64 safe, which it is not.
        safe = np.can_cast(dtype, to) and not (dtype.kind in "iu" and dtype.itemsize == 8)
        if same_bits or safe:
            got = convert.values(ff.npy(values), element=element, **BUFFER)
            assert got.dtype == to
            assert_array_equal(got, values.astype(to))
        elif dtype.itemsize < 8:
            assert f"astype('{to.name}')" in convert.refusal(ff.npy(values), element=element, **BUFFER)


@pytest.mark.parametrize("element", ELEMENTS)
def test_numpys_defaults_go_by_value(convert, element):
    for dtype in np.float64, np.int64:
        got = convert.values(ff.npy(dtype([1, 0, 1])), element=element, **BUFFER)
        assert got.dtype == ELEMENTS[element] and got.tolist() == [1, 0, 1] and convert.messages == ""


def test_rounding_is_noted_and_overflow_refused(convert):
    values = np.array([0.1, 0.5, np.nan, -np.inf, 1e-60])
    assert_array_equal(convert.values(ff.npy(values), **BUFFER), values.astype(np.float32))
    assert "2 of its 5 float64 values were rounded to f32" in convert.messages
    # By way of a double, this would round to 2^60.
    assert convert.values(ff.npy(np.array([2**60 + 2**36 + 1])), **BUFFER).tolist() == [2**60 + 2**37]
    assert "rounded" in convert.messages
    assert convert.values(ff.npy(np.array([-128, 255])), element="i8", **BUFFER).tolist() == [-128, -1]
    for value, element in [(1e39, "f32"), (70000, "f16"), (2**32, "i32"), (-129, "i8"), (0.5, "i32"),
                           (2, "i1"), (np.nan, "i64")]:
        refusal = convert.refusal(ff.npy(np.array([0, value])), element=element, **BUFFER)
        assert f"at flat index 1 is not a value of {element}" in refusal


def test_bytes_are_codes_unless_they_are_a_mask(convert):
    codes = np.uint8([[[0, 1, 128, 255]]])
    assert_array_equal(convert.values(ff.npy(codes), format="rgba8"), np.float32(codes / 255))
    assert "read as codes" in convert.messages
    assert_array_equal(convert.values(ff.npy(codes[0]), lanes=1, format="rgba8"), np.float32(codes[0] / 255))
    assert convert.values(ff.npy(codes), format="srgba8")[0, 0, 2] == pytest.approx(0.21586, abs=1e-5)
    assert convert.values(ff.npy(np.uint8([[0, 1]])), lanes=1, format="r8").tolist() == [[0, 1]]
    assert "read as a mask" in convert.messages
    assert_array_equal(convert.values(ff.npy(codes), format="rgba16f"), codes)


def test_types_that_numpy_lacks_go_by_value(convert):
    assert convert.values(ff.npy(np.int8([-8, 7, 15])), element="i4", **BUFFER).tolist() == [-8, 7, -1]
    assert "value 16 at flat index 1" in convert.refusal(ff.npy(np.int8([0, 16])), element="i4", **BUFFER)
    got = convert.values(ff.npy(np.float32([1.5, -2**100])), element="bf16", **BUFFER)
    assert got.dtype == np.float32 and got.tolist() == [1.5, -2**100]
    assert "not a value of bf16" in convert.refusal(ff.npy(np.float32([1.001])), element="bf16", **BUFFER)


def test_shapes(convert):
    assert convert.values(ff.npy(np.array(3, np.float32)), **{**BUFFER, "shape": "x"}).tolist() == 3
    assert convert.values(ff.npy(np.zeros(0, np.float32)), **BUFFER).shape == (0,)
    flat = ff.npy(np.zeros((2, 3), np.float32))
    assert "its shape is (2, 3), and must be (any, any, 4)" in convert.refusal(flat)
    assert "must be (3, 2)" in convert.refusal(flat, shape="3x2", lanes=1)
    assert "empty" in convert.refusal(ff.npy(np.zeros((0, 3, 4), np.float32)))
    assert "6 faces" in convert.refusal(ff.npy(np.zeros((5, 2, 2, 4), np.float32)), shape="?x?x?",
                                        kind="cube")


def test_an_image_takes_values_as_a_store_does(convert):
    file = ff.npy(np.float32([[-1, 0.5, 2, np.nan]]))
    assert_array_equal(convert.values(file, lanes=1, format="r8"), np.float32([[0, 128 / 255, 1, 0]]))
    assert "r8 cannot hold all of its values" in convert.messages


def test_other_dtypes_are_refused(convert):
    for array in np.array([None]), np.array(["a"]), np.array([1j]), np.zeros(1, [("a", "f4")]):
        assert "cannot load" in convert.refusal(ff.npy(array), **BUFFER)
