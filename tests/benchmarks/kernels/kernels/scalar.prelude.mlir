// Stands before each kernel for the one-channel format.
!Pixel = f32
!In = memref<?x?x!Pixel, #texel.image<edge = clamp>>
!Out = memref<?x?x!Pixel, #texel.image<>>

func.func private @splat(%value: f32) -> !Pixel {
  return %value : !Pixel
}

func.func private @luma(%pixel: !Pixel) -> f32 {
  return %pixel : f32
}

func.func private @square(%pixel: !Pixel) -> f32 {
  %square = arith.mulf %pixel, %pixel fastmath<contract> : f32
  return %square : f32
}

