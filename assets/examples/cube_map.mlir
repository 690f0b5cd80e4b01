// Panorama to cube map: each texel of six faces looks up its direction in a 360° picture.
//
// The face stands in z, in the order +X, -X, +Y, -Y, +Z, -Z. Save it as .ktx2.

!Panorama = memref<?x?xvector<4xf32>, #texel.image<edge = wrap, filter = linear>>
!Cube     = memref<6x?x?xvector<4xf32>, #texel.image<kind = cube, format = rgba16f>>

// For each face, the matrix that takes (s, t, 1) to a direction.
memref.global "private" constant @faces : memref<6x3x3xf32> = dense<[
  [[ 0.0, 0.0,  1.0], [0.0, -1.0,  0.0], [-1.0,  0.0,  0.0]],
  [[ 0.0, 0.0, -1.0], [0.0, -1.0,  0.0], [ 1.0,  0.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0,  0.0,  1.0], [ 0.0,  1.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0,  0.0, -1.0], [ 0.0, -1.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0, -1.0,  0.0], [ 0.0,  0.0,  1.0]],
  [[-1.0, 0.0,  0.0], [0.0, -1.0,  0.0], [ 0.0,  0.0, -1.0]]]>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

// One row of a face's matrix, times (s, t, 1).
func.func private @along(%face: index, %axis: index, %st: vector<2xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %faces = memref.get_global @faces : memref<6x3x3xf32>
  %a = memref.load %faces[%face, %axis, %c0] : memref<6x3x3xf32>
  %b = memref.load %faces[%face, %axis, %c1] : memref<6x3x3xf32>
  %c = memref.load %faces[%face, %axis, %c2] : memref<6x3x3xf32>
  %ab = vector.from_elements %a, %b : vector<2xf32>
  %across = texel.dot %ab, %st : vector<2xf32>
  %sum = arith.addf %across, %c : f32
  return %sum : f32
}

func.func @cube_map(
    %src: !Panorama, %dst: !Cube,
    %turn: f32 {texel.default = 0.0 : f32, texel.range = [-0.5, 0.5]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %face = gpu.global_id z
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %side = memref.dim %dst, %c2 : !Cube
  %size = func.call @point(%side, %side) : (index, index) -> vector<2xf32>

  // s and t run from -1 to 1 across the face.
  %one = arith.constant dense<1.0> : vector<2xf32>
  %two = arith.constant dense<2.0> : vector<2xf32>
  %doubled = math.fma %here, %two, %one : vector<2xf32>
  %scaled = arith.divf %doubled, %size : vector<2xf32>
  %st = arith.subf %scaled, %one : vector<2xf32>
  %dx = func.call @along(%face, %c0, %st) : (index, index, vector<2xf32>) -> f32
  %dy = func.call @along(%face, %c1, %st) : (index, index, vector<2xf32>) -> f32
  %dz = func.call @along(%face, %c2, %st) : (index, index, vector<2xf32>) -> f32

  // Longitude over 2 pi gives u, and the angle down from straight up over pi gives v.
  %level = vector.from_elements %dx, %dz : vector<2xf32>
  %out = texel.length %level : vector<2xf32>
  %longitude = math.atan2 %dx, %dz : f32
  %down = math.atan2 %out, %dy : f32
  %per_turn = arith.constant 0.15915494 : f32
  %per_half_turn = arith.constant 0.31830989 : f32
  %half = arith.constant 0.5 : f32
  %ahead = arith.addf %half, %turn : f32
  %u = math.fma %longitude, %per_turn, %ahead : f32
  %v = arith.mulf %down, %per_half_turn : f32

  // u wraps around, but v must stay half a texel from the poles.
  %height = memref.dim %src, %c0 : !Panorama
  %height_int = arith.index_cast %height : index to i32
  %rows = arith.sitofp %height_int : i32 to f32
  %north = arith.divf %half, %rows : f32
  %whole = arith.constant 1.0 : f32
  %south = arith.subf %whole, %north : f32
  %inside = texel.clamp %v, %north, %south : f32

  %uv = vector.from_elements %u, %inside : vector<2xf32>
  %color = texel.sample %src, %uv : !Panorama
  memref.store %color, %dst[%face, %y, %x] : !Cube
  return
}
