// Sobel edges: how steeply each colour channel changes.
//
// A private function is a helper, which the compiler inlines.

!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// a + 2b + c
func.func private @smooth(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<4xf32> {
  %ab = arith.addf %a, %b : vector<4xf32>
  %bc = arith.addf %b, %c : vector<4xf32>
  %sum = arith.addf %ab, %bc : vector<4xf32>
  return %sum : vector<4xf32>
}

func.func @sobel(%src: !In, %dst: !Out, %gain: f32 {texel.default = 0.8 : f32, texel.range = [0.0, 4.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %left = arith.subi %x, %c1 : index
  %right = arith.addi %x, %c1 : index
  %up = arith.subi %y, %c1 : index
  %down = arith.addi %y, %c1 : index

  %nw = memref.load %src[%up, %left] : !In
  %n = memref.load %src[%up, %x] : !In
  %ne = memref.load %src[%up, %right] : !In
  %w = memref.load %src[%y, %left] : !In
  %e = memref.load %src[%y, %right] : !In
  %sw = memref.load %src[%down, %left] : !In
  %s = memref.load %src[%down, %x] : !In
  %se = memref.load %src[%down, %right] : !In

  %west = func.call @smooth(%nw, %w, %sw) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %east = func.call @smooth(%ne, %e, %se) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %north = func.call @smooth(%nw, %n, %ne) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %south = func.call @smooth(%sw, %s, %se) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %gx = arith.subf %east, %west : vector<4xf32>
  %gy = arith.subf %south, %north : vector<4xf32>

  // gain * sqrt(gx^2 + gy^2), made opaque.
  %gx2 = arith.mulf %gx, %gx : vector<4xf32>
  %square = math.fma %gy, %gy, %gx2 : vector<4xf32>
  %slope = math.sqrt %square : vector<4xf32>
  %gains = vector.broadcast %gain : f32 to vector<4xf32>
  %edges = arith.mulf %slope, %gains : vector<4xf32>
  %one = arith.constant 1.0 : f32
  %result = vector.insert %one, %edges[3] : f32 into vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}
