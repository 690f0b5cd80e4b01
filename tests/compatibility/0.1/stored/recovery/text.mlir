// never saved
// Colour grade: exposure, tint, saturation and contrast, one pixel at a time.
//
// An image is a memref in #texel.image, indexed [y, x]. The kernel runs once for
// each pixel of the image that it writes. Scalars and vectors become sliders.

!In  = memref<?x?xvector<4xf32>, #texel.image>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

func.func @grade(
    %src: !In, %dst: !Out,
    %exposure: f32 {texel.default = 0.1 : f32, texel.range = [-3.0, 3.0]},
    %saturation: f32 {texel.default = 1.2 : f32, texel.range = [0.0, 2.0]},
    %contrast: f32 {texel.default = 1.15 : f32, texel.range = [0.0, 2.0]},
    %tint: vector<3xf32> {texel.default = dense<[1.0, 0.95, 0.85]> : vector<3xf32>, texel.color}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %rgb = vector.shuffle %pixel, %pixel [0, 1, 2] : vector<4xf32>, vector<4xf32>

  // Exposure is in stops.
  %gain = math.exp2 %exposure : f32
  %gains = vector.broadcast %gain : f32 to vector<3xf32>
  %light = arith.mulf %gains, %tint : vector<3xf32>
  %lit = arith.mulf %rgb, %light : vector<3xf32>

  // Saturation moves away from the pixel's own grey, and contrast from mid grey.
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722]> : vector<3xf32>
  %luma = texel.dot %lit, %weights : vector<3xf32>
  %grey = vector.broadcast %luma : f32 to vector<3xf32>
  %vivid = texel.mix %grey, %lit, %saturation : vector<3xf32>, f32
  %mid = arith.constant dense<0.5> : vector<3xf32>
  %graded = texel.mix %mid, %vivid, %contrast : vector<3xf32>, f32

  // Lane 6 is the pixel's alpha. The store clamps and rounds.
  %result = vector.shuffle %graded, %pixel [0, 1, 2, 6] : vector<3xf32>, vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}
