// Two divisions of one dividend.
// in a: i64[8] 0 1 -1 100 -100 1099511627776 -9223372036854775808 9223372036854775807
// want out: i64[8] 0 0 6148914691236517205 0 -3689348814741910285 0 -2 0
func.func @k(%a: memref<8xi64>, %out: memref<8xi64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi64>
  %one = arith.constant 1 : i64
  %place = arith.index_cast %x : index to i64
  %divisor = arith.addi %place, %one : i64
  %signed = arith.divsi %v, %divisor : i64
  %unsigned = arith.divui %v, %divisor : i64
  %r = arith.xori %signed, %unsigned : i64
  memref.store %r, %out[%x] : memref<8xi64>
  return
}
