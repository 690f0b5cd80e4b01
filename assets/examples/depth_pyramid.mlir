// Depth pyramid: each mip level holds the farthest depth under its texels, for occlusion culling.
//
// The program sizes its own result, and returns it with all its levels. Step through them, or save it as .ktx2.

!Depth = memref<?x?xf32, #texel.image<edge = clamp>>

// Where a side is odd, a texel of the next level overlaps three and not two.
func.func private @footprint(%from: !Depth, %dimension: index, %at: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %side = memref.dim %from, %dimension : !Depth
  %odd = arith.andi %side, %c1 : index
  %width = arith.addi %c2, %odd : index
  %first = arith.muli %at, %c2 : index
  %end = arith.addi %first, %width : index
  return %first, %end : index, index
}

func.func @halve(%from: !Depth, %to: !Depth) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %top, %bottom = func.call @footprint(%from, %c0, %y) : (!Depth, index, index) -> (index, index)
  %left, %right = func.call @footprint(%from, %c1, %x) : (!Depth, index, index) -> (index, index)
  %corner = memref.load %from[%top, %left] : !Depth
  %farthest = scf.for %row = %top to %bottom step %c1 iter_args(%above = %corner) -> f32 {
    %with_row = scf.for %column = %left to %right step %c1 iter_args(%so_far = %above) -> f32 {
      %depth = memref.load %from[%row, %column] : !Depth
      %farther = arith.maxnumf %so_far, %depth : f32
      scf.yield %farther : f32
    }
    scf.yield %with_row : f32
  }
  memref.store %farthest, %to[%y, %x] : !Depth
  return
}

func.func @depth_pyramid(%depth: !Depth) -> !Depth attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %depth, %c0 : !Depth
  %width = memref.dim %depth, %c1 : !Depth
  %pyramid = memref.alloc(%height, %width) {texel.mips} : !Depth
  %base = texel.level %pyramid, %c0 : !Depth
  memref.copy %depth, %base : !Depth to !Depth
  %levels = texel.levels %pyramid : !Depth
  scf.for %level = %c1 to %levels step %c1 {
    %before = arith.subi %level, %c1 : index
    %finer = texel.level %pyramid, %before : !Depth
    %coarser = texel.level %pyramid, %level : !Depth
    func.call @halve(%finer, %coarser) : (!Depth, !Depth) -> ()
  }
  return %pyramid : !Depth
}
