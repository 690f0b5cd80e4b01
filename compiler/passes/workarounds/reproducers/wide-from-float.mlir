// The low word of a large product is zero.
// in a: f32[8] 0 1 0.5 11.5 9 100 9.313225746154785e-10 127
// want out: i32[8] 0 0 0 0 0 0 67108864 0
func.func @k(%a: memref<8xf32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf32>
  %scale = arith.constant 0x5B800000 : f32
  %large = arith.mulf %v, %scale : f32
  %wide = arith.fptoui %large : f32 to i64
  %r = arith.trunci %wide : i64 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
