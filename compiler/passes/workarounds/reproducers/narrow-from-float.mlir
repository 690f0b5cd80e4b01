// A byte has 8 bits.
// in a: f64[8] 0 1 -1 100.5 -100.5 127 -128 -0.5
// want out: i32[8] 0 1 255 100 156 127 128 0
func.func @k(%a: memref<8xf64>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xf64>
  %byte = arith.fptosi %v : f64 to i8
  %r = arith.extui %byte : i8 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
