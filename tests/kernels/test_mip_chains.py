"""Chains that a program writes, level by level, in every mode and kind of image."""
import numpy as np
import pytest

from harness import error, input_flags, kernel, run, texel
from image_files.file_formats import ktx2_levels

CHOICES = ["--mode fetch", "--mode read", "--mode buffer --target vulkan1.0", "--fuse on --coarsen 2x2",
           "--device reference"]
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
PLAIN = "!I = memref<?x?xf32, #texel.image>\n"
# The shape of the type, a shape that fits it, and how many of its sides shrink.
KINDS = {"plain": ("?x?", (5, 13), 2), "volume": ("?x?x?", (6, 3, 9), 3), "line": ("?", (11,), 1),
         "array": ("3x?x?", (3, 7, 4), 2), "cube": ("6x?x?", (6, 5, 5), 2),
         "cube_array": ("12x?x?", (12, 4, 4), 2)}


def decimating(kind):
    """Each level takes the even texels of the one before, and adds 1."""
    shape, _, sides = KINDS[kind]
    axes = "zyx"[3 - len(shape.split("x")):]
    setting = "" if kind in ("plain", "volume", "line") else f"<kind = {kind}>"
    ids = "\n".join(f"%{a} = gpu.global_id {a}\n%{a}2 = arith.addi %{a}, %{a} : index" for a in axes)
    finer = ", ".join(f"%{a}2" if a in axes[-sides:] else f"%{a}" for a in axes)
    return f"""!I = memref<{shape}xf32, #texel.image{setting}>
    func.func @next(%from: !I, %to: !I) {{
      {ids}
      %one = arith.constant 1.0 : f32
      %value = memref.load %from[{finer}] : !I
      %more = arith.addf %value, %one : f32
      memref.store %more, %to[{", ".join(f"%{a}" for a in axes)}] : !I
      return
    }}
    func.func @chain(%src: !I, %dst: !I {{texel.mips}}) attributes {{texel.pipeline}} {{
      {CONSTANTS}
      %base = texel.level %dst, %c0 : !I
      memref.copy %src, %base : !I to !I
      %levels = texel.levels %dst : !I
      scf.for %level = %c1 to %levels step %c1 {{
        %before = arith.subi %level, %c1 : index
        %from = texel.level %dst, %before : !I
        %to = texel.level %dst, %level : !I
        func.call @next(%from, %to) : (!I, !I) -> ()
      }}
      return
    }}"""


def decimated(src, sides):
    levels = [src]
    while max(levels[-1].shape[-sides:]) > 1:
        halves = [slice(0, max(side - 1, 1), 2) for side in levels[-1].shape[-sides:]]
        levels.append(levels[-1][(..., *halves)] + 1)
    return [level.ravel().tolist() for level in levels]


def numbers(shape):
    return np.random.default_rng(3).integers(0, 1000, shape).astype(np.float32)


def saved_levels(folder, file, inputs, *flags, out="dst"):
    texel("run", file, *input_flags(folder, inputs), *flags, "--out", f"{out}={folder}/chain.ktx2")
    return [level.tolist() for level in ktx2_levels(folder / "chain.ktx2", np.float32)]


@pytest.mark.parametrize("flags", CHOICES)
@pytest.mark.parametrize("kind", KINDS)
def test_each_level_is_made_of_the_one_before(tmp_path, kind, flags):
    _, shape, sides = KINDS[kind]
    src = numbers(shape)
    got = saved_levels(tmp_path, kernel(tmp_path, decimating(kind)), {"src": src}, *flags.split())
    assert got == decimated(src, sides)


def test_a_chain_comes_back_from_dds(tmp_path):
    src = numbers((6, 5, 5))
    texel("run", kernel(tmp_path, decimating("cube")), *input_flags(tmp_path, {"src": src}),
          "--out", f"dst={tmp_path}/chain.dds")
    levels = [np.reshape(level, (6, -1)) for level in decimated(src, 2)]
    # DDS has all levels of one face, then those of the next, after 148 bytes of headers.
    assert np.fromfile(tmp_path / "chain.dds", np.float32,
                       offset=148).tolist() == np.hstack(levels).ravel().tolist()


