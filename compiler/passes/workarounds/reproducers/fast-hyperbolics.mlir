// tanh levels off.
// in a: f32[4] 0 100 -100 1e+30
// want out: f32[4] 0.0 1.0 -1.0 1.0
func.func @k(%a: memref<4xf32>, %out: memref<4xf32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4xf32>
  %r = math.tanh %v fastmath<fast> : f32
  memref.store %r, %out[%x] : memref<4xf32>
  return
}
