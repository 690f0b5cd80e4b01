// -1 shifted by 31 keeps its upper word.
// in a: i64[8] 0 1 -1 2 -2 1099511627776 -9223372036854775808 9223372036854775807
// want out: f32[8] 0 0 18446744073709551616 0 0 0 0 0
func.func @k(%a: memref<8xi64>, %out: memref<8xf32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi64>
  %all = arith.constant -1 : i64
  %zero = arith.constant 0 : i64
  %count = arith.constant 31 : i64
  %other = arith.cmpi ne, %all, %v : i64
  %mask = arith.select %other, %zero, %v : i64
  %shifted = arith.shli %mask, %count : i64
  %r = arith.uitofp %shifted : i64 to f32
  memref.store %r, %out[%x] : memref<8xf32>
  return
}
