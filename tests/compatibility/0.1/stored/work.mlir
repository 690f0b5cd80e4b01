!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

func.func @scale(%src: !In, %dst: !Out, %table: memref<4xf32>,
                 %gain: f32 {texel.default = 1.0 : f32, texel.range = [0.0, 4.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %in = memref.load %src[%y, %x] : !In
  %first = arith.constant 0 : index
  %entry = memref.load %table[%first] : memref<4xf32>
  %factor = arith.mulf %entry, %gain : f32
  %factors = vector.broadcast %factor : f32 to vector<4xf32>
  %out = arith.mulf %in, %factors : vector<4xf32>
  memref.store %out, %dst[%y, %x] : !Out
  return
}

func.func @talk(%values: memref<4xi32>) {
  %x = gpu.global_id x
  %value = memref.load %values[%x] : memref<4xi32>
  gpu.printf "value %d", %value : i32
  %share = arith.divsi %value, %value : i32
  memref.store %share, %values[%x] : memref<4xi32>
  return
}

func.func @wider(%values: memref<8xi32>) {
  %x = gpu.global_id x
  %value = arith.index_cast %x : index to i32
  memref.store %value, %values[%x] : memref<8xi32>
  return
}
// saved
