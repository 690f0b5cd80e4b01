// Mip blur: a tilt-shift lens, which samples coarser mip levels away from the focus.
//
// texel.mips gives the input a mip chain. The cost is the same for any amount of blur.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp, filter = linear>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

// The mean of two samples, either side of %uv.
func.func private @pair(%src: !In, %uv: vector<2xf32>, %arm: vector<2xf32>, %lod: f32) -> vector<4xf32> {
  %before = arith.subf %uv, %arm : vector<2xf32>
  %after = arith.addf %uv, %arm : vector<2xf32>
  %a = texel.sample %src, %before lod %lod : !In
  %b = texel.sample %src, %after lod %lod : !In
  %half = arith.constant 0.5 : f32
  %mean = texel.mix %a, %b, %half : vector<4xf32>, f32
  return %mean : vector<4xf32>
}

func.func @mip_blur(
    %src: !In {texel.mips}, %dst: !Out,
    %focus: f32 {texel.default = 0.55 : f32, texel.range = [0.0, 1.0]},
    %blur: f32 {texel.default = 7.0 : f32, texel.range = [0.0, 12.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %dst, %c0 : !Out
  %width = memref.dim %dst, %c1 : !Out
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>
  %half = arith.constant dense<0.5> : vector<2xf32>
  %centre = arith.addf %here, %half : vector<2xf32>
  %uv = arith.divf %centre, %size : vector<2xf32>

  %v = vector.extract %uv[1] : f32 from vector<2xf32>
  %offset = arith.subf %v, %focus : f32
  %distance = math.absf %offset : f32
  %lod = arith.mulf %distance, %blur : f32

  // Four samples, (2^lod - 1) / 2 pixels away on the diagonals, hide the level's blocks.
  %texel = math.exp2 %lod : f32
  %texels = vector.broadcast %texel : f32 to vector<2xf32>
  %minus_half = arith.negf %half : vector<2xf32>
  %pixels = math.fma %texels, %half, %minus_half : vector<2xf32>
  %arm = arith.divf %pixels, %size : vector<2xf32>
  %flip = arith.constant dense<[1.0, -1.0]> : vector<2xf32>
  %other_arm = arith.mulf %arm, %flip : vector<2xf32>
  %a = func.call @pair(%src, %uv, %arm, %lod) : (!In, vector<2xf32>, vector<2xf32>, f32) -> vector<4xf32>
  %b = func.call @pair(%src, %uv, %other_arm, %lod) : (!In, vector<2xf32>, vector<2xf32>, f32) -> vector<4xf32>
  %even = arith.constant 0.5 : f32
  %color = texel.mix %a, %b, %even : vector<4xf32>, f32
  memref.store %color, %dst[%y, %x] : !Out
  return
}
