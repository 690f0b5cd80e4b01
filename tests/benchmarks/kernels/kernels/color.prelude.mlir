// Stands before each kernel for the four-channel formats. The benchmark sets the format with --format.
!Pixel = vector<4xf32>
!In = memref<?x?x!Pixel, #texel.image<edge = clamp>>
!Out = memref<?x?x!Pixel, #texel.image<>>

func.func private @splat(%value: f32) -> !Pixel {
  %pixel = vector.broadcast %value : f32 to !Pixel
  return %pixel : !Pixel
}

func.func private @luma(%pixel: !Pixel) -> f32 {
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : !Pixel
  %luma = texel.dot %pixel, %weights fastmath<contract> : !Pixel
  return %luma : f32
}

func.func private @square(%pixel: !Pixel) -> f32 {
  %square = texel.dot %pixel, %pixel fastmath<contract> : !Pixel
  return %square : f32
}

