// Jump flood: the distance from every pixel to the nearest bright one, in ten passes.
//
// Each pixel holds the nearest seed that it knows of, and asks eight others that
// are 512, 256, ... 1 pixels away for theirs.

!In    = memref<?x?xvector<4xf32>, #texel.image>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
!Seeds = memref<?x?xvector<2xf32>, #texel.image<edge = clamp>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

// A bright pixel is its own seed. The others start with one that is far away.
func.func @plant(%src: !In, %seeds: !Seeds, %threshold: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %pixel = memref.load %src[%y, %x] : !In
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : vector<4xf32>
  %luma = texel.dot %pixel, %weights : vector<4xf32>
  %is_bright = arith.cmpf ogt, %luma, %threshold : f32
  %far = arith.constant dense<-1.0e5> : vector<2xf32>
  %seed = arith.select %is_bright, %here, %far : vector<2xf32>
  memref.store %seed, %seeds[%y, %x] : !Seeds
  return
}

func.func @flood(%from: !Seeds, %to: !Seeds, %jump: index) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %endless = arith.constant 1.0e30 : f32
  %nearest, %least = scf.for %i = %c0 to %c9 step %c1
      iter_args(%best = %here, %shortest = %endless) -> (vector<2xf32>, f32) {
    %column = arith.remui %i, %c3 : index
    %row = arith.divui %i, %c3 : index
    %sx = affine.apply affine_map<(i)[at, jump] -> (at + (i - 1) * jump)>(%column)[%x, %jump]
    %sy = affine.apply affine_map<(i)[at, jump] -> (at + (i - 1) * jump)>(%row)[%y, %jump]
    %seed = memref.load %from[%sy, %sx] : !Seeds
    %arm = arith.subf %seed, %here : vector<2xf32>
    %square = texel.dot %arm, %arm : vector<2xf32>
    %is_nearer = arith.cmpf olt, %square, %shortest : f32
    %new_best = arith.select %is_nearer, %seed, %best : vector<2xf32>
    %new_shortest = arith.select %is_nearer, %square, %shortest : f32
    scf.yield %new_best, %new_shortest : vector<2xf32>, f32
  }
  memref.store %nearest, %to[%y, %x] : !Seeds
  return
}

// The seeds glow, and rings `spacing` pixels apart mark the distance.
func.func @draw(%seeds: !Seeds, %dst: !Out, %spacing: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %seed = memref.load %seeds[%y, %x] : !Seeds
  %arm = arith.subf %seed, %here : vector<2xf32>
  %distance = texel.length %arm : vector<2xf32>
  %rings = arith.divf %distance, %spacing : f32
  %phase = texel.fract %rings : f32
  %half = arith.constant 0.5 : f32
  %centred = arith.subf %phase, %half : f32
  %ridge = math.absf %centred : f32
  %wave = arith.addf %ridge, %half : f32
  %decay = arith.constant -0.35 : f32
  %exponent = arith.mulf %rings, %decay : f32
  %fade = math.exp2 %exponent : f32
  %glow = arith.mulf %wave, %fade : f32
  %night = arith.constant dense<[0.03, 0.05, 0.16, 1.0]> : vector<4xf32>
  %amber = arith.constant dense<[1.0, 0.75, 0.35, 1.0]> : vector<4xf32>
  %color = texel.mix %night, %amber, %glow : vector<4xf32>, f32
  memref.store %color, %dst[%y, %x] : !Out
  return
}

func.func @jump_flood(
    %src: !In, %dst: !Out,
    %threshold: f32 {texel.default = 0.85 : f32, texel.range = [0.0, 1.0]},
    %spacing: f32 {texel.default = 12.0 : f32, texel.range = [2.0, 64.0]})
    attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c512 = arith.constant 512 : index
  %height = memref.dim %src, %c0 : !In
  %width = memref.dim %src, %c1 : !In
  %ping = memref.alloc(%height, %width) : !Seeds
  %pong = memref.alloc(%height, %width) : !Seeds
  func.call @plant(%src, %ping, %threshold) : (!In, !Seeds, f32) -> ()
  // The two images swap places after each pass.
  %seeds, %spare = scf.for %i = %c0 to %c10 step %c1 iter_args(%from = %ping, %to = %pong) -> (!Seeds, !Seeds) {
    %jump = arith.shrui %c512, %i : index
    func.call @flood(%from, %to, %jump) : (!Seeds, !Seeds, index) -> ()
    scf.yield %to, %from : !Seeds, !Seeds
  }
  func.call @draw(%seeds, %dst, %spacing) : (!Seeds, !Out, f32) -> ()
  return
}
