"""Atomics whose results are unused gather before they reach memory, and leave the same values."""
import random

import numpy as np
import pytest

from harness import input_flags, kernel, texel

KINDS = {"addi": np.add, "muli": np.multiply, "andi": np.bitwise_and, "ori": np.bitwise_or,
         "xori": np.bitwise_xor, "mins": np.minimum, "maxs": np.maximum, "minu": np.minimum,
         "maxu": np.maximum, "addf": np.add, "maximumf": np.maximum, "minnumf": np.fmin}
FLAGS = ["", "--coarsen 4x4", "--workgroup 5x3", "--target vulkan1.0 --coarsen 1x8",
         "--workgroup 32x8 --hoist on"]


def scatter(kind, scalar, table, rank, after=""):
    """Joins each of `values` to the element of `dst` that `places` has for it."""
    indices = ", ".join(f"%i{axis}" for axis in range(rank))
    loads = "\n".join(f"%c{axis} = arith.constant {axis} : index\n"
                      f"%i{axis} = memref.load %places[%c{axis}, %y, %x] : memref<?x?x?xindex>"
                      for axis in range(rank))
    return f"""func.func @k(%values: memref<?x?x{scalar}>, %places: memref<?x?x?xindex>, %dst: {table})
    attributes {{texel.grid = "values"}} {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  {loads}
  %value = memref.load %values[%y, %x] : memref<?x?x{scalar}>
  %old = memref.atomic_rmw {kind} %value, %dst[{indices}] : ({scalar}, {table}) -> {scalar}
  {after}
  return
}}"""


def gathered(folder, text, inputs, *flags):
    """What `dst` then holds, and where the atomics gathered."""
    said = texel("run", kernel(folder, text), *input_flags(folder, inputs), *flags, "--verbose",
                 "--out", f"dst={folder}/dst.npy").stderr
    return np.load(folder / "dst.npy"), [line.split(" gather in ")[1] for line in said.splitlines()
                                         if " gather in " in line]


@pytest.mark.parametrize("seed", range(24))
def test_random(tmp_path, seed):
    pick, generator = random.Random(seed), np.random.default_rng(seed)
    kind = list(KINDS)[seed % len(KINDS)]
    shape = pick.choice([(), (7,), (256,), (5, 9), (20000,)])
    scalar, dtype = ("f32", np.float32) if kind.endswith("f") else ("i32", np.int32)
    extents = "".join(pick.choice(["?x", f"{extent}x"]) for extent in shape)
    table = f"memref<{extents}{scalar}{', #texel.image' * (len(shape) == 2 and seed % 2)}>"
    grid = (pick.randint(1, 70), pick.randint(1, 90))
    # Most aim at a few elements, and some miss the table. Small whole floats add up exactly.
    places = np.zeros((max(len(shape), 1), *grid), np.int32)
    for axis, extent in enumerate(shape):
        places[axis] = np.where(generator.random(grid) < 0.7, generator.integers(0, 2, grid),
                                generator.integers(-1, extent + 1, grid))
    bound = 100 if scalar == "f32" else 2**31
    values, start = (np.asarray(generator.integers(-bound, bound, size) | (kind == "muli"), dtype)
                     for size in (grid, shape))
    got, where = gathered(tmp_path, scatter(kind, scalar, table, len(shape)),
                          {"values": values, "places": places, "dst": start}, *pick.choice(FLAGS).split())

    want = start.reshape(-1).copy()
    inside = np.all([(0 <= place) & (place < extent) for place, extent in zip(places, shape or (1,))], 0)
    view = np.uint32 if kind.endswith("u") else dtype
    elements = np.ravel_multi_index(places[:, inside], shape or (1,))
    KINDS[kind].at(want.view(view), elements, values[inside].view(view))
    np.testing.assert_array_equal(got.reshape(-1), want)
    assert "workgroup memory" in where or np.prod(shape) > 45


def test_a_large_table_gathers_in_subgroups(tmp_path):
    inputs = {"values": np.ones((40, 50), np.int32), "places": np.full((1, 40, 50), 54321, np.int32)}
    got, where = gathered(tmp_path, scatter("addi", "i32", "memref<65536xi32>", 1), inputs)
    assert where == ["each subgroup"] and got[54321] == got.sum() == 2000


def test_a_table_that_outgrows_its_estimate(tmp_path):
    """The compiler cannot know the size of what host code allocates in a loop."""
    text = scatter("addi", "i32", "memref<?xi32>", 1) + """
func.func @host(%values: memref<?x?xi32>, %places: memref<?x?x?xindex>, %dst: memref<?xi32>)
    attributes {texel.pipeline} {
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %c1001 = arith.constant 1001 : index
  scf.for %n = %c1000 to %c1001 step %c1 {
    %bins = memref.alloc(%n) : memref<?xi32>
    func.call @k(%values, %places, %bins) : (memref<?x?xi32>, memref<?x?x?xindex>, memref<?xi32>) -> ()
    memref.copy %bins, %dst : memref<?xi32> to memref<?xi32>
  }
  return
}"""
    places = np.random.default_rng(0).integers(0, 1000, (1, 60, 70), np.int32)
    got, where = gathered(tmp_path, text, {"values": np.ones((60, 70), np.int32), "places": places},
                          "--size", "dst=1000")
    assert "workgroup memory" in where
    np.testing.assert_array_equal(got, np.bincount(places.reshape(-1), minlength=1000))


def test_a_result_that_is_used_comes_from_memory(tmp_path):
    text = scatter("addi", "i32", "memref<i32>", 0, "memref.store %old, %values[%y, %x] : memref<?x?xi32>")
    inputs = {"values": np.ones((20, 30), np.int32), "places": np.zeros((1, 1, 1), np.int32)}
    got, where = gathered(tmp_path, text, inputs, "--out", f"values={tmp_path}/tickets.npy")
    assert got == 600 and not where
    np.testing.assert_array_equal(np.sort(np.load(tmp_path / "tickets.npy"), None), np.arange(600))
