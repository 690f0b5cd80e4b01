// Each of these is a whole number that i64 holds.
// in a: f32[8] 0 1 -1 16777218 -8589935616 1099511758848 4611686018427387904 -9223372036854775808
// want out: i64[8] 0 1 -1 16777218 -8589935616 1099511758848 4611686018427387904 -9223372036854775808
func.func @k(%a: memref<8xf32>, %out: memref<8xi64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf32>
  %r = arith.fptosi %v : f32 to i64
  memref.store %r, %out[%x] : memref<8xi64>
  return
}
