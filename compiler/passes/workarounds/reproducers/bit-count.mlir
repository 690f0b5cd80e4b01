// A negative byte has at most 8 bits set.
// in a: i8[8] 0 1 -1 5 -64 64 127 -128
// want out: f64[8] 0 1 8 2 2 1 7 1
func.func @k(%a: memref<8xi8>, %out: memref<8xf64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi8>
  %count = math.ctpop %v : i8
  %r = arith.sitofp %count : i8 to f64
  memref.store %r, %out[%x] : memref<8xf64>
  return
}