@pytest.mark.parametrize("flags", CHOICES)
def test_a_later_pass_fetches_and_samples_what_was_written(tmp_path, flags):
    text = decimating("plain").replace("func.func @chain", "func.func private @chain")
    text = text.replace(" {texel.mips}) attributes {texel.pipeline}", ")") + f"""
    func.func @look(%chain: !I, %dst: memref<4x2xf32>) attributes {{texel.grid = [4, 1, 1]}} {{
      {CONSTANTS}
      %level = gpu.global_id x
      %fetched = texel.fetch %chain[%c0, %c0] level %level : !I
      %whole = arith.index_cast %level : index to i32
      %lod = arith.sitofp %whole : i32 to f32
      %corner = arith.constant dense<0.0> : vector<2xf32>
      %view = memref.memory_space_cast %chain : !I to memref<?x?xf32, #texel.image<filter = nearest>>
      %sampled = texel.sample %view, %corner lod %lod : memref<?x?xf32, #texel.image<filter = nearest>>
      memref.store %fetched, %dst[%level, %c0] : memref<4x2xf32>
      memref.store %sampled, %dst[%level, %c1] : memref<4x2xf32>
      return
    }}
    func.func @effect(%src: !I, %dst: memref<4x2xf32>) attributes {{texel.pipeline}} {{
      {CONSTANTS}
      %height = memref.dim %src, %c0 : !I
      %width = memref.dim %src, %c1 : !I
      %chain = memref.alloc(%height, %width) {{texel.mips}} : !I
      func.call @chain(%src, %chain) : (!I, !I) -> ()
      func.call @look(%chain, %dst) : (!I, memref<4x2xf32>) -> ()
      return
    }}"""
    src = numbers((5, 13))
    got = run(tmp_path, kernel(tmp_path, text), {"src": src}, *flags.split())
    assert got.tolist() == [[src[0, 0] + level] * 2 for level in range(4)]


ONE_KERNEL = PLAIN + """func.func @mark(%dst: !I {texel.mips}, %number: index) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %seven = arith.constant 7.0 : f32
  %level = texel.level %dst, %number : !I
  memref.store %seven, %level[%y, %x] : !I
  return
}"""


@pytest.mark.parametrize("flags", CHOICES)
@pytest.mark.parametrize("number", [1, 9])
def test_a_kernel_takes_a_level_itself(tmp_path, number, flags):
    got = saved_levels(tmp_path, kernel(tmp_path, ONE_KERNEL), {}, "--size", "dst=5x4", "--set",
                       f"number={number}",
                       *flags.split())
    assert got == [[7 * (level == number)] * texels for level, texels in enumerate([20, 4, 1])]


def test_check_and_diff_see_every_level(tmp_path):
    file = kernel(tmp_path, decimating("plain"))
    inputs = input_flags(tmp_path, {"src": numbers((5, 13))})
    texel("check", file, *inputs)
    texel("run", file, *inputs, "--out", f"dst={tmp_path}/right.ktx2")
    file.write_text(decimating("plain").replace("constant 1.0", "constant 2.0"))
    texel("diff", file, *inputs, tmp_path / "right.ktx2", status=1)


@pytest.mark.parametrize("device", ["0", "reference"])
@pytest.mark.parametrize("old, new, said", [
    ("level %dst, %before", "level %dst, %levels", "has no level 4"),
    ("level %dst, %before", "level %dst, %level", "twice"),
    ("?x?xf32", "5x13xf32", "cannot fix its size"),
])
def test_misuse(tmp_path, old, new, said, device):
    file = kernel(tmp_path, decimating("plain").replace(old, new))
    flags = [*input_flags(tmp_path, {"src": numbers((5, 13))}), "--device", device]
    if (said, device) == ("twice", "reference"):
        assert "data race" in texel("run", file, *flags).stderr
    else:
        assert said in error("run", file, *flags)


def test_a_level_that_each_invocation_picks_is_refused(tmp_path):
    file = kernel(tmp_path, ONE_KERNEL.replace("%dst, %number :", "%dst, %x :"))
    assert "kernel.mlir:6:" in error("compile", file)
