// linalg convolution: an unsharp mask with no ids, as another MLIR compiler might emit it.
//
// The parallel loops of linalg.generic become the grid, and its reductions become loops
// in the kernel. The output is the accumulator, so it starts as zero and holds floats.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image>

memref.global "private" constant @sharpen : memref<3x3xf32> = dense<[
  [-0.125, -0.25, -0.125],
  [-0.25,   2.5,  -0.25],
  [-0.125, -0.25, -0.125]]>

#window = affine_map<(y, x, i, j) -> (y + i - 1, x + j - 1)>
#tap    = affine_map<(y, x, i, j) -> (i, j)>
#pixel  = affine_map<(y, x, i, j) -> (y, x)>

func.func @convolution(%src: !In, %dst: !Out) {
  %taps = memref.get_global @sharpen : memref<3x3xf32>
  linalg.generic {indexing_maps = [#window, #tap, #pixel],
                  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%src, %taps : !In, memref<3x3xf32>) outs(%dst : !Out) {
  ^bb0(%color: vector<4xf32>, %weight: f32, %sum: vector<4xf32>):
    %weights = vector.broadcast %weight : f32 to vector<4xf32>
    %weighted = arith.mulf %color, %weights : vector<4xf32>
    %more = arith.addf %sum, %weighted : vector<4xf32>
    linalg.yield %more : vector<4xf32>
  }
  return
}
