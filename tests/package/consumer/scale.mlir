func.func @scale(%values: memref<?xf32>, %gain: f32 {texel.default = 2.0 : f32}) {
  %x = gpu.global_id x
  %value = memref.load %values[%x] : memref<?xf32>
  %scaled = arith.mulf %value, %gain : f32
  memref.store %scaled, %values[%x] : memref<?xf32>
  return
}
