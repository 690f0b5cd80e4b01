"""Lessons with their fixes, expansion, renaming and formatting, as an editor gets them."""
import random
import re

import numpy as np
import pytest

from harness import EXAMPLES, error, kernel, run, texel
from test_lsp import URI, Client, errors, position_of

KERNEL = """!In = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image>
func.func @k(%src: !In, %dst: !Out, %gain: f32, %count: i32) attributes {{texel.grid = "dst"}} {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %color = memref.load %src[%y, %x] : !In
  {}
  memref.store %color, %dst[%y, %x] : !Out
  return
}}
"""
#: A line, what its error says, and whether a fix is offered.
MISTAKES = [
    ("%v = memref.load %scr[%y, %x] : !In", "did you mean %src", True),
    ("%v = memref.load %src[%y, %z] : !In", "did you mean %x or %y", False),
    ("%v = memref.load %src[%y, %x] : !Inn", "did you mean !In", True),
    ("%v = math.smoothstep %gain, %gain, %gain : f32", "texel.smoothstep", True),
    ("%v = math.mix %gain, %gain, %gain : f32", "texel.mix", True),
    ("%v = math.pow %gain, %gain : f32", "math.powf", True),
    ("%v = artih.addf %gain, %gain : f32", "arith.addf", True),
    ("%v = arith.add %x, %y : index", "arith.addi", True),
    ("%v = arith.addi %gain, %gain : f32", "arith.addf", True),
    ("%v = arith.constant dense<1.0> : vec3", "vector<3xf32>", True),
    ("%v = arith.constant dense<1> : uvec2", "vector<2xi32>", True),
    ("%v = memref.alloca() : memref<4xvec4>", "vector<4xf32>", True),
    ("%v = arith.constant 0.5 : float", "f32", True),
    ("%v = arith.mulf %gain, 2 : f32", "arith.constant 2.0 : f32", True),
    ("%v = arith.mulf -0.5, %color : vector<4xf32>", "arith.constant dense<-0.5>", True),
    ("%v = memref.load %src[%y, 0] : !In", "arith.constant 0 : index", True),
    ("scf.for %i = 0 to 4 step 1 {\n}", "arith.constant 0 : index", True),
    ("%v = arith.constant 1.0 : vector<4xf32>", "dense<1.0>", True),
    ("%v = arith.constant [1, 2.5] : vector<2xf32>", r"dense<\[1.0, 2.5]>", True),
    ("%v = arith.constant 1 : f32", "1.0", True),
    ("%v = arith.constant 1e-3 : f32", "1.0e-3", True),
    ("%v = arith.constant dense<[2.0, 1e3]> : vector<2xf32>", "1.0e3", True),
    ("%v = arith.constant .5 : f32", "0.5", True),
    ("%v = arith.constant 0.5f : f32", "no suffix", True),
    ("%v = arith.mulf %color, %gain : vector<4xf32>", "vector.broadcast", True),
    ("%v = memref.load %src[%y, %count] : !In", "arith.index_cast", True),
    ("%v = arith.addf %gain, %x : f32", "arith.sitofp", True),
    ("%v = memref.load %src[%y, %gain] : !In", "arith.fptosi", False),
    ("%v = memref.load %src[%y][%x] : !In", "one pair of brackets", True),
    ("%v = memref.load %src[%y, %x + 1] : !In", "arith.addi", False),
    ("%v = memref.load %src[%y, %x]", "!In", True),
    ("%v = memref.load %src[%y, %x] : !Out", "which is !In", True),
    ("memref.store %dst[%y, %x], %color : !Out", "value comes first", True),
    ("%v = arith.addf gain, %gain : f32;", "write %gain", True),
    ("%v = arith.cmpf lt, %gain, %gain : f32", "olt", True),
    ("%v = vector.extract %color[0] : vector<4xf32>", "f32 from", True),
    ("%v = arith.addf %color.g, %gain : f32", r"vector.extract %color\[1]", False),
    ("%v = gpu.global_id.x", "gpu.global_id x", True),
    ("%v = %gain * 2.0", "GLSL expression", False),
    ("%gain = arith.addf %gain, %gain : f32", "never changes", False),
    ("/* why */", "//", True),
]


@pytest.fixture(scope="module")
def client():
    client = Client()
    yield client
    client.close()


def edited(text, edits):
    lines = text.split("\n")
    for edit in reversed(edits):
        start, end = edit["range"]["start"], edit["range"]["end"]
        old = lines[start["line"]]
        lines[start["line"]] = old[:start["character"]] + edit["newText"] + old[end["character"]:]
    return "\n".join(lines)


def actions(client, text, line, kind):
    client.open(text)
    place = {"line": line, "character": 0}
    found = client.request("textDocument/codeAction",
                           {"textDocument": {"uri": URI}, "context": {"diagnostics": []},
                            "range": {"start": place, "end": place}})["result"]
    return [edited(text, action["edit"]["changes"][URI]) for action in found if action["kind"] == kind]


