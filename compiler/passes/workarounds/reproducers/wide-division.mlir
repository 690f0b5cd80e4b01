// Two divisions, of neighbouring elements.
// in a: i64[8] 0 1 -1 100 -100 1099511640121 -9223372036854775808 9223372036854775807
// want out: i64[8] 0 0 0 0 2037 -2037 34189511734 -34189511734
func.func @k(%a: memref<8xi64>, %out: memref<8xi64>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi64>
  %c1 = arith.constant 1 : index
  %beside = arith.xori %x, %c1 : index
  %w = memref.load %a[%beside] : memref<8xi64>
  %divisor = arith.constant -539543946 : i64
  %first = arith.divsi %v, %divisor : i64
  %second = arith.divsi %w, %divisor : i64
  %r = arith.subi %first, %second : i64
  memref.store %r, %out[%x] : memref<8xi64>
  return
}
