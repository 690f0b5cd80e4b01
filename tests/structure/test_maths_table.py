"""The compiler holds the lowering and the reference to Maths.def; this holds Maths.def to the dialect."""
import re

from harness import SOURCE_DIR


def test_every_pixel_operation_has_a_row():
    dialect = SOURCE_DIR / "compiler" / "dialect"
    declared = re.findall(r"^def Texel_(\w+)Op :", (dialect / "TexelMaths.td").read_text(), re.M)
    rows = re.findall(r"^TEXEL_PIXEL_MATHS\((\w+),", (dialect / "Maths.def").read_text(), re.M)
    assert declared and sorted(rows) == sorted(declared)
