func.func @grade(%src: !In, %dst: !Out, %gain: f32 {texel.default = 1.1 : f32}, %lift: f32 {texel.default = 0.02 : f32},
                 %saturation: f32 {texel.default = 1.2 : f32}, %gamma: f32 {texel.default = 0.9 : f32}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %darkest = arith.constant 0.001 : f32
  %brightest = arith.constant 1.0 : f32
  %gains = func.call @splat(%gain) : (f32) -> !Pixel
  %lifts = func.call @splat(%lift) : (f32) -> !Pixel
  %saturations = func.call @splat(%saturation) : (f32) -> !Pixel
  %gammas = func.call @splat(%gamma) : (f32) -> !Pixel
  %low = func.call @splat(%darkest) : (f32) -> !Pixel
  %high = func.call @splat(%brightest) : (f32) -> !Pixel

  %pixel = memref.load %src[%y, %x] : !In
  %scaled = arith.mulf %pixel, %gains fastmath<contract> : !Pixel
  %lifted = arith.addf %scaled, %lifts fastmath<contract> : !Pixel
  %luma = func.call @luma(%lifted) : (!Pixel) -> f32
  %grey = func.call @splat(%luma) : (f32) -> !Pixel
  %vivid = texel.mix %grey, %lifted, %saturations fastmath<contract> : !Pixel
  %held = texel.clamp %vivid, %low, %high fastmath<contract> : !Pixel
  %graded = math.powf %held, %gammas fastmath<contract> : !Pixel
  memref.store %graded, %dst[%y, %x] : !Out
  return
}