def rename(client, marked, name, uri=URI):
    text = marked.replace("|", "")
    client.notify("textDocument/didOpen", textDocument={"uri": uri, "version": 1, "text": text})
    answer = client.request("textDocument/rename", {"textDocument": {"uri": uri}, "newName": name,
                                                    "position": position_of(marked, "|")})
    return answer["error"]["message"] if "error" in answer else edited(text, answer["result"]["changes"][uri])


def formatted(client, text):
    client.open(text)
    return edited(text, client.request("textDocument/formatting", {"textDocument": {"uri": URI}})["result"])


@pytest.mark.parametrize("line, lesson, has_fix", MISTAKES, ids=[line for line, _, _ in MISTAKES])
def test_a_mistake_has_its_way_out(client, tmp_path, line, lesson, has_fix):
    text = KERNEL.format(line)
    assert re.search(rf":7:\d+: error: .*{lesson}", error("compile", kernel(tmp_path, text)))
    assert bool(actions(client, text, 6, "quickfix")) == has_fix
    for _ in range(3 * has_fix):
        if found := errors(client.open(text)):
            text, = actions(client, text, found[0][0], "quickfix")
    assert bool(errors(client.open(text))) != has_fix


@pytest.mark.parametrize("expression, right", [
    ("mix(%color, %color.wzyx, 0.5) * %gain", lambda c: (c + c[..., ::-1]) * 1.5),
    ("vec4(dot(%color.rgb, vec3(1, 2, 4)), %x, %y % 2, %count)", lambda c: np.stack(np.broadcast_arrays(
        c[..., :3] @ [1, 2, 4], np.arange(3), np.arange(4)[:, None] % 2, 7), -1)),
    ("%color.r > 0.5 ? -%color : sqrt(%color)", lambda c: np.where(c[..., :1] > 0.5, -c, np.sqrt(c)))])
def test_an_expression_expands(client, tmp_path, expression, right):
    text = KERNEL.format(f"%new = {expression} // mine").replace("store %color", "store %new")
    expanded, = actions(client, text, 6, "refactor.rewrite")
    colors = np.random.default_rng(2).random((4, 3, 4), dtype=np.float32)
    got = run(tmp_path, kernel(tmp_path, expanded), {"src": colors}, "--set", "gain=3", "--set", "count=7")
    assert "// mine" in expanded and np.allclose(got, right(colors), 1e-5)


def test_a_name_changes_in_its_scope_alone(client):
    helper = "func.func private @half(%x: f32) -> f32 {\n  return %x : f32\n}\n"
    text = KERNEL.format("%v = func.call @half(%gain) : (f32) -> f32")
    assert rename(client, helper + text.replace("%x =", "%|x ="),
                  "column") == helper + text.replace("%x", "%column")
    assert rename(client, helper + text.replace("@half", "@h|alf"),
                  "@same") == (helper + text).replace("half", "same")
    assert rename(client, helper + text.replace("!Out =", "!|Out ="), "To") == helper + text.replace("!Out",
                                                                                                     "!To")
    assert rename(client, helper + text.replace("%dst:", "%|dst:"), "to") == helper + text.replace("dst",
                                                                                                   "to")
    assert "cannot be y" in rename(client, helper + text.replace("%x =", "%|x ="), "y")
    assert "not a name" in rename(client, helper + text.replace("%x =", "%|x ="), "a b")


def test_a_shader_has_errors_includes_and_renaming(client, tmp_path):
    folder = tmp_path / "a é"
    folder.mkdir()
    kernel(folder, "float twice(float x) { return 2 * x; }\n", "twice.glsl")
    text = ('#version 450\n#include "twice.glsl"\nlayout(binding = 0) buffer B { vec2 v[]; };\n'
            "float one(float x) { return x; }\nvoid main() { float {0} = v[0].x; v[1].x = twice({0}); }\n")
    uri = (folder / "a.comp").as_uri()
    assert rename(client, text.replace("{0}", "|x", 1).replace("{0}", "x"), "first",
                  uri) == text.replace("{0}", "first")
    client.notify("textDocument/didOpen",
                  textDocument={"uri": uri, "version": 2, "text": text.replace("{0}", "1")})
    assert errors(client.diagnostics())[0][0] == 4
    client.notify("textDocument/didClose", textDocument={"uri": uri})
    client.diagnostics()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.mlir"))[::3], ids=lambda path: path.stem)
def test_formatting_changes_only_space_and_settles(client, tmp_path, example):
    text, dice = example.read_text(), random.Random(example.stem)
    tidy = formatted(client, text)
    messy = "".join(" " * dice.randrange(7) + line.lstrip(" ") for line in text.splitlines(True))
    assert formatted(client, messy) == tidy == formatted(client, tidy) and tidy.split() != []
    assert "".join(tidy.split()) == "".join(text.split())
    assert texel("compile", kernel(tmp_path, tidy), "--emit", "spvasm").stdout == texel(
        "compile", kernel(tmp_path, text), "--emit", "spvasm").stdout
