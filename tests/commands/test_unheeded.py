"""What a source says to no effect gets a warning at its line, and the kernel still runs."""
import re

import pytest

from harness import kernel, texel

FILL = """%x = gpu.global_id x
    %one = arith.constant 1.0 : f32
    memref.store %one, %dst[%x] : !I
    return }"""
KERNEL = "func.func @k(%dst: !I ARGUMENT) {" + FILL
HOST = ("func.func private @fill(%dst: !I PASSED) {" + FILL.replace("\n", " ") + """
    func.func @k(%dst: !I) attributes {texel.pipeline HOST} {
      %t = memref.alloc() ALLOC : !I
      func.call @fill(%dst) : (!I) -> ()
      return }""")
CASES = {
    "mips on a pass": (HOST, "PASSED", "{texel.mips}", 2, "texel.mips is ignored"),
    "a grid on host code": (HOST, "HOST", ", texel.grid = [2]", 3, "texel.grid is ignored"),
    "a probe": (KERNEL, "return", "texel.probe %one : f32 return", 5, "texel.probe is ignored"),
    "an attribute on a store": (KERNEL, "] :", "] {texel.volatile} :", 4, "texel.volatile is ignored"),
    "a previous frame's format": (KERNEL, "ARGUMENT", ', %old: !I {texel.previous = "dst"}', 2,
                                  "'old' has the format r32f, not r8"),
}


@pytest.mark.parametrize("device", [(), ("--device", "reference")], ids=["device", "reference"])
@pytest.mark.parametrize("name", CASES)
def test_a_warning(tmp_path, name, device):
    form, slot, filling, line, message = CASES[name]
    text = re.sub("ARGUMENT|ALLOC|PASSED|HOST", "", form.replace(slot, filling))
    source = kernel(tmp_path, "!I = memref<4xf32, #texel.image>\n" + text)
    flags = ["--format", "old=r8"] if "%old" in text else []
    done = texel("run", source, "--print", "dst", *device, *flags)
    warning, = [said for said in done.stderr.splitlines() if "warning: " in said]
    assert f"kernel.mlir:{line}:" in warning and message in warning
    assert "1 1 1 1" in " ".join(done.stdout.split())
