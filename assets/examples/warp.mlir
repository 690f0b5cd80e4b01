// Swirl: each pixel is fetched from a place turned around the centre.
//
// The place falls between pixels, so four loads are blended by hand; texel.sample
// would do that in one step. `edge = mirror` fills the corners.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = mirror>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

func.func private @bilinear(%src: !In, %at: vector<2xf32>) -> vector<4xf32> {
  %corner = math.floor %at : vector<2xf32>
  %whole = arith.fptosi %corner : vector<2xf32> to vector<2xi32>
  %xi, %yi = vector.to_elements %whole : vector<2xi32>
  %x0 = arith.index_cast %xi : i32 to index
  %y0 = arith.index_cast %yi : i32 to index
  %c1 = arith.constant 1 : index
  %x1 = arith.addi %x0, %c1 : index
  %y1 = arith.addi %y0, %c1 : index
  %nw = memref.load %src[%y0, %x0] : !In
  %ne = memref.load %src[%y0, %x1] : !In
  %sw = memref.load %src[%y1, %x0] : !In
  %se = memref.load %src[%y1, %x1] : !In
  %part = texel.fract %at : vector<2xf32>
  %tx, %ty = vector.to_elements %part : vector<2xf32>
  %top = texel.mix %nw, %ne, %tx : vector<4xf32>, f32
  %bottom = texel.mix %sw, %se, %tx : vector<4xf32>, f32
  %color = texel.mix %top, %bottom, %ty : vector<4xf32>, f32
  return %color : vector<4xf32>
}

func.func @warp(
    %src: !In, %dst: !Out,
    %twist: f32 {texel.default = 2.5 : f32, texel.range = [-8.0, 8.0]},
    %reach: f32 {texel.default = 0.6 : f32, texel.range = [0.05, 1.5]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %src, %c0 : !In
  %width = memref.dim %src, %c1 : !In
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>
  %half = arith.constant dense<0.5> : vector<2xf32>
  %centre = arith.mulf %size, %half : vector<2xf32>
  %arm = arith.subf %here, %centre : vector<2xf32>

  // The angle is `twist` radians at the centre, and fades to none at `reach` heights from it.
  %zero = arith.constant 0.0 : f32
  %rows = vector.extract %size[1] : f32 from vector<2xf32>
  %radius = arith.mulf %reach, %rows : f32
  %distance = texel.length %arm : vector<2xf32>
  %faded = texel.smoothstep %zero, %radius, %distance : f32
  %angle = texel.mix %twist, %zero, %faded : f32

  %sin = math.sin %angle : f32
  %cos = math.cos %angle : f32
  %minus_sin = arith.negf %sin : f32
  %row0 = vector.from_elements %cos, %minus_sin : vector<2xf32>
  %row1 = vector.from_elements %sin, %cos : vector<2xf32>
  %dx = texel.dot %row0, %arm : vector<2xf32>
  %dy = texel.dot %row1, %arm : vector<2xf32>
  %turned = vector.from_elements %dx, %dy : vector<2xf32>
  %from = arith.addf %centre, %turned : vector<2xf32>

  %color = func.call @bilinear(%src, %from) : (!In, vector<2xf32>) -> vector<4xf32>
  memref.store %color, %dst[%y, %x] : !Out
  return
}
