// A negative word is the unsigned maximum, and then the signed minimum.
// in a: i32[8] 0 1 -1 3 5 -16 2147483647 -2147483648
// want out: i32[8] 3 3 65535 3 3 65520 3 0
func.func @k(%a: memref<8xi32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %three = arith.constant 3 : i32
  %ones = arith.constant 65535 : i32
  %u = arith.maxui %v, %three : i32
  %s = arith.minsi %u, %three : i32
  %r = arith.andi %s, %ones : i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
