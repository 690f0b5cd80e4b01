"""Fused effects against numpy, and what the user sees of fusion."""
import json

import numpy as np
import pytest

from harness import error, input_flags, kernel, report, run, texel

PADDING = {"zero": "constant", "clamp": "edge", "wrap": "wrap", "mirror": "symmetric"}
ON = ("--fuse", "on")


def image(edge="clamp", format_="r32f"):
    return f"memref<?x?xf32, #texel.image<format = {format_}, edge = {edge}>>"


def stencil(name, source, target):
    """Half the texel to the upper left, plus a quarter of the one two to the right."""
    return f"""func.func @{name}(%from: {source}, %to: {target}) {{
      %x = gpu.global_id x
      %y = gpu.global_id y
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %left = arith.subi %x, %c1 : index
      %up = arith.subi %y, %c1 : index
      %right = arith.addi %x, %c2 : index
      %a = memref.load %from[%up, %left] : {source}
      %b = memref.load %from[%y, %right] : {source}
      %half = arith.constant 0.5 : f32
      %quarter = arith.constant 0.25 : f32
      %p = arith.mulf %a, %half : f32
      %q = arith.mulf %b, %quarter : f32
      %sum = arith.addf %p, %q : f32
      memref.store %sum, %to[%y, %x] : {target}
      return
    }}
    """


def stepped(values, edge="clamp", shape=None):
    height, width = shape or values.shape
    padded = np.pad(values, 64, PADDING[edge])
    return (np.float32(0.5) * padded[63:63 + height, 63:63 + width] +
            np.float32(0.25) * padded[64:64 + height, 66:66 + width])


def pipeline(kind, body, parameters=""):
    return f"""func.func @effect(%src: {kind}, %dst: {kind}{parameters}) attributes {{texel.pipeline}} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %h = memref.dim %src, %c0 : {kind}
      %w = memref.dim %src, %c1 : {kind}
      {body}
      return
    }}"""


def three_passes(folder, edge="clamp", format_="r32f"):
    outer, inner = image(edge), image(edge, format_)
    return kernel(folder, stencil("one", outer, inner) + stencil("two", inner, inner) +
                  stencil("three", inner, outer) + pipeline(outer, f"""
          %a = memref.alloc(%h, %w) : {inner}
          %b = memref.alloc(%h, %w) : {inner}
          func.call @one(%src, %a) : ({outer}, {inner}) -> ()
          func.call @two(%a, %b) : ({inner}, {inner}) -> ()
          func.call @three(%b, %dst) : ({inner}, {outer}) -> ()"""))


def noise(height, width):
    return np.random.default_rng(height * width).random((height, width), np.float32)


def launches(folder, source, *flags, size=(9, 11)):
    said = report("run", source, *input_flags(folder, {"src": noise(*size)}), *flags)
    return [launch["kernel"] for launch in said["passes"]]


def notes(folder, source, *flags):
    said = report("run", source, *input_flags(folder, {"src": noise(9, 11)}), *flags)
    return "\n".join(note["message"] for each in said["kernels"] for note in each["notes"])


@pytest.mark.parametrize("edge", PADDING)
@pytest.mark.parametrize("flags",
                         [("--coarsen", "2x2", "--hoist", "on", "--workgroup", "4x4"), ("--stage", "on")],
                         ids=["blocks", "tiles"])
def test_an_intermediate_keeps_its_format_and_its_edge_rule(tmp_path, edge, flags):
    source, values = three_passes(tmp_path, edge, "r16f"), noise(150, 140)
    expected = values
    for _ in range(2):
        expected = stepped(expected, edge).astype(np.float16).astype(np.float32)
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *ON, *flags),
                                  stepped(expected, edge))
    assert ("overlapping tiles" in notes(tmp_path, source, *ON, *flags)) == ("--stage" in flags)


def test_three_launches_become_one(tmp_path):
    source = three_passes(tmp_path)
    assert launches(tmp_path, source, *ON) == ["one_two_three"]
    assert launches(tmp_path, source, "--fuse", "off") == ["one", "two", "three"]
    assert launches(tmp_path, source, *ON, "--fuse", "one=off") == ["one", "two_three"]
    assert launches(tmp_path, source, "--fuse", "off", "--fuse", "one=on") == ["one_two", "three"]
    assert len(launches(tmp_path, source, *ON, "--fuse-depth", "2")) == 2


