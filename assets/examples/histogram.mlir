// Histogram: counts the pixels of each brightness, with atomics.
//
// A memref with no memory space is a buffer, and an output starts as zero.
// Only atomics write it, so texel.grid must say what to run over.

!In = memref<?x?xvector<4xf32>, #texel.image>

func.func @histogram(%src: !In, %bins: memref<256xi32>) attributes {texel.grid = "src"} {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : vector<4xf32>
  %luma = texel.dot %pixel, %weights : vector<4xf32>

  %zero = arith.constant 0.0 : f32
  %top = arith.constant 255.0 : f32
  %scaled = arith.mulf %luma, %top : f32
  %bounded = texel.clamp %scaled, %zero, %top : f32
  %rounded = math.roundeven %bounded : f32
  %level = arith.fptosi %rounded : f32 to i32
  %bin = arith.index_cast %level : i32 to index

  %one = arith.constant 1 : i32
  %before = memref.atomic_rmw addi %one, %bins[%bin] : (i32, memref<256xi32>) -> i32
  return
}
