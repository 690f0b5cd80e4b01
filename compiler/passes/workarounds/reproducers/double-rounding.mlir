// Doubles round to the nearest whole number, ties to even.
// in a: f64[8] 0.5 0.75 1.5 2.5 -0.75 -1.5 7.9 -7.9
// want out: f64[8] 0.0 1.0 2.0 2.0 -1.0 -2.0 8.0 -8.0
func.func @k(%a: memref<8xf64>, %out: memref<8xf64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf64>
  %r = math.roundeven %v : f64
  memref.store %r, %out[%x] : memref<8xf64>
  return
}
