// Shared-memory blur: a workgroup loads its tile once, then each pixel averages 7x7 of it.
//
// Whole workgroups run, so those that hang over the picture's edge still fill their tile.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
// 16x8 pixels, and 3 more on every side.
!Tile = memref<14x22xvector<4xf32>, #gpu.address_space<workgroup>>

func.func @shared_blur(
    %src: !In, %dst: !Out,
    %amount: f32 {texel.default = 1.0 : f32, texel.range = [-2.0, 1.0]})
    attributes {texel.workgroup = [16, 8]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c16 = arith.constant 16 : index
  %c22 = arith.constant 22 : index
  %x = gpu.global_id x
  %y = gpu.global_id y
  %tx = gpu.thread_id x
  %ty = gpu.thread_id y

  // The tile's corner in the picture.
  %group_x = arith.subi %x, %tx : index
  %group_y = arith.subi %y, %ty : index
  %left = arith.subi %group_x, %c3 : index
  %top = arith.subi %group_y, %c3 : index

  // The tile is larger than the workgroup, so some invocations load several texels.
  %tile = memref.alloc() : !Tile
  scf.for %row = %ty to %c14 step %c8 {
    scf.for %column = %tx to %c22 step %c16 {
      %sx = arith.addi %left, %column : index
      %sy = arith.addi %top, %row : index
      %texel = memref.load %src[%sy, %sx] : !In
      memref.store %texel, %tile[%row, %column] : !Tile
    }
  }
  // Take this line out, and `texel check` reports the race.
  gpu.barrier

  %zero = arith.constant dense<0.0> : vector<4xf32>
  %sum = scf.for %dy = %c0 to %c7 step %c1 iter_args(%sum0 = %zero) -> vector<4xf32> {
    %row_sum = scf.for %dx = %c0 to %c7 step %c1 iter_args(%sum1 = %sum0) -> vector<4xf32> {
      %column = arith.addi %tx, %dx : index
      %row = arith.addi %ty, %dy : index
      %texel = memref.load %tile[%row, %column] : !Tile
      %sum2 = arith.addf %sum1, %texel : vector<4xf32>
      scf.yield %sum2 : vector<4xf32>
    }
    scf.yield %row_sum : vector<4xf32>
  }
  %count = arith.constant dense<49.0> : vector<4xf32>
  %mean = arith.divf %sum, %count : vector<4xf32>

  // A negative amount sharpens.
  %pixel = memref.load %src[%y, %x] : !In
  %result = texel.mix %pixel, %mean, %amount : vector<4xf32>, f32
  memref.store %result, %dst[%y, %x] : !Out
  return
}
