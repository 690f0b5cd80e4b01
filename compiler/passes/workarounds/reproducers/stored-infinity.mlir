// An image of halves holds infinities.
// in a: f32[4] inf -inf 70000 65504
// want out: f32[4] inf -inf inf 65504
!Halves = memref<4xf32, #texel.image<format = r16f, mode = read>>
func.func @k(%a: memref<4xf32>, %out: !Halves) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4xf32>
  memref.store %v, %out[%x] : !Halves
  return
}
