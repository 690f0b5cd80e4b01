// A negative i16 has at most 16 bits set.
// in a: i16[8] 0 1 -1 12152 -9171 3 32767 -32768
// want out: i32[8] 0 0 16 9 10 0 9 8
func.func @k(%a: memref<8xi16>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi16>
  %by = arith.index_cast %x : index to i16
  %shifted = arith.shrsi %v, %by : i16
  %count = math.ctpop %shifted : i16
  %r = arith.extui %count : i16 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
