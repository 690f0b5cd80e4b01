"""What `texel diff` says of the code: its sentences, its columns and its page."""
import base64
import io
import json
import re

import pytest
from PIL import Image

from harness import EXAMPLES, error, kernel, report, texel
from sample_kernels import SCALE

SMALL = ["--in", "src=pattern:scene", "--size", "src=40x24"]
BLUR = ["diff", "example:blur", *SMALL, "-a", "--mode fetch", "-b=--mode=read"]
REACT = ["diff", "example:reaction_diffusion", "--size", "state=8x8", "--size", "dst=8x8", "-a", "",
         "-b", "--mode react.from=read"]


def line_of(example, text):
    lines = (EXAMPLES / f"{example}.mlir").read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if text in line)


def changed_lines(view):
    return [change[side] for change in view["changes"] for side in "ab" if side in change]


def sentences(diff):
    return " ".join(each["text"] for each in diff["explanations"])


def test_fetch_against_read_differs_only_in_the_image():
    diff = report(*BLUR)
    assert diff["same"] and diff["outputs"][0]["differing"] == 0 and diff["outputs"][0]["compared"] == 40 * 24
    counts = {count["opcode"]: (count["a"], count["b"]) for count in diff["instructions"]}
    assert counts["OpImageFetch"][1] == 0 and counts["OpImageRead"][0] == 0
    for language in ["spirv", "glsl"]:
        lines = changed_lines(diff[language])
        assert lines
        assert [line for line in lines if not re.search("image|src|UniformConstant", line, re.I)] == []
    assert diff["a"]["time"]["samples"] >= 3


def test_one_image_of_one_kernel_changes_nothing_else():
    diff = report(*REACT)
    assert diff["explanations"] == [{
        "kernels": ["react"], "line": line_of("reaction_diffusion", "%here = memref.load %from"),
        "text": "`from` is read, not fetched: 5 OpImageFetch became OpImageRead; no sampler."}]
    assert 0 < diff["spirv"]["removed"] + diff["spirv"]["added"] <= 60
    first = diff["explanations"][0]["line"]
    for language in ["spirv", "glsl"]:
        assert len(diff[language]["kernels"]) > 1
        assert {change["kernel"] for change in diff[language]["changes"]} == {"react"}
    about_the_image = {0, line_of("reaction_diffusion", "@react("), *range(first, first + 5)}
    assert {change["source_line"] for change in diff["spirv"]["changes"]} <= about_the_image


def test_line_numbers_are_those_of_the_whole_listing():
    flags = ["--target", "desktop", "--fuse", "off"]
    diff = report(*REACT, *flags)
    assert diff["glsl"]["changes"]
    for side, choices in ("a", []), ("b", ["--mode", "react.from=read"]):
        lines = texel("compile", REACT[1], "--emit", "glsl", *flags, *choices).stdout.split("\n")
        for change in diff["glsl"]["changes"]:
            assert side not in change or lines[change[f"{side}_line"] - 1] == change[side]


@pytest.mark.parametrize("example", ["sobel", "warp", "dither", "shared_blur", "grade"])
def test_a_mode_changes_only_the_lines_that_use_the_image(example):
    diff = report("diff", f"example:{example}", *SMALL, "-a", "--mode src=fetch", "-b", "--mode src=read")
    source = (EXAMPLES / f"{example}.mlir").read_text().split("\n")
    touched = {change["source_line"] for change in diff["spirv"]["changes"]} - {0}
    assert touched and [source[line - 1] for line in touched if "%src" not in source[line - 1]] == []


@pytest.mark.parametrize("example, a, b, wanted", [
    ("byte_table", "--cap=-Int8", "--cap=+Int8", "Only in A, i8 arithmetic without Int8.*Only B needs Int8"),
    ("blur", "--coarsen 1x1", "--coarsen 1x4",
     "computes 1x4 points of the grid, not 1x1: .*4 OpImageWrite of `dst`"),
    ("blur", "--workarounds none", "--workarounds all",
     "Only in B, work-around exp-log-edges.*B gains 1 OpIsNan"),
    ("blur", "--mode src=fetch", "--mode src=buffer",
     "`src` is a buffer, not fetched: 1 OpImageFetch became"),
    ("blur", "--workgroup 8x8", "--workgroup 16x4", r"^The workgroup is 16x4, not 8x8\.$"),
    ("blur", "--stage off", "--stage auto", r"^The SPIR-V is the same\.$")])
def test_the_sentences_name_the_cause(example, a, b, wanted):
    assert re.search(wanted, sentences(report("diff", f"example:{example}", *SMALL, f"-a={a}", f"-b={b}")))


