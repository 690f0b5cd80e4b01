"""Each work-around has a reproducer, says what it does, and can be switched off."""
import platform
import re

import numpy as np
import pytest

from harness import SOURCE_DIR, error, kernel, run, texel
from vulkan_drivers import DRIVERS, use_driver

REPRODUCERS = SOURCE_DIR / "compiler/passes/workarounds/reproducers"
NAMES = sorted(path.stem for path in REPRODUCERS.glob("*.mlir"))
EVERY_TYPE = "--cap=+Int8,+Int16,+Int64,+Float16,+Float64,+StorageBuffer8BitAccess,+StorageBuffer16BitAccess"
DTYPES = {"i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4", "f64": "f8"}
#: The faults that each driver has. The others are NVIDIA's.
FAULTS = {
    "lavapipe": {"constant-zero", "double-rounding", "loop-test", "subgroup-count", "wide-extension"},
    "current-lavapipe": {"constant-zero", "double-rounding"},
    "swiftshader": {"exp-log-edges", "fast-hyperbolics", "loop-test", "stored-infinity"},
}


class Reproducer:
    """Its comments give its inputs, the right `out`, and any flags."""

    def __init__(self, name):
        self.file = REPRODUCERS / f"{name}.mlir"
        text = self.file.read_text()
        self.flags = "".join(re.findall(r"^// flags: (.*)", text, re.M)).split()
        self.inputs = {
            argument: np.array(values.split()).astype(DTYPES.get(kind, "i1")).view(DTYPES.get(kind, "?"))
            .reshape([int(extent) for extent in shape.split(",")])
            for argument, kind, shape, values in re.findall(r"^// \w+ (\w+): (\w+)\[(.*)\] (.*)", text, re.M)}
        self.out = self.inputs.pop("out")

    def is_right(self, folder, *flags):
        got = run(folder, self.file, self.inputs, *self.flags, *flags, out="out").view(self.out.dtype)
        return np.array_equal(got, self.out, equal_nan=True)

    def compile(self, *flags):
        return texel("compile", self.file, *self.flags, *flags)


def test_every_work_around_has_a_reproducer_and_a_row_in_the_manual():
    names = error("compile", "example:blur", "--workarounds", "+unknown").split("with these: ")[1]
    assert sorted(names.strip().split(", ")) == NAMES != []
    manual = (SOURCE_DIR / "docs/choices.md").read_text().split("## Work-arounds")[1].split("\n## ")[0]
    assert sorted(re.findall(r"^\| `([a-z]+-[a-z-]+)` \|", manual, re.M)) == NAMES


@pytest.mark.parametrize("name", [name for name in NAMES if name != "stored-infinity"])
def test_a_portable_target_has_it_unless_it_is_switched_off(name):
    case = Reproducer(name)
    assert "can be wrong" not in case.compile(EVERY_TYPE).stderr
    alone, none = (case.compile(EVERY_TYPE, "--workarounds", value) for value in (f"none,+{name}", "none"))
    on_a_line = rf"{name}.mlir:\d+:\d+: note:"
    assert re.search(rf"{on_a_line} work-around {name}: .* since \w+ .*\d+\.\d+ ", alone.stderr)
    assert alone.stdout != none.stdout and "note: work-around" not in none.stderr
    without = case.compile(EVERY_TYPE, "--workarounds", f"-{name}", "--quiet").stderr
    assert re.search(rf"{on_a_line} without the work-around {name} this result can be wrong", without)


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_gives_what_a_reproducer_wants(tmp_path, name):
    assert Reproducer(name).is_right(tmp_path, "--device", "reference")


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_driver_gets_those_that_it_needs(tmp_path, monkeypatch, driver):
    device = use_driver(driver, tmp_path, monkeypatch)
    # Which faults show depends on the version and on the processor's instructions.
    is_known = platform.machine() == "x86_64" and re.search(r"22\.3\.|26\.2\.|SwiftShader", device["driver"])
    monkeypatch.setenv("GALLIUM_OVERRIDE_CPU_CAPS", "avx")
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    for name in NAMES:
        case = Reproducer(name)
        if "f64" in case.file.read_text() and "Float64" not in device["capabilities"]:
            continue
        assert case.is_right(tmp_path), name
        if is_known:
            used = f"work-around {name}:" in case.compile("--target", "device").stderr
            assert used == (name in FAULTS[driver]), name
            assert case.is_right(tmp_path, "--workarounds", "none") == (name not in FAULTS[driver]), name


INTEGER_OPERATIONS = {
    "arith.addi": "OpIAdd", "arith.subi": "OpISub", "arith.muli": "OpIMul", "arith.divsi": "OpSDiv",
    "arith.divui": "OpUDiv", "arith.remui": "OpUMod", "arith.shli": "OpShiftLeftLogical",
    "arith.shrsi": "OpShiftRightArithmetic", "arith.shrui": "OpShiftRightLogical", "arith.minsi": "SMin",
    "arith.maxsi": "SMax", "arith.minui": "UMin", "arith.maxui": "UMax", "math.absi": "SAbs"}
FLOAT_OPERATIONS = {"arith.divf": "OpFDiv", "math.trunc": "Trunc", "math.roundeven": "RoundEven"}


def instructions_of_line(folder, source, result, line):
    """What the one line `%r = ...` becomes with no work-arounds. The operands are %a and %b."""
    file = kernel(folder, f"""func.func @k(%in: memref<2x{source}>, %out: memref<1x{result}>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a = memref.load %in[%c0] : memref<2x{source}>
      %b = memref.load %in[%c1] : memref<2x{source}>
      %r = {line}
      memref.store %r, %out[%c0] : memref<1x{result}>
      return }}""")
    code = texel("compile", file, EVERY_TYPE, "--workarounds", "none").stdout
    after_loads = code[:code.index("OpStore")].rsplit("OpLoad", 1)[1].splitlines()[1:]
    words = [line.split() for line in after_loads if "=" in line and "OpAccessChain" not in line]
    return [line[5] if line[2] == "OpExtInst" else line[2] for line in words]


@pytest.mark.parametrize("type", ["i8", "i16", "i32", "i64", "vector<4xi16>", "vector<2xi64>", "f32", "f64"])
def test_with_none_an_operation_is_its_instruction(tmp_path, type):
    for operation, instruction in (FLOAT_OPERATIONS if type[0] == "f" else INTEGER_OPERATIONS).items():
        operands = "%a" if operation.startswith("math") else "%a, %b"
        assert instructions_of_line(tmp_path, type, type, f"{operation} {operands} : {type}") == [instruction]


@pytest.mark.parametrize("operation, source, result, instruction", [
    ("extsi", "i32", "i64", "OpSConvert"), ("fptosi", "f32", "i64", "OpConvertFToS"),
    ("fptoui", "f64", "i8", "OpConvertFToU"), ("fptosi", "f32", "i16", "OpConvertFToS"),
    ("trunci", "vector<4xi32>", "vector<4xi16>", "OpUConvert")])
def test_with_none_a_conversion_is_its_instruction(tmp_path, operation, source, result, instruction):
    line = f"arith.{operation} %a : {source} to {result}"
    assert instructions_of_line(tmp_path, source, result, line) == [instruction]
