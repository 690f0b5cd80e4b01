func.func private @sort(%a: !Pixel, %b: !Pixel, %c: !Pixel) -> (!Pixel, !Pixel, !Pixel) {
  %less = arith.minnumf %a, %b fastmath<contract> : !Pixel
  %more = arith.maxnumf %a, %b fastmath<contract> : !Pixel
  %low = arith.minnumf %less, %c fastmath<contract> : !Pixel
  %high = arith.maxnumf %more, %c fastmath<contract> : !Pixel
  %capped = arith.minnumf %more, %c fastmath<contract> : !Pixel
  %middle = arith.maxnumf %less, %capped fastmath<contract> : !Pixel
  return %low, %middle, %high : !Pixel, !Pixel, !Pixel
}

func.func private @sortRow(%src: !In, %y: index, %x: index) -> (!Pixel, !Pixel, !Pixel) {
  %c1 = arith.constant 1 : index
  %left = arith.subi %x, %c1 : index
  %right = arith.addi %x, %c1 : index
  %a = memref.load %src[%y, %left] : !In
  %b = memref.load %src[%y, %x] : !In
  %c = memref.load %src[%y, %right] : !In
  %sorted:3 = func.call @sort(%a, %b, %c) : (!Pixel, !Pixel, !Pixel) -> (!Pixel, !Pixel, !Pixel)
  return %sorted#0, %sorted#1, %sorted#2 : !Pixel, !Pixel, !Pixel
}

// With the rows sorted, the median is that of the highest low, the middle middle and the lowest high.
func.func @median(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %up = arith.subi %y, %c1 : index
  %down = arith.addi %y, %c1 : index
  %a:3 = func.call @sortRow(%src, %up, %x) : (!In, index, index) -> (!Pixel, !Pixel, !Pixel)
  %b:3 = func.call @sortRow(%src, %y, %x) : (!In, index, index) -> (!Pixel, !Pixel, !Pixel)
  %c:3 = func.call @sortRow(%src, %down, %x) : (!In, index, index) -> (!Pixel, !Pixel, !Pixel)
  %lows:3 = func.call @sort(%a#0, %b#0, %c#0) : (!Pixel, !Pixel, !Pixel) -> (!Pixel, !Pixel, !Pixel)
  %middles:3 = func.call @sort(%a#1, %b#1, %c#1) : (!Pixel, !Pixel, !Pixel) -> (!Pixel, !Pixel, !Pixel)
  %highs:3 = func.call @sort(%a#2, %b#2, %c#2) : (!Pixel, !Pixel, !Pixel) -> (!Pixel, !Pixel, !Pixel)
  %last:3 = func.call @sort(%lows#2, %middles#1, %highs#0) : (!Pixel, !Pixel, !Pixel) -> (!Pixel, !Pixel, !Pixel)
  memref.store %last#1, %dst[%y, %x] : !Out
  return
}
