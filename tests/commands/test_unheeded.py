"""What a source says to no effect gets a warning at its line, and the kernel still runs."""
import pytest

from harness import kernel, texel

FILL = """%x = gpu.global_id x
    %one = arith.constant 1.0 : f32
    memref.store %one, %dst[%x] : !I
    return }"""
HOST = "func.func private @fill(%dst: !I{}) {{ " + FILL.replace("}", "}}").replace("\n", " ") + "\n"
CALL = "func.call @fill(%dst) : (!I) -> () return }"
CASES = {
    "mips on an output": ("func.func @k(%dst: !I {texel.mips}) {" + FILL, 2, "texel.mips on an output is ignored"),
    "mips on an intermediate": (HOST.format("") + "func.func @k(%dst: !I) attributes {texel.pipeline} {\n"
                                "%t = memref.alloc() {texel.mips} : !I " + CALL, 4, "texel.mips is ignored"),
    "mips on a pass": (HOST.format(" {texel.mips}") + "func.func @k(%dst: !I) attributes {texel.pipeline} {" + CALL,
                       2, "texel.mips is ignored"),
    "a grid on host code": (HOST.format("") + "func.func @k(%dst: !I) attributes {texel.pipeline, texel.grid = [2]} {"
                            + CALL, 3, "texel.grid is ignored"),
    "a binding": ("func.func @k(%dst: !I {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 3)>}) {" + FILL, 2,
                  "spirv.interface_var_abi is ignored"),
    "a probe": ("func.func @k(%dst: !I) {" + FILL.replace("return", "texel.probe %one : f32 return"), 5,
                "texel.probe is ignored"),
    "an attribute on a store": ("func.func @k(%dst: !I) {" + FILL.replace("] :", "] {texel.volatile} :"), 4,
                                "texel.volatile is ignored"),
    "a previous frame's format": ('func.func @k(%dst: !I, %old: !I {texel.previous = "dst"}) {' + FILL, 2,
                                  "'old' has the format r32f, not r8"),
}


@pytest.mark.parametrize("device", [(), ("--device", "reference")], ids=["device", "reference"])
@pytest.mark.parametrize("name", CASES)
def test_a_warning(tmp_path, name, device):
    text, line, message = CASES[name]
    source = kernel(tmp_path, "!I = memref<4xf32, #texel.image>\n" + text)
    done = texel("run", source, "--print", "dst", *device, *(["--format", "old=r8"] if "%old" in text else []))
    warnings = [said for said in done.stderr.splitlines() if "warning: " in said]
    assert len(warnings) == 1 and f"kernel.mlir:{line}:" in warnings[0] and message in warnings[0], done.stderr
    assert "1 1 1 1" in " ".join(done.stdout.split())
