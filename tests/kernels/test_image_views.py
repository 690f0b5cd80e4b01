"""Images that are reached through views, in every mode, against numpy."""
import numpy as np
import pytest

from harness import kernel, run

IDS = "%x = gpu.global_id x\n%y = gpu.global_id y\n" + "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in range(2))
IMAGE = "!Image = memref<4x4xf32, #texel.image<filter = nearest>>\n"
TURNED = "!Turned = memref<4x4xf32, strided<[1, 4]>, #texel.image<filter = nearest>>\n"
VALUES = np.arange(16, dtype=np.float32).reshape(4, 4)
EVERY_MODE = pytest.mark.parametrize(
    "flags", [(), ("--mode", "fetch"), ("--mode", "read"), ("--mode", "buffer"), ("--device", "reference")],
    ids=["auto", "fetch", "read", "buffer", "reference"])


@EVERY_MODE
def test_an_image_is_written_through_its_transpose(tmp_path, flags):
    source = kernel(tmp_path, IMAGE + TURNED + f"""func.func @k(%src: !Image, %dst: !Image) {{ {IDS}
        %turned = memref.transpose %dst (i, j) -> (j, i) : !Image to !Turned
        %v = memref.load %src[%y, %x] : !Image
        memref.store %v, %turned[%y, %x] : !Turned
        return }}""")
    np.testing.assert_array_equal(run(tmp_path, source, {"src": VALUES}, *flags), VALUES.T)


@EVERY_MODE
def test_an_image_is_fetched_through_its_transpose(tmp_path, flags):
    source = kernel(tmp_path, IMAGE + TURNED + f"""func.func @k(%src: !Image, %dst: !Image) {{ {IDS}
        %turned = memref.transpose %src (i, j) -> (j, i) : !Image to !Turned
        %v = texel.fetch %turned[%y, %x] : !Turned
        memref.store %v, %dst[%y, %x] : !Image
        return }}""")
    np.testing.assert_array_equal(run(tmp_path, source, {"src": VALUES}, *flags), VALUES.T)


@EVERY_MODE
@pytest.mark.parametrize("lookup",
                         ["texel.fetch %same[%c0, %c0] level %c1", "texel.sample %same, %uv lod %lod"],
                         ids=["fetch", "sample"])
def test_an_assumed_alignment_keeps_the_levels(tmp_path, lookup, flags):
    source = kernel(tmp_path, IMAGE + f"""
        func.func @k(%src: !Image {{texel.mips}}, %dst: memref<f32>) {{ {IDS}
        %same = memref.assume_alignment %src, 4 : !Image
        %uv = arith.constant dense<0.1> : vector<2xf32>
        %lod = arith.constant 1.0 : f32
        %v = {lookup} : !Image
        memref.store %v, %dst[] : memref<f32>
        return }}""")
    assert run(tmp_path, source, {"src": VALUES}, *flags) == VALUES[:2, :2].mean()
