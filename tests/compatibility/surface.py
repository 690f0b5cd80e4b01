"""Lists what users of an installed Texel can depend on, one fact to a line."""
from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator

HERE = Path(__file__).parent
# Each is a folder here, of what that release wrote.
RELEASES = ["0.1"]

SCALE = [HERE / "work.mlir", "--kernel", "scale", "--in", "src=pattern:scene", "--size", "src=8x8", "--in",
         "table=pattern:white"]
TALK = [HERE / "work.mlir", "--kernel", "talk"]
# Between them, these fill every list of every report that lavapipe can fill.
REPORTS = [
    ["devices"], ["examples"],
    ["compile", *SCALE, "--specialize", "gain"], ["compile", *TALK],
    *(["compile", f"example:{name}"] for name in ("bloom", "jump_flood", "life", "shadow")),
    ["run", *SCALE, "--out", "dst=out.npy", "--print", "dst", "--trace", "1,1", "--bench"],
    ["run", *TALK, "--device", "reference", "--trace", "1"],
    ["diff", *SCALE, "-a", "--mode fetch", "-b", "--mode buffer --format dst=rgba16f --cap=-Float16"],
    ["diff", *TALK, "-b", "--kernel wider"],
    ["check", *TALK],
    ["tune", *SCALE, "--budget", "0.1"]]


def output(*command: object, **options: Any) -> str:
    """Status 1 is a finding, which still has its report."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode in (0, 1) and done.stdout, f"{command}: {done.stderr}"
    return done.stdout


def commands(prefix: Path) -> Iterator[str]:
    """The completion script is made from the table that the parser reads."""
    for line in output(prefix / "bin/texel", "help", "--completion", "fish").splitlines():
        if found := re.search(r"-n '(not )?\S+ ([\w ]+)' -([ls]) (\S+)( -r| -x -a '(.*?)')? -d ", line):
            is_studio, command, length, name, value, words = found.groups()
            flag = f"{'studio' if is_studio else command} {'--' if length == 'l' else '-'}{name}"
            yield f"{flag} VALUE" if value else flag
            yield from (f"{flag} {word}" for word in (words or "").split())
    listed = json.loads(output(prefix / "bin/texel", "examples", "--json"))
    yield from (f"{kind}:{each['name']}" for kind in ("example", "pattern") for each in listed[f"{kind}s"])


def keys_of(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from keys_of(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys_of(inner, f"{path}[]")
    # An infinite number is spelled as a string, and one that is absent as null.
    yield f"{path} {type(value).__name__}" if isinstance(value, (dict, list, bool)) else path


def json_keys(prefix: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for line in REPORTS:
            yield from keys_of(json.loads(output(prefix / "bin/texel", *line, "--json", cwd=folder)), line[0])


def files(prefix: Path) -> Iterator[str]:
    """Pages of the manual come and go, and the library's file is named after its version."""
    for path in prefix.rglob("*"):
        name = str(path.relative_to(prefix))
        if path.is_file() and not re.search(r"/doc/|\.so\.|TexelTargets-", name):
            yield name


def passes(prefix: Path) -> Iterator[str]:
    plugin, = prefix.rglob("TexelPlugin.so")
    return iter(re.findall(r"--(texel-[\w-]+)", output(*opt(plugin), "--list-passes")))


def opt(plugin: Path) -> list[str]:
    return ["env", f"LD_PRELOAD={os.environ.get('TEXEL_ASAN_RUNTIME', '')}", "mlir-opt-22",
            f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}"]


def declared(node: Any, scope: str) -> Iterator[str]:
    """Fields have their places, which aggregate initialisation relies on; functions, each legal call."""
    kind, inner = node["kind"], node.get("inner", [])
    name = f"{scope}::{node['name']}" if node.get("name") else scope
    if node.get("isImplicit") or node.get("name") == "detail":
        return
    if kind in ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl"):
        parameters = [each for each in inner if each["kind"] == "ParmVarDecl"]
        for count in range(sum("init" not in each for each in parameters), len(parameters) + 1):
            yield f"{name}({', '.join(each['type']['qualType'] for each in parameters[:count])})"
    elif kind in ("NamespaceDecl", "CXXRecordDecl", "EnumDecl"):
        is_public, place = node.get("tagUsed") != "class", 0
        for each in inner:
            if each["kind"] == "AccessSpecDecl":
                is_public = each["access"] == "public"
            elif is_public and each["kind"] == "FieldDecl":
                yield f"{name}::{each['name']} is field {place}"
                place += 1
            elif is_public:
                yield from declared(each, name)
    elif node.get("name"):
        yield name


def declarations(prefix: Path) -> Iterator[str]:
    headers = sorted(path for path in (prefix / "include").rglob("*") if path.is_file())
    dump = output("clang++-22", "-std=c++20", "-fsyntax-only", f"-I{prefix}/include/texel", "-xc++", "-",
                  "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=texel",
                  input="".join(f'#include "{path}"\n' for path in headers))
    for text in re.findall(r"^\{$.*?^\}$", dump, re.M | re.S):
        if (node := json.loads(text))["kind"] == "NamespaceDecl":
            yield from (name.removeprefix("::") for name in declared(node, ""))


PARTS: dict[str, Callable[[Path], Iterator[str]]] = {
    part.__name__: part for part in (commands, json_keys, files, passes, declarations)}
