// The negation of -128 wraps.
// in a: i8[8] 0 1 -1 5 -64 64 127 -128
// want out: i32[8] 0 -1 1 -5 64 -64 -127 -128
func.func @k(%a: memref<8xi8>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi8>
  %zero = arith.constant 0 : i8
  %n = arith.subi %zero, %v : i8
  %r = arith.extsi %n : i8 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
