"""Host functions beside a gpu.module run as they are written, or are refused."""
import numpy as np
import pytest

from harness import error, input_flags, kernel, report, run, texel

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--device", "reference")], ids=["device", "reference"])
A = np.array([1, 2, 3, 4], np.int32)
ALLOCATIONS = "%a = memref.alloc() : !M\n%dst = memref.alloc() : !M\n"
ADD = """%i = gpu.global_id x
    %v = memref.load %in[%i] : !M
    %old = memref.load %sum[%i] : !M
    %new = arith.addi %old, %v : i32
    memref.store %new, %sum[%i] : !M"""
COUNT = """%i = gpu.global_id x
    %size = gpu.block_dim x
    %n = arith.index_cast %size : index to i32
    memref.store %n, %sum[%i] : !M"""


def launch(blocks="%c1", threads="%c4", arguments="%a : !M, %dst : !M", name="add"):
    return (f"gpu.launch_func @m::@{name} blocks in ({blocks}, %c1, %c1) threads in ({threads}, %c1, %c1) "
            f"args({arguments})\n")


def program(folder, body, head="@host(%a: !M, %dst: !M)", device=ADD, size="4", attributes="", more=""):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
    return kernel(folder, f"""!M = memref<{size}xi32>
        module attributes {{gpu.container_module}} {{
          gpu.module @m {{
            gpu.func @add(%in: !M, %sum: !M) kernel {attributes} {{ {device}
              gpu.return }}
            {more} }}
          func.func private @fill(!M)
          func.func {head} {{ {constants}
            %ten = arith.constant 10 : i32
            {body}
            return }} }}""")


PROGRAMS = {
    "a fill before": ("linalg.fill ins(%ten : i32) outs(%dst : !M)\n" + launch(), A + 10),
    "a store after": (launch() + "memref.store %ten, %dst[%c2] : !M", [1, 2, 10, 4]),
    "a copy": ("memref.copy %a, %dst : !M to !M\n" + launch(), 2 * A),
    "two launches": (launch() + launch(threads="%c2"), [2, 4, 3, 4]),
    "a loop": ("scf.for %i = %c0 to %c3 step %c1 {" + launch() + "}", 3 * A),
    "an affine loop": ("affine.for %i = 0 to 3 {" + launch() + "}", 3 * A),
    "growing workgroups": ("scf.for %i = %c0 to %c4 step %c1 {" + launch(threads="%i") + "}", [3, 4, 3, 0]),
    "a branch not taken": ("%no = arith.cmpi eq, %c0, %c1 : index\nscf.if %no {" + launch() + "}", 0 * A),
    "computed blocks": ("%n = arith.addi %c1, %c2 : index\n" + launch("%n", "%c1"), [1, 2, 3, 0]),
    "no blocks": (launch("%c0"), 0 * A),
    "an intermediate": ("%t = memref.alloc() : !M\n" + 2 * launch(arguments="%a : !M, %t : !M")
                        + launch(arguments="%t : !M, %dst : !M"), 2 * A),
}


@EVERYWHERE
@pytest.mark.parametrize("name", PROGRAMS)
def test_host_code_runs(tmp_path, name, flags):
    body, expected = PROGRAMS[name]
    assert run(tmp_path, program(tmp_path, body), {"a": A}, *flags).tolist() == list(expected)


@EVERYWHERE
def test_the_arguments_are_the_hosts(tmp_path, flags):
    source = program(tmp_path, launch(), head="@host(%dst: !M, %a: !M)")
    assert run(tmp_path, source, {"arg1": A}, *flags, out="arg0").tolist() == A.tolist()


@EVERYWHERE
def test_the_kernels_names_reach_them_too(tmp_path, flags):
    source = program(tmp_path, 2 * launch())
    assert run(tmp_path, source, {"in": A}, *flags, out="sum").tolist() == (2 * A).tolist()


@EVERYWHERE
@pytest.mark.parametrize("threads", ["%n = memref.dim %a, %c0 : !M", "%n = arith.addi %extra, %c2 : index"])
def test_a_workgroup_that_is_observed_follows_the_inputs(tmp_path, threads, flags):
    source = program(tmp_path, f"{threads}\n" + launch(threads="%n"),
                     "@host(%a: !M, %dst: !M, %extra: index)", COUNT, size="?")
    inputs = {"a": np.zeros(5, np.int32)}
    assert run(tmp_path, source, inputs, "--set", "extra=3", *flags).tolist() == [5] * 5


