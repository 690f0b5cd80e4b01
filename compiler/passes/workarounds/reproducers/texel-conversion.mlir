// Four lanes of words become four of 16 bits.
// in a: i16[1,2,4] 1 -2 3 -4 500 -600 32767 -32768
// want out: i16[1,2,4] 1 -2 3 -4 500 -600 32767 -32768
!Picture = memref<1x2xvector<4xi16>, #texel.image<mode = fetch>>
func.func @k(%a: !Picture, %out: memref<1x2xvector<4xi16>>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %a[%y, %x] : !Picture
  memref.store %v, %out[%y, %x] : memref<1x2xvector<4xi16>>
  return
}
