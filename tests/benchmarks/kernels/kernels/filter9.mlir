// The weights fall off from a point beside the centre, so they are neither separable nor symmetric.
func.func @filter9(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %first = arith.constant -4 : index
  %end = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %peak = arith.constant 0.095 : f32
  %peakX = arith.constant 0.3 : f32
  %peakY = arith.constant -0.2 : f32
  %black = func.call @splat(%zero) : (f32) -> !Pixel
  %total = scf.for %dy = %first to %end step %c1 iter_args(%rows = %black) -> !Pixel {
    %row = scf.for %dx = %first to %end step %c1 iter_args(%sum = %rows) -> !Pixel {
      %ix = arith.index_cast %dx : index to i32
      %iy = arith.index_cast %dy : index to i32
      %fx = arith.sitofp %ix : i32 to f32
      %fy = arith.sitofp %iy : i32 to f32
      %u = arith.subf %fx, %peakX fastmath<contract> : f32
      %v = arith.subf %fy, %peakY fastmath<contract> : f32
      %u2 = arith.mulf %u, %u fastmath<contract> : f32
      %v2 = arith.mulf %v, %v fastmath<contract> : f32
      %r2 = arith.addf %u2, %v2 fastmath<contract> : f32
      %falloff = arith.addf %one, %r2 fastmath<contract> : f32
      %weight = arith.divf %peak, %falloff fastmath<contract> : f32
      %weights = func.call @splat(%weight) : (f32) -> !Pixel

      %sx = arith.addi %x, %dx : index
      %sy = arith.addi %y, %dy : index
      %pixel = memref.load %src[%sy, %sx] : !In
      %term = arith.mulf %pixel, %weights fastmath<contract> : !Pixel
      %next = arith.addf %sum, %term fastmath<contract> : !Pixel
      scf.yield %next : !Pixel
    }
    scf.yield %row : !Pixel
  }
  memref.store %total, %dst[%y, %x] : !Out
  return
}
