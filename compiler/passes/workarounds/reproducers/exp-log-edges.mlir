// A power is an exponential of a logarithm.
// in a: f32[4] 0 nan inf 1
// want out: f32[4] inf nan 0.0 1.0
func.func @k(%a: memref<4xf32>, %out: memref<4xf32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4xf32>
  %exponent = arith.constant -1.0 : f32
  %r = math.powf %v, %exponent : f32
  memref.store %r, %out[%x] : memref<4xf32>
  return
}
