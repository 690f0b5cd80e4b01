"""Subgroups are runs of consecutive invocations, on every driver and when emulated."""
import numpy as np
import pytest

from harness import error, input_flags, kernel, run, texel
from vulkan_drivers import DRIVERS, use_driver

PLACES = [*((driver, "device") for driver in DRIVERS), ("lavapipe", "vulkan1.0")]


def subgroup_size(tmp_path, monkeypatch, driver, target):
    device = use_driver(driver, tmp_path, monkeypatch)
    return device["limits"]["subgroup_size"] if target == "device" else 32


def on_line(folder, type, code, count=64):
    return kernel(folder, f"""func.func @k(%src: memref<{count}x{type}>, %dst: memref<{count}x{type}>)
        attributes {{texel.workgroup = [{count}]}} {{
      %x = gpu.global_id x
      %v = memref.load %src[%x] : memref<{count}x{type}>
      {code}
      memref.store %r, %dst[%x] : memref<{count}x{type}>
      return }}""")


@pytest.mark.parametrize("shape", [(4, 4, 1), (16, 8, 1), (3, 5, 1), (2, 3, 4), (20, 1, 1)], ids=str)
@pytest.mark.parametrize("driver, target", PLACES)
def test_lanes_follow_the_ids(tmp_path, monkeypatch, driver, target, shape):
    size = subgroup_size(tmp_path, monkeypatch, driver, target)
    width, height, depth = shape
    type = f"memref<{depth}x{2 * height}x{2 * width}xi32>"
    file = kernel(tmp_path, f"""
    func.func @k(%src: {type}, %dst: {type}) attributes {{texel.workgroup = {list(shape)}}} {{
      %x = gpu.global_id x
      %y = gpu.global_id y
      %z = gpu.thread_id z
      %v = memref.load %src[%z, %y, %x] : {type}
      %sum = gpu.subgroup_reduce add %v : (i32) -> i32
      %lane = gpu.lane_id
      %group = gpu.subgroup_id : index
      %count = gpu.num_subgroups : index
      %place = affine.apply affine_map<(l, g, c) -> (l + g * 32 + c * 1024)>(%lane, %group, %count)
      %word = arith.index_cast %place : index to i32
      %r = arith.addi %sum, %word : i32
      memref.store %r, %dst[%z, %y, %x] : {type}
      return }}""")
    source = np.random.default_rng(1).integers(0, 1000, (depth, 2 * height, 2 * width), np.int32) << 16
    want = np.empty_like(source)
    at = np.arange(width * height * depth)
    for row, column in np.ndindex(2, 2):
        group = np.s_[:, row * height:(row + 1) * height, column * width:(column + 1) * width]
        sums = np.add.reduceat(source[group].ravel(), at[::size])
        want[group] = (sums[at // size] + at % size + at // size * 32 + len(sums) * 1024).reshape(shape[::-1])
    np.testing.assert_array_equal(run(tmp_path, file, {"src": source}, "--target", target), want)


@pytest.mark.parametrize("kind, function", [("minnumf", np.fmin), ("maxnumf", np.fmax),
                                            ("minimumf", np.minimum), ("maximumf", np.maximum)])
@pytest.mark.parametrize("driver, target", PLACES)
def test_extremes_of_nans(tmp_path, monkeypatch, driver, target, kind, function):
    size = subgroup_size(tmp_path, monkeypatch, driver, target)
    values = np.random.default_rng(2).choice(np.float32([np.nan, -np.nan, np.inf, -np.inf, 1, -2, 3]), 128)
    values[:32], values[32:64] = np.nan, np.arange(32) - 9
    file = on_line(tmp_path, "f32", f"%r = gpu.subgroup_reduce {kind} %v : (f32) -> f32", 128)
    np.testing.assert_array_equal(run(tmp_path, file, {"src": values}, "--target", target),
                                  function.reduce(values.reshape(-1, size), 1).repeat(size))


SCAN = """%size = gpu.subgroup_size : index
  %width = arith.index_cast %size : index to i32
  %one = arith.constant 1 : i32
  %r, %last = scf.while (%sum = %v, %by = %one) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ult, %by, %width : i32
    scf.condition(%more) %sum, %by : i32, i32
  } do {
  ^bb0(%sum: i32, %by: i32):
    %other, %there = gpu.shuffle up %sum, %by, %width : i32
    %both = arith.addi %sum, %other : i32
    %next = arith.select %there, %both, %sum : i32
    %further = arith.addi %by, STEP : i32
    scf.yield %next, %further : i32, i32
  }"""


@pytest.mark.parametrize("driver, target", PLACES)
def test_a_while_loop_that_all_leave_together(tmp_path, monkeypatch, driver, target):
    size = subgroup_size(tmp_path, monkeypatch, driver, target)
    values = np.arange(64, dtype=np.int32) ** 2
    file = on_line(tmp_path, "i32", SCAN.replace("STEP", "%by"))
    got = run(tmp_path, file, {"src": values}, "--target", target)
    np.testing.assert_array_equal(got, values.reshape(-1, size).cumsum(1).ravel())


@pytest.mark.parametrize("step", ["%v", "%sum", "%other"])
def test_one_that_they_may_not_is_refused(tmp_path, step):
    assert "may have diverged" in error("compile", on_line(tmp_path, "i32", SCAN.replace("STEP", step)))


@pytest.mark.parametrize("cluster, status", [("size = 8", 0), ("size = 16", 1), ("size = 4, stride = 4", 1)])
def test_a_cluster_wider_than_the_subgroup_is_a_finding(tmp_path, monkeypatch, cluster, status):
    if subgroup_size(tmp_path, monkeypatch, "lavapipe", "device") != 8:
        pytest.skip("this processor gives lavapipe no subgroups of 8")
    file = on_line(tmp_path, "i32", f"%r = gpu.subgroup_reduce add %v cluster({cluster}) : (i32) -> i32")
    inputs = input_flags(tmp_path, {"src": np.arange(64, dtype=np.int32)})
    done = texel("check", file, *inputs, status=status)
    assert ("wider than the subgroup" in done.stdout + done.stderr) == bool(status)
    assert ("undefined" in texel("run", file, *inputs).stderr) == bool(status)
