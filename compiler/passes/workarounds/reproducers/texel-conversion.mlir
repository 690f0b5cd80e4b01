// Four lanes of words become four of 64 bits.
// in a: i32[1,2,4] 1 -2 3 -4 500 -600 -70000 80000
// want out: i64[1,2] 3 -70000
!Picture = memref<1x2xvector<4xi32>, #texel.image<mode = fetch>>
func.func @k(%a: !Picture, %out: memref<1x2xi64>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %a[%y, %x] : !Picture
  %wide = arith.extsi %v : vector<4xi32> to vector<4xi64>
  %r = vector.extract %wide[2] : i64 from vector<4xi64>
  memref.store %r, %out[%y, %x] : memref<1x2xi64>
  return
}