def test_one_that_changes_on_the_way_is_refused(tmp_path):
    loop = "scf.for %i = %c1 to %c4 step %c1 {" + launch(threads="%i") + "}"
    source = program(tmp_path, loop, device=COUNT)
    assert "observes its workgroup" in error("run", source)


@EVERYWHERE
def test_a_stated_workgroup_beats_the_launchs(tmp_path, flags):
    abi = "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [3, 1, 1]>}"
    source = program(tmp_path, 2 * launch(threads="%c1"), device=COUNT, attributes=abi)
    assert run(tmp_path, source, {}, *flags).tolist() == [3, 3, 3, 0]
    assert "warning: 'threads' is ignored" in texel("run", source).stderr


@EVERYWHERE
def test_several_kernels_need_no_name(tmp_path, flags):
    other = f"gpu.func @count(%in: !M, %sum: !M) kernel {{ {COUNT}\ngpu.return }}"
    source = program(tmp_path, launch(threads="%c2", name="count") + launch(), more=other)
    assert run(tmp_path, source, {"a": A}, *flags).tolist() == [3, 4, 3, 4]


@EVERYWHERE
def test_a_launch_passes_a_loaded_value(tmp_path, flags):
    other = """gpu.func @set(%v: i32, %out: !M) workgroup(%tile: memref<2xi32, 3>) kernel {
        %i = gpu.thread_id x
        memref.store %v, %tile[%i] : memref<2xi32, 3>
        %kept = memref.load %tile[%i] : memref<2xi32, 3>
        memref.store %kept, %out[%i] : !M
        gpu.return }"""
    body = f"""%last = memref.load %a[%c3] : !M
        %more = arith.addi %last, %ten : i32
        {launch(threads="%c2", arguments="%more : i32, %dst : !M", name="set")}"""
    assert run(tmp_path, program(tmp_path, body, more=other), {"a": A}, *flags).tolist() == [14, 14, 0, 0]


@EVERYWHERE
def test_main_runs_as_it_stands(tmp_path, flags):
    source = program(tmp_path, ALLOCATIONS + "linalg.fill ins(%ten : i32) outs(%a : !M)\n" + 2 * launch()
                     + "memref.dealloc %a : !M", "@main()")
    assert run(tmp_path, source, {}, *flags).tolist() == [20] * 4
    assert run(tmp_path, program(tmp_path, ALLOCATIONS + launch(), "@main()"), {}, *flags).tolist() == [0] * 4


@EVERYWHERE
def test_inputs_go_into_mains_allocations(tmp_path, flags):
    source = program(tmp_path, ALLOCATIONS + 3 * launch(), "@main()")
    assert run(tmp_path, source, {"a": A}, *flags).tolist() == (3 * A).tolist()


@pytest.mark.parametrize("filling", ["linalg.fill ins(%ten : i32) outs(%a : !M)",
                                     "func.call @fill(%a) : (!M) -> ()"])
def test_inputs_that_replace_mains_data_run_the_kernel_alone(tmp_path, filling):
    source = program(tmp_path, f"{ALLOCATIONS}{filling}\n{launch()}", "@main()")
    assert run(tmp_path, source, {"in": A}, out="sum").tolist() == A.tolist()
    for command in (["run", *input_flags(tmp_path, {"in": A})], ["compile"]):
        said = texel(command[0], source, *command[1:]).stderr
        assert "warning: the host code of 'main' is left out" in said


@EVERYWHERE
def test_what_cannot_run_is_refused(tmp_path, flags):
    source = program(tmp_path, "func.call @fill(%dst) : (!M) -> ()\n" + launch())
    said = error("run", source, *input_flags(tmp_path, {"a": A}), *flags)
    assert "a function with no body" in said and "--kernel add" in said


def test_check_and_export_take_the_whole_program(tmp_path):
    source = program(tmp_path, PROGRAMS["a fill before"][0])
    assert report("check", source, *input_flags(tmp_path, {"a": A}))
    texel("export", source, "-o", tmp_path / "out")
    assert len(list(tmp_path.glob("out/*.spv"))) == 2
