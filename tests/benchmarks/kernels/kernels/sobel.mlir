// a + 2b + c
func.func private @smooth(%a: !Pixel, %b: !Pixel, %c: !Pixel) -> !Pixel {
  %two = arith.constant 2.0 : f32
  %twos = func.call @splat(%two) : (f32) -> !Pixel
  %middle = arith.mulf %b, %twos fastmath<contract> : !Pixel
  %first = arith.addf %a, %middle fastmath<contract> : !Pixel
  %sum = arith.addf %first, %c fastmath<contract> : !Pixel
  return %sum : !Pixel
}

func.func @sobel(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %left = arith.subi %x, %c1 : index
  %right = arith.addi %x, %c1 : index
  %up = arith.subi %y, %c1 : index
  %down = arith.addi %y, %c1 : index
  %nw = memref.load %src[%up, %left] : !In
  %n = memref.load %src[%up, %x] : !In
  %ne = memref.load %src[%up, %right] : !In
  %w = memref.load %src[%y, %left] : !In
  %e = memref.load %src[%y, %right] : !In
  %sw = memref.load %src[%down, %left] : !In
  %s = memref.load %src[%down, %x] : !In
  %se = memref.load %src[%down, %right] : !In

  %east = func.call @smooth(%ne, %e, %se) : (!Pixel, !Pixel, !Pixel) -> !Pixel
  %west = func.call @smooth(%nw, %w, %sw) : (!Pixel, !Pixel, !Pixel) -> !Pixel
  %south = func.call @smooth(%sw, %s, %se) : (!Pixel, !Pixel, !Pixel) -> !Pixel
  %north = func.call @smooth(%nw, %n, %ne) : (!Pixel, !Pixel, !Pixel) -> !Pixel
  %gx = arith.subf %east, %west fastmath<contract> : !Pixel
  %gy = arith.subf %south, %north fastmath<contract> : !Pixel
  %gx2 = arith.mulf %gx, %gx fastmath<contract> : !Pixel
  %gy2 = arith.mulf %gy, %gy fastmath<contract> : !Pixel
  %square = arith.addf %gx2, %gy2 fastmath<contract> : !Pixel
  %length = math.sqrt %square fastmath<contract> : !Pixel
  %quarter = arith.constant 0.25 : f32
  %quarters = func.call @splat(%quarter) : (f32) -> !Pixel
  %edge = arith.mulf %length, %quarters fastmath<contract> : !Pixel
  memref.store %edge, %dst[%y, %x] : !Out
  return
}
