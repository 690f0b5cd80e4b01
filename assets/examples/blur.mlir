// Gaussian blur: a weighted mean of the pixels around each pixel.
//
// `edge = clamp` repeats the border, so the loops need no range checks.
// With `--specialize radius` their bounds are constants, and they unroll.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

func.func @blur(
    %src: !In, %dst: !Out,
    %radius: index {texel.default = 2 : index, texel.range = [0.0, 12.0]},
    %sigma: f32 {texel.default = 1.5 : f32, texel.range = [0.1, 6.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.subi %c0, %radius : index
  %end = arith.addi %radius, %c1 : index

  // A pixel at distance d weighs exp(-d^2 / (2 sigma^2)).
  %minus_half = arith.constant -0.5 : f32
  %variance = arith.mulf %sigma, %sigma : f32
  %falloff = arith.divf %minus_half, %variance : f32

  // Both loops carry the weighted sum and the sum of the weights.
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %sum, %total = scf.for %dy = %first to %end step %c1
      iter_args(%sum0 = %zero, %total0 = %zero) -> (vector<4xf32>, vector<4xf32>) {
    %row_sum, %row_total = scf.for %dx = %first to %end step %c1
        iter_args(%sum1 = %sum0, %total1 = %total0) -> (vector<4xf32>, vector<4xf32>) {
      %dx2 = arith.muli %dx, %dx : index
      %dy2 = arith.muli %dy, %dy : index
      %d2 = arith.addi %dx2, %dy2 : index
      %d2_int = arith.index_cast %d2 : index to i32
      %d2_float = arith.sitofp %d2_int : i32 to f32
      %exponent = arith.mulf %d2_float, %falloff : f32
      %weight = math.exp %exponent : f32
      %weights = vector.broadcast %weight : f32 to vector<4xf32>

      %sx = arith.addi %x, %dx : index
      %sy = arith.addi %y, %dy : index
      %pixel = memref.load %src[%sy, %sx] : !In
      %sum2 = math.fma %pixel, %weights, %sum1 : vector<4xf32>
      %total2 = arith.addf %total1, %weights : vector<4xf32>
      scf.yield %sum2, %total2 : vector<4xf32>, vector<4xf32>
    }
    scf.yield %row_sum, %row_total : vector<4xf32>, vector<4xf32>
  }

  %mean = arith.divf %sum, %total : vector<4xf32>
  memref.store %mean, %dst[%y, %x] : !Out
  return
}
