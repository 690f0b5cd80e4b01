// The magnitude of the least word is that word, whose unsigned value is 2^31.
// in a: i32[8] 0 1 -1 3 5 -16 2147483647 -2147483648
// want out: f32[8] 0.0 1.0 1.0 3.0 5.0 16.0 2147483648.0 2147483648.0
func.func @k(%a: memref<8xi32>, %out: memref<8xf32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %m = math.absi %v : i32
  %r = arith.uitofp %m : i32 to f32
  memref.store %r, %out[%x] : memref<8xf32>
  return
}
