// A negative i16 has at most 16 bits set. The fault shows only beside other work.
// in a: i16[1,8] 0 16623 -32768 -2252 64 -15020 -32768 -1442
// in b: f16[2,8,2] 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5 1.5
// want out: i32[2,8] 0 8 1 10 1 7 1 11 0 0 0 0 0 0 0 0
// flags: --cap=-Int16,-Float16 --opt size --hoist off --size other=8x2
!Halves = memref<?x?xvector<2xf16>, #texel.image<edge = wrap>>
func.func @k(%a: memref<1x8xi16>, %b: !Halves, %other: memref<?x?xf64>, %out: memref<2x8xi32>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %a[%y, %x] : memref<1x8xi16>
  %pair = memref.load %b[%y, %x] : !Halves
  %half = vector.extract %pair[1] : f16 from vector<2xf16>
  %count = math.ctpop %v : i16
  %double = arith.extf %half : f16 to f64
  memref.store %double, %other[%y, %x] : memref<?x?xf64>
  %r = arith.extui %count : i16 to i32
  memref.store %r, %out[%y, %x] : memref<2x8xi32>
  return
}
