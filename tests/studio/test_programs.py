"""Files as other compilers leave them: tensors, results, prints, and several modules."""
from harness import kernel


def printer(number):
    return f"func.func @main() {{\n%n = arith.constant {number} : i32\nvector.print %n : i32\nreturn }}\n"


def test_a_result_with_channels_is_a_picture(start, tmp_path):
    studio = start(kernel(tmp_path, """func.func @f(%src: tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32> {
        %r = arith.mulf %src, %src : tensor<1x?x?x3xf32>
        return %r : tensor<1x?x?x3xf32> }"""), "--in", "src=pattern:bars")
    studio.settle(lambda state: state.get("picture") == "result0")
    studio.wait_for_color((255, 255, 0), x=0.2, y=0.2)


def test_a_chosen_module_shows_what_it_prints(start, tmp_path):
    studio = start(kernel(tmp_path, printer(11) + "// -----\n" + printer(22)))
    studio.settle()
    studio.keys("ctrl+6")
    studio.choose("module", "2")
    studio.box("printed/0=22")