@pytest.mark.parametrize("shape", [(5, 6), (12, 15)])
def test_an_output_of_another_size(tmp_path, shape):
    values = noise(9, 11)
    got = run(tmp_path, three_passes(tmp_path), {"src": values}, *ON, "--size", f"dst={shape[1]}x{shape[0]}")
    np.testing.assert_array_equal(got, stepped(stepped(stepped(values)), shape=shape))


def test_a_saved_or_probed_intermediate_still_appears(tmp_path):
    source, values = three_passes(tmp_path), noise(9, 11)
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *ON, out="a"), stepped(values))
    texel("run", source, *input_flags(tmp_path, {"src": values}), *ON, "--probe", f"sum={tmp_path}/sum.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "sum.npy"), stepped(values))


def test_pass_counts_the_launches_of_the_source(tmp_path):
    source, values = three_passes(tmp_path), noise(9, 11)
    said = report("run", source, *input_flags(tmp_path, {"src": values}), *ON,
                  "--trace", "b=3,4", "--pass", "1")
    assert f"{stepped(stepped(values))[4, 3]:.6}"[:6] in json.dumps(said["trace"])


def test_compile_fuses_only_when_asked(tmp_path):
    def kernels(*flags):
        interface = json.loads(texel("compile", three_passes(tmp_path), "--emit", "interface", *flags).stdout)
        return [each["name"] for each in interface["kernels"]]

    assert kernels() == ["one", "two", "three"]
    assert kernels(*ON) == ["one_two_three"]


@pytest.mark.parametrize("turns", [0, 1, 3, 7, 12])
def test_a_loop_takes_several_steps_for_each_launch(tmp_path, turns):
    kind, values = image("wrap"), noise(9, 11)
    source = kernel(tmp_path, stencil("step", kind, kind) + pipeline(kind, f"""
          %a = memref.alloc(%h, %w) : {kind}
          %b = memref.alloc(%h, %w) : {kind}
          memref.copy %src, %a : {kind} to {kind}
          %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%from = %a, %to = %b) -> ({kind}, {kind}) {{
            func.call @step(%from, %to) : ({kind}, {kind}) -> ()
            scf.yield %to, %from : {kind}, {kind}
          }}
          memref.copy %end#0, %dst : {kind} to {kind}""", ", %n: index"))
    expected = values
    for _ in range(turns):
        expected = stepped(expected, "wrap")
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *ON, "--set", f"n={turns}"),
                                  expected)
    assert len(launches(tmp_path, source, *ON, "--set", f"n={turns}")) <= turns // 3 + turns % 3


def test_a_pass_that_overwrites_its_source_is_left_alone(tmp_path):
    kind, values = image(), noise(9, 11)
    source = kernel(tmp_path, stencil("one", kind, kind) + stencil("two", kind, kind) + pipeline(kind, f"""
          %a = memref.alloc(%h, %w) : {kind}
          func.call @one(%src, %a) : ({kind}, {kind}) -> ()
          func.call @two(%a, %src) : ({kind}, {kind}) -> ()"""))
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *ON, out="src"),
                                  stepped(stepped(values)))
    assert "'one' is not fused into 'two': 'two' overwrites 'src'" in notes(tmp_path, source, *ON)


def product_then_sum(folder):
    kind = image()

    def pointwise(name, operation, number):
        return f"""func.func @{name}(%from: {kind}, %to: {kind}) {{
          %x = gpu.global_id x
          %y = gpu.global_id y
          %value = memref.load %from[%y, %x] : {kind}
          %number = arith.constant {number} : f32
          %result = arith.{operation} %value, %number fastmath<contract> : f32
          memref.store %result, %to[%y, %x] : {kind}
          return }}
        """

    passes = pointwise("scale", "mulf", 1.7) + pointwise("lower", "subf", 1.0)
    return kernel(folder, passes + pipeline(kind, f"""
          %a = memref.alloc(%h, %w) : {kind}
          func.call @scale(%src, %a) : ({kind}, {kind}) -> ()
          func.call @lower(%a, %dst) : ({kind}, {kind}) -> ()"""))


