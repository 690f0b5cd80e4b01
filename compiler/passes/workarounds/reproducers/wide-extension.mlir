// A negative word is still negative in 64 bits.
// in a: i32[8] 0 1 -1 3 5 -16 2147483647 -2147483648
// want out: i32[8] 0 0 0 0 0 1 0 1
func.func @k(%a: memref<8xi32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %wide = arith.extsi %v : i32 to i64
  %bound = arith.constant -5 : i64
  %under = arith.cmpi slt, %wide, %bound : i64
  %r = arith.extui %under : i1 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