def test_coarsening_keeps_the_code_of_the_first_point():
    diff = report("diff", "example:sobel", *SMALL, "-a", "--coarsen 1x1", "-b", "--coarsen 1x4")
    gone = [change["a"] for change in diff["glsl"]["changes"] if "a" in change]
    assert diff["glsl"]["added"] > 30
    assert gone and [line for line in gone if "gl_GlobalInvocationID" not in line] == []


def test_an_edit_is_found_though_every_line_has_moved(tmp_path):
    edited = "// One.\n// Two.\n" + SCALE.replace("mulf", "addf")
    kernel(tmp_path, edited)
    project = {"version": 1, "kernel": "kernel.mlir", "pinned": {"text": SCALE}}
    diff = report("diff", kernel(tmp_path, json.dumps(project), "work.texel"), *SMALL, status=1)
    line = edited[:edited.index("addf")].count("\n") + 1
    assert f"lines 1, 2 and {line}. 1 OpFMul became OpFAdd" in sentences(diff)
    assert [change["source_line"] for change in diff["spirv"]["changes"]] == [line]


def test_the_terminal_has_sentences_then_two_columns():
    text = texel(*BLUR, env={"COLUMNS": "150"}).stdout
    line = line_of("blur", "memref.load %src")
    assert text.index(f"example:blur:{line}: `src` is read, not fetched") < text.index("SPIR-V: ")
    assert f"{line}: %pixel = memref.load %src" in text and "equal lines" in text
    # The image's declaration changes from its type on, which has no line of its own.
    assert f"{line_of('blur', '%src: !In')}: %src: !In" in text
    rows = text.split("\n")
    changed = next(index for index, row in enumerate(rows)
                   if re.search(r"- .*OpImageFetch.*\|.* \+ .*OpImageRead", row))
    for opcode in "OpImageFetch", "OpImageRead":
        assert rows[changed + 1][rows[changed].index(opcode) - 1:].startswith(" " + "^" * len(opcode))
    assert len({row.index("|") for row in rows if "|" in row}) == 1
    assert "OpTypeSampledImage  1 -> 0" not in text
    assert re.search(r"OpTypeSampledImage +1 -> 0", texel(*BLUR, "--quiet", "--verbose").stdout)


def test_a_narrow_terminal_has_one_column():
    rows = re.findall(r"^[ \d]{10} [-+] .*", texel(*BLUR, env={"COLUMNS": "60"}).stdout, re.M)
    assert rows and all(len(row) <= 60 and "|" not in row for row in rows)


def test_the_ir_after_any_pass_is_compared():
    before, after, hlsl = report(*BLUR, "--show", "fold-views,texel-lower-images", "--show", "hlsl")["views"]
    assert (before["title"], after["title"], hlsl["title"]) == (
        "IR after texel-fold-views", "IR after texel-lower-images", "HLSL")
    assert line_of("blur", "memref.load %src") in {change["source_line"] for change in after["changes"]}
    assert any("RWTexture2D" in line for line in changed_lines(hlsl))
    assert "IR after texel-inline: no difference" in texel(*BLUR, "--show", "inline").stdout
    assert "IR after texel-lower-images: " in texel(*BLUR, "--show", "passes").stdout
    assert "lower-images, flatten" in error(*BLUR, "--show", "lower-image")


def pictures_of(page):
    return [Image.open(io.BytesIO(base64.b64decode(data))).size
            for data in re.findall(r'src="data:image/png;base64,([^"]*)"', page)]


def test_the_page_has_the_source_and_each_picture_once(tmp_path):
    path = kernel(tmp_path, (EXAMPLES / "tone_map.mlir").read_text() + "// <b></script>\n", "<b>&.mlir")
    diff = report("diff", path, *SMALL, "--target", "vulkan1.2", "-b", "--cap=+Float16",
                  "--html", tmp_path / "diff.html")
    assert "Float16" in diff["capabilities_gained"] and diff["same"]
    page = (tmp_path / "diff.html").read_text()
    assert "&lt;b&gt;&amp;.mlir" in page and "&lt;b&gt;&lt;/script&gt;" in page and "<b>" not in page
    links = set(re.findall(r'href="#(line\d+)"', page))
    assert links and links <= set(re.findall(r"id=(line\d+)", page))
    assert "Only B needs Float16" in page and "<mark>" in page and "IR after texel-emulate-floats" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)

    texel(*BLUR, "--html", tmp_path / "same.html")
    assert pictures_of((tmp_path / "same.html").read_text()) == [(40, 24)]
    texel(*BLUR, "-b", "--format dst=r8", "--html", tmp_path / "other.html", status=1)
    assert pictures_of((tmp_path / "other.html").read_text()) == [(40, 24)] * 3
