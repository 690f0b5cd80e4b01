// Counts a picture's values in 256 bins, by one atomic for each pixel.
!I = memref<?x?xf32, #texel.image>

func.func @histogram(%src: !I, %dst: memref<256xi32>) attributes {texel.grid = "src"} {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %one = arith.constant 1 : i32
  %bins = arith.constant 256.0 : f32
  %value = memref.load %src[%y, %x] : !I
  %scaled = arith.mulf %value, %bins : f32
  %level = arith.fptosi %scaled : f32 to i32
  %bin = arith.index_cast %level : i32 to index
  %before = memref.atomic_rmw addi %one, %dst[%bin] : (i32, memref<256xi32>) -> i32
  return
}
