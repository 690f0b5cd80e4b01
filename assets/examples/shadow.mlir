// Soft shadow: the shadow that a depth map casts on a plane, filtered by depth gathers.
//
// Each gather compares four depths with the plane's, so nine cover 6x6 texels.
// A colour picture gives its red channel as the depth.

!Depth = memref<?x?xf32, #texel.image<format = d32f, edge = clamp>>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

func.func @shadow(
    %depth: !Depth, %dst: !Out,
    %plane: f32 {texel.default = 0.45 : f32, texel.range = [0.0, 1.0]},
    %shade: vector<4xf32> {texel.default = dense<[0.13, 0.16, 0.3, 1.0]> : vector<4xf32>, texel.color},
    %sun: vector<4xf32> {texel.default = dense<[1.0, 0.92, 0.75, 1.0]> : vector<4xf32>, texel.color}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %depth, %c0 : !Depth
  %width = memref.dim %depth, %c1 : !Depth
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>

  // A gather at a corner of the texel grid takes the four texels that meet there.
  %first = arith.constant -2 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %passed = scf.for %dy = %first to %c3 step %c2 iter_args(%passed0 = %zero) -> vector<4xf32> {
    %row = scf.for %dx = %first to %c3 step %c2 iter_args(%passed1 = %passed0) -> vector<4xf32> {
      %cx = arith.addi %x, %dx : index
      %cy = arith.addi %y, %dy : index
      %corner = func.call @point(%cx, %cy) : (index, index) -> vector<2xf32>
      %uv = arith.divf %corner, %size : vector<2xf32>
      // 1 where nothing lies between the light and the plane.
      %clear = texel.gather %depth, %uv compare less_equal %plane : !Depth
      %passed2 = arith.addf %passed1, %clear : vector<4xf32>
      scf.yield %passed2 : vector<4xf32>
    }
    scf.yield %row : vector<4xf32>
  }

  %count = vector.reduction <add>, %passed : vector<4xf32> into f32
  %all = arith.constant 36.0 : f32
  %light = arith.divf %count, %all : f32
  %color = texel.mix %shade, %sun, %light : vector<4xf32>, f32
  memref.store %color, %dst[%y, %x] : !Out
  return
}
