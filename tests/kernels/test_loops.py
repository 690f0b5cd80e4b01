"""Loops at the ends of the range of `index`."""
import pytest

from harness import kernel, run

IDS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
TOP = 2**31 - 1


@pytest.mark.parametrize("flags", [(), ("--specialize", "high"), ("--device", "reference")],
                         ids=["device", "specialised", "reference"])
@pytest.mark.parametrize("step", ["arith.constant 4 : index", "arith.addi %given, %c0 : index"],
                         ids=["constant", "given"])
def test_a_counter_stops_at_a_bound_given_at_run_time(tmp_path, step, flags):
    source = kernel(tmp_path, f"""
      func.func @k(%low: index, %high: index, %given: index, %dst: memref<index>) {{
        {IDS}
        %step = {step}
        %trips = scf.for %i = %low to %high step %step iter_args(%n = %c0) -> index {{
          %more = arith.addi %n, %c1 : index
          scf.yield %more : index }}
        memref.store %trips, %dst[] : memref<index>
        return }}""")
    settings = ["--set", f"low={TOP - 10}", "--set", f"high={TOP}", "--set", "given=4"]
    assert run(tmp_path, source, {}, *settings, *flags) == len(range(TOP - 10, TOP, 4))
