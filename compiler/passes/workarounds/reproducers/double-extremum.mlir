// The lesser of a double and a constant.
// in a: f64[8] 0 1 -1 2.5 3 1e+300 -1e+300 2.4999999999999996
// want out: f64[8] 0 1 -1 2.5 2.5 2.5 -1e+300 2.4999999999999996
func.func @k(%a: memref<8xf64>, %out: memref<8xf64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf64>
  %bound = arith.constant 2.5 : f64
  %r = arith.minimumf %v, %bound : f64
  memref.store %r, %out[%x] : memref<8xf64>
  return
}
