"""Files as other compilers leave them: tensors, results, prints, and several modules."""
import numpy as np

from harness import kernel


def white(folder):
    np.save(folder / "white.npy", np.ones((8, 8, 4), np.float32))
    return "white.npy"


def printer(number):
    return f"func.func @main() {{\n%n = arith.constant {number} : i32\nvector.print %n : i32\nreturn }}\n"


def test_a_result_with_channels_is_a_picture(start, tmp_path):
    studio = start(kernel(tmp_path, """func.func @f(%src: tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32> {
        %r = arith.mulf %src, %src : tensor<1x?x?x3xf32>
        return %r : tensor<1x?x?x3xf32> }"""), "--in", "src=pattern:bars")
    studio.settle(lambda state: state.get("picture") == "result0")
    studio.wait_for_color((255, 255, 0), x=0.2, y=0.2)


def test_an_intermediate_that_is_fused_away_can_be_seen(start, tmp_path):
    image = "memref<8x8xvector<4xf32>, #texel.image>"
    studio = start(kernel(tmp_path, f"""func.func @scale(%from: {image}, %to: {image}) {{
          %x = gpu.global_id x
          %y = gpu.global_id y
          %gains = arith.constant dense<[0.6, 1.0, 1.0, 1.0]> : vector<4xf32>
          %color = memref.load %from[%y, %x] : {image}
          %less = arith.mulf %color, %gains : vector<4xf32>
          memref.store %less, %to[%y, %x] : {image}
          return }}
        func.func @effect(%src: {image}, %dst: {image}) attributes {{texel.pipeline}} {{
          %between = memref.alloc() : {image}
          func.call @scale(%src, %between) : ({image}, {image}) -> ()
          func.call @scale(%between, %dst) : ({image}, {image}) -> ()
          return }}"""), "--in", f"src={white(tmp_path)}", "--fuse", "on")
    studio.settle(lambda state: state.get("kernel") == "scale_x2" and state["runs"] > 0)
    studio.wait_for_color((92, 255, 255))
    studio.keys("ctrl+4")
    studio.type("[")
    studio.settle(lambda state: state.get("picture") == "between")
    studio.wait_for_color((153, 255, 255))


def test_a_chosen_module_shows_what_it_prints(start, tmp_path):
    studio = start(kernel(tmp_path, printer(11) + "// -----\n" + printer(22)))
    studio.settle()
    studio.keys("ctrl+6")
    studio.choose("module", "2")
    studio.box("printed/0=22")
