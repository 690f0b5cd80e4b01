// Ordered dither: a few levels a channel, with a Bayer matrix to hide the steps.

!In  = memref<?x?xvector<4xf32>, #texel.image>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// A constant global becomes a constant array in the shader.
memref.global "private" constant @bayer : memref<4x4xf32> = dense<[
  [ 0.0,  8.0,  2.0, 10.0],
  [12.0,  4.0, 14.0,  6.0],
  [ 3.0, 11.0,  1.0,  9.0],
  [15.0,  7.0, 13.0,  5.0]]>

func.func @dither(%src: !In, %dst: !Out, %levels: i32 {texel.default = 2 : i32, texel.range = [2.0, 16.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y

  // The matrix tiles the picture. Its entry m gives the threshold (m + 0.5) / 16.
  %c4 = arith.constant 4 : index
  %column = arith.remui %x, %c4 : index
  %row = arith.remui %y, %c4 : index
  %bayer = memref.get_global @bayer : memref<4x4xf32>
  %entry = memref.load %bayer[%row, %column] : memref<4x4xf32>
  %sixteenth = arith.constant 0.0625 : f32
  %half_step = arith.constant 0.03125 : f32
  %threshold = math.fma %entry, %sixteenth, %half_step : f32
  %thresholds = vector.broadcast %threshold : f32 to vector<4xf32>

  // floor(pixel * steps + threshold) / steps
  %one = arith.constant 1 : i32
  %gaps = arith.subi %levels, %one : i32
  %step_count = arith.sitofp %gaps : i32 to f32
  %steps = vector.broadcast %step_count : f32 to vector<4xf32>
  %pixel = memref.load %src[%y, %x] : !In
  %scaled = arith.mulf %pixel, %steps : vector<4xf32>
  %raised = arith.addf %scaled, %thresholds : vector<4xf32>
  %level = math.floor %raised : vector<4xf32>
  %result = arith.divf %level, %steps : vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}
