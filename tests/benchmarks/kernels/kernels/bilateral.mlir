// 5x5. A neighbour's weight falls with its distance, and with its difference from the centre.
func.func @bilateral(%src: !In, %dst: !Out, %sharpness: f32 {texel.default = 4.0 : f32}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %first = arith.constant -2 : index
  %end = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %spread = arith.constant -0.125 : f32
  %black = func.call @splat(%zero) : (f32) -> !Pixel
  %centre = memref.load %src[%y, %x] : !In
  %total:2 = scf.for %dy = %first to %end step %c1 iter_args(%rows = %black, %rowWeights = %zero) -> (!Pixel, f32) {
    %row:2 = scf.for %dx = %first to %end step %c1 iter_args(%sum = %rows, %weights = %rowWeights) -> (!Pixel, f32) {
      %sx = arith.addi %x, %dx : index
      %sy = arith.addi %y, %dy : index
      %pixel = memref.load %src[%sy, %sx] : !In
      %difference = arith.subf %pixel, %centre fastmath<contract> : !Pixel
      %unlike = func.call @square(%difference) : (!Pixel) -> f32

      %dx2 = arith.muli %dx, %dx : index
      %dy2 = arith.muli %dy, %dy : index
      %r2 = arith.addi %dx2, %dy2 : index
      %whole = arith.index_cast %r2 : index to i32
      %far = arith.sitofp %whole : i32 to f32
      %byDistance = arith.mulf %far, %spread fastmath<contract> : f32
      %byDifference = arith.mulf %unlike, %sharpness fastmath<contract> : f32
      %exponent = arith.subf %byDistance, %byDifference fastmath<contract> : f32
      %weight = math.exp2 %exponent fastmath<contract> : f32

      %scale = func.call @splat(%weight) : (f32) -> !Pixel
      %term = arith.mulf %pixel, %scale fastmath<contract> : !Pixel
      %nextSum = arith.addf %sum, %term fastmath<contract> : !Pixel
      %nextWeights = arith.addf %weights, %weight fastmath<contract> : f32
      scf.yield %nextSum, %nextWeights : !Pixel, f32
    }
    scf.yield %row#0, %row#1 : !Pixel, f32
  }
  %divisor = func.call @splat(%total#1) : (f32) -> !Pixel
  %mean = arith.divf %total#0, %divisor fastmath<contract> : !Pixel
  memref.store %mean, %dst[%y, %x] : !Out
  return
}
