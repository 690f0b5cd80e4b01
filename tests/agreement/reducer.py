"""Cuts a generated kernel's text down while it keeps failing. An edit that spoils the types fails to parse,
so the edits need not know them."""
from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator

NAME = r"%\w+"
TYPE = r"vector<\w+>|\b(?:i\d+|b?f\d+|index)\b"


def end_of(lines: list[str], start: int) -> int:
    """Just past the operation that starts here, with its regions."""
    depth = 0
    for end in range(start + 1, len(lines)):
        depth += lines[end - 1].count("{") - lines[end - 1].count("}")
        if depth <= 0 and not re.match(r"\s*(case|default|attributes) ", lines[end]):
            return end
    return len(lines)


def results_of(line: str) -> list[str]:
    return re.findall(NAME, line.split("=")[0]) if line.lstrip().startswith("%") else []


def renamed(lines: list[str], names: dict[str, str]) -> list[str]:
    return [re.sub(NAME, lambda found: names.get(found[0], found[0]), line) for line in lines]


def without_dead(lines: list[str]) -> list[str]:
    lines = list(lines)
    for start in reversed(range(len(lines))):
        results, end = results_of(lines[start]), end_of(lines, start)
        used = set(re.findall(NAME, "".join(lines[end:])))
        if results and used.isdisjoint(results):
            del lines[start:end]
    return lines


def inlined(operation: list[str], rest: list[str]) -> Iterator[list[str]]:
    """Each region in place of its operation; a loop's body runs once."""
    starts = dict(re.findall(rf"({NAME}) = ({NAME})", operation[0]))
    first, position = 1, 1
    while position < len(operation):
        line = operation[position].lstrip()
        if line.startswith("scf.yield"):
            yielded = dict(zip(results_of(operation[0]), re.findall(NAME, line)))
            yield renamed(operation[first:position] + renamed(rest, yielded), starts)
        opens = line.startswith(("}", "case", "default"))
        position = position + 1 if opens else end_of(operation, position)
        first = position if opens else first


def edits(lines: list[str], start: int) -> Iterator[list[str]]:
    """Simpler kernels, that differ in the operation at `start`."""
    end = end_of(lines, start)
    before, operation, rest = lines[:start], lines[start:end], lines[end:]
    results = results_of(operation[0])
    if not results:
        yield before + rest
    yield from (before + body for body in inlined(operation, rest))
    if "arith.constant" in operation[0]:
        return
    known = [name for line in before for name in re.findall(NAME, line)]
    operands = [name for name in dict.fromkeys(re.findall(NAME, "".join(operation))) if name in known]
    operands += re.findall(rf"store ({NAME})", "".join(before)) if "memref.load" in operation[0] else []
    types = list(dict.fromkeys(re.findall(TYPE, operation[0])))
    types += [re.sub(r"b?[if]\d+", "i1", type) for type in types if "arith.cmp" in operation[0]]
    for result in (name for name in results if name in re.findall(NAME, "".join(rest))):
        for operand in operands:
            yield before + operation + renamed(rest, {result: operand})
        for type, number in ((type, number) for number in ("1", "0") for type in types):
            literal = f"{number}.0" if re.search(r"f\d", type) else number
            literal = f"dense<{literal}>" if type.startswith("vector") else literal
            constant = f"  {result}c = arith.constant {literal} : {type}"
            yield before + operation + [constant] + renamed(rest, {result: f"{result}c"})


def reduce(source: str, fails: Callable[[str], bool], seconds: float) -> str:
    deadline = time.time() + seconds
    lines, previous = source.splitlines(), None
    while lines != previous:
        previous, start = lines, len(lines)
        while (start := min(start, len(lines)) - 1) >= 0 and time.time() < deadline:
            if not lines[start].lstrip().startswith(("}", "^", "case", "default")):
                simpler = map(without_dead, edits(lines, start))
                lines = next((edit for edit in simpler if edit != lines and fails("\n".join(edit))), lines)
    return "\n".join(lines) + "\n"
