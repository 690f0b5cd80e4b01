// A small image turns upside down.
// in a: i32[3,4] 1 2 3 4 5 6 7 8 9 10 11 12
// want out: i32[3,4] 9 10 11 12 5 6 7 8 1 2 3 4
!Picture = memref<3x4xi32, #texel.image<mode = fetch>>
func.func @k(%a: !Picture, %out: memref<3x4xi32>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %last = arith.constant 2 : index
  %row = arith.subi %last, %y : index
  %v = memref.load %a[%row, %x] : !Picture
  memref.store %v, %out[%y, %x] : memref<3x4xi32>
  return
}
