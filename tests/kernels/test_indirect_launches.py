"""Launches whose size an earlier pass left in memory."""
import numpy as np
import pytest

from harness import error, input_flags, kernel, report, run

CHOICES = ["", "--target vulkan1.0 --opt none", "--fuse on", "--device reference"]


def program(blocks="%nx, %ny, %c1", threads="%c1, %c1, %c1", ids="gpu.block_id"):
    """The launch has twice the sizes that it is given, and each invocation adds 1 to its element."""
    return f"""!M = memref<?x?xi32>
    module attributes {{gpu.container_module}} {{
      gpu.module @kernels {{
        gpu.func @mark(%dst: !M) kernel {{
          %x = {ids} x
          %y = {ids} y
          %one = arith.constant 1 : i32
          %old = memref.atomic_rmw addi %one, %dst[%y, %x] : (i32, !M) -> i32
          gpu.return
        }}
      }}
      func.func @double(%src: memref<2xi32>, %size: memref<2xindex>) {{
        %i = gpu.global_id x
        %half = memref.load %src[%i] : memref<2xi32>
        %whole = arith.addi %half, %half : i32
        %extent = arith.index_cast %whole : i32 to index
        memref.store %extent, %size[%i] : memref<2xindex>
        return
      }}
      func.func @effect(%src: memref<2xi32>, %dst: !M) attributes {{texel.pipeline}} {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %size = memref.alloc() : memref<2xindex>
        func.call @double(%src, %size) : (memref<2xi32>, memref<2xindex>) -> ()
        %nx = memref.load %size[%c0] : memref<2xindex>
        %ny = memref.load %size[%c1] : memref<2xindex>
        gpu.launch_func @kernels::@mark blocks in ({blocks}) threads in ({threads}) args(%dst : !M)
        return
      }}
    }}"""


def marked(folder, text, halves, shape, flags):
    return run(folder, kernel(folder, text), {"src": np.int32(halves), "dst": np.zeros(shape, np.int32)},
               *flags.split())


def ones(shape, width, height):
    y, x = np.indices(shape)
    return ((x < width) & (y < height)).tolist()


@pytest.mark.parametrize("flags", CHOICES)
@pytest.mark.parametrize("halves", [(3, 2), (0, 2), (-4, 1)])
def test_workgroups(tmp_path, halves, flags):
    got = marked(tmp_path, program(), halves, (7, 9), flags)
    assert got.tolist() == ones((7, 9), 2 * halves[0], 2 * halves[1])


@pytest.mark.parametrize("flags", [*CHOICES, "--workgroup 8x2 --coarsen 2x2"])
def test_a_kernel_whose_workgroup_is_a_choice(tmp_path, flags):
    got = marked(tmp_path, program(threads="%c3, %c1, %c1", ids="gpu.global_id"), (7, 3), (9, 50), flags)
    assert got.tolist() == ones((9, 50), 42, 6)


def test_more_workgroups_than_one_row_holds(tmp_path):
    got = marked(tmp_path, program("%nx, %c1, %c1"), (35000, 0), (1, 70010), "")
    assert got.tolist() == ones((1, 70010), 70000, 1)


def test_too_many_rows_are_an_error(tmp_path):
    inputs = input_flags(tmp_path, {"src": np.int32([1, 40000])})
    assert "65535 workgroups along y" in error("run", kernel(tmp_path, program()), *inputs, "--size",
                                               "dst=4x4")


def test_the_report_has_the_grid_that_ran(tmp_path):
    inputs = input_flags(tmp_path, {"src": np.int32([3, 2])})
    passes = report("run", kernel(tmp_path, program()), *inputs, "--size", "dst=4x4")["passes"]
    assert passes[-1]["grid"] == [6, 4, 1]
