// Half-float tone map: a filmic curve, computed in f16.
//
// Set `linear` for an .exr or .hdr input. On a target without Float16, each operation
// still rounds to f16, so the pixels stay the same.

!In  = memref<?x?xvector<4xf16>, #texel.image>
!Out = memref<?x?xvector<4xf16>, #texel.image<format = rgba8>>

func.func @tone_map(
    %src: !In, %dst: !Out,
    %gain: f32 {texel.default = 1.0 : f32, texel.range = [0.0, 8.0]},
    %linear: i1 {texel.default = false}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %rgb = vector.shuffle %pixel, %pixel [0, 1, 2] : vector<4xf16>, vector<4xf16>

  // The curve works on light. A gamma of 2 leads there from an ordinary picture, and back.
  %decoded = arith.mulf %rgb, %rgb : vector<3xf16>
  %light = arith.select %linear, %rgb, %decoded : vector<3xf16>
  %half_gain = arith.truncf %gain : f32 to f16
  %gains = vector.broadcast %half_gain : f16 to vector<3xf16>
  %exposed = arith.mulf %light, %gains : vector<3xf16>

  // f16 ends at 65504, so the light is bounded before it is squared.
  %zero = arith.constant 0.0 : f16
  %white = arith.constant 64.0 : f16
  %v = texel.clamp %exposed, %zero, %white : vector<3xf16>, f16

  // Krzysztof Narkowicz's fit of the ACES curve: v(av + b) / (v(cv + d) + e).
  %a = arith.constant dense<2.51> : vector<3xf16>
  %b = arith.constant dense<0.03> : vector<3xf16>
  %c = arith.constant dense<2.43> : vector<3xf16>
  %d = arith.constant dense<0.59> : vector<3xf16>
  %e = arith.constant dense<0.14> : vector<3xf16>
  %av = arith.mulf %a, %v : vector<3xf16>
  %av_b = arith.addf %av, %b : vector<3xf16>
  %above = arith.mulf %v, %av_b : vector<3xf16>
  %cv = arith.mulf %c, %v : vector<3xf16>
  %cv_d = arith.addf %cv, %d : vector<3xf16>
  %product = arith.mulf %v, %cv_d : vector<3xf16>
  %below = arith.addf %product, %e : vector<3xf16>
  %mapped = arith.divf %above, %below : vector<3xf16>

  %encoded = math.sqrt %mapped : vector<3xf16>
  %result = vector.shuffle %encoded, %pixel [0, 1, 2, 6] : vector<3xf16>, vector<4xf16>
  memref.store %result, %dst[%y, %x] : !Out
  return
}
