// Each product is a whole number that i64 holds.
// in a: f32[8] 0 1 0.5 11.5 9 100 9.313225746154785e-10 127
// want out: i64[8] 0 72057594037927936 36028797018963968 828662331436171264 648518346341351424 7205759403792793600 67108864 9151314442816847872
func.func @k(%a: memref<8xf32>, %out: memref<8xi64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf32>
  %scale = arith.constant 0x5B800000 : f32
  %large = arith.mulf %v, %scale : f32
  %r = arith.fptoui %large : f32 to i64
  memref.store %r, %out[%x] : memref<8xi64>
  return
}