def test_a_stored_product_is_not_contracted_with_its_reader(tmp_path):
    assert "Fma" not in texel("compile", product_then_sum(tmp_path), *ON).stdout


def test_auto_leaves_alone_a_kernel_that_a_choice_names(tmp_path):
    source = product_then_sum(tmp_path)
    assert launches(tmp_path, source) == launches(tmp_path, source, "--mode", "src=read") == ["scale_lower"]
    for choice in ("--mode=lower.from=read", "--mode=from=read", "--workgroup=scale=8x8",
                   "--coarsen=lower=2x2"):
        assert launches(tmp_path, source, choice) == ["scale", "lower"]
        assert "so --fuse auto leaves it alone" in notes(tmp_path, source, choice)


def test_it_does_so_on_both_sides_of_a_diff(tmp_path):
    diff = report("diff", product_then_sum(tmp_path), "--in", "src=pattern:noise", "--size", "src=16x16",
                  "-a", "", "-b", "--mode lower.from=read")
    kernels = diff["spirv"]["kernels"]
    assert [(each["name"], each["added"] > 0) for each in kernels] == [("scale", False), ("lower", True)]
    assert all(each["in_a"] and each["in_b"] for each in kernels)


def test_a_diff_shows_what_fusion_saves(tmp_path):
    flags = ["diff", product_then_sum(tmp_path), "--in", "src=pattern:noise", "--size", "src=16x16",
             "-a", "--fuse off", "-b", "--fuse on"]
    diff = report(*flags)
    assert (diff["a"]["launches"], diff["b"]["launches"]) == (2, 1)
    assert diff["a"]["time"]["bytes_moved"] == 2 * diff["b"]["time"]["bytes_moved"]
    assert "`scale` and `lower` are fused into one launch" in diff["explanations"][0]["text"]
    said = " ".join(texel(*flags).stdout.split())
    assert "only in A; B has it in scale_lower" in said and "launches 2 -> 1 bytes moved" in said


def test_under_on_a_choice_follows_its_kernel_or_is_warned_of(tmp_path):
    flags = [product_then_sum(tmp_path), "--in", "src=pattern:noise", "--size", "src=16x16", *ON]
    fused, = report("run", *flags, "--mode", "scale.from=read", "--workgroup", "lower=8x2")["kernels"]
    assert (fused["modes"]["src"], fused["workgroup"]) == ("read", [8, 2, 1])
    assert "--mode lower.from has no effect" in texel("run", *flags, "--mode", "lower.from=read").stderr
    assert "launches no kernel called 'scael'" in error("run", *flags, "--coarsen", "scael=2x2")


def test_each_kernel_has_its_own_workgroup_and_block(tmp_path):
    said = report("run", three_passes(tmp_path), "--in", "src=pattern:noise", "--size", "src=16x16",
                  "--fuse", "off", "--workgroup", "4x4,two=8x2", "--coarsen", "three=2x4")
    assert [(each["workgroup"][:2], each["block"][:2]) for each in said["kernels"]] == [
        ([4, 4], [1, 1]), ([8, 2], [1, 1]), ([4, 4], [2, 4])]


@pytest.mark.parametrize("flags", [(), ("--device", "reference"), ("--target", "vulkan1.0")])
@pytest.mark.parametrize("format_, expected", [
    ("r8", lambda v: np.rint(np.clip(v, 0, 1).astype(float) * 255) / 255),
    ("r16_snorm", lambda v: np.rint(np.clip(v, -1, 1).astype(float) * 32767) / 32767),
    ("r16f", lambda v: v.astype(np.float16)),
    ("r32f", lambda v: v),
])
def test_quantize(tmp_path, format_, expected, flags):
    source = kernel(tmp_path, f"""func.func @k(%src: memref<?x?xf32>, %dst: memref<?x?xf32>) {{
          %x = gpu.global_id x
          %y = gpu.global_id y
          %value = memref.load %src[%y, %x] : memref<?x?xf32>
          %stored = texel.quantize %value to "{format_}" : f32
          memref.store %stored, %dst[%y, %x] : memref<?x?xf32>
          return }}""")
    values = noise(20, 30) * 3 - 1.5
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *flags),
                                  expected(values).astype(np.float32))
