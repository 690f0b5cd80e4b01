// Bloom: bright light is halved down a pyramid, and added back on the way up.
//
// The function marked texel.pipeline is host code: it allocates images and calls kernels.

!In    = memref<?x?xvector<4xf32>, #texel.image>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
!Level = memref<?x?xvector<4xf32>, #texel.image<format = rgba16f, edge = clamp, filter = linear>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

// The mean of four filtered samples around this invocation's pixel of a grid of %size.
func.func private @soft(%from: !Level, %size: vector<2xf32>) -> vector<4xf32> {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %one = arith.constant dense<1.0> : vector<2xf32>
  %there = arith.addf %here, %one : vector<2xf32>
  %nw = arith.divf %here, %size : vector<2xf32>
  %se = arith.divf %there, %size : vector<2xf32>
  %ne = vector.shuffle %nw, %se [2, 1] : vector<2xf32>, vector<2xf32>
  %sw = vector.shuffle %nw, %se [0, 3] : vector<2xf32>, vector<2xf32>
  %a = texel.sample %from, %nw : !Level
  %b = texel.sample %from, %ne : !Level
  %c = texel.sample %from, %sw : !Level
  %d = texel.sample %from, %se : !Level
  %ab = arith.addf %a, %b : vector<4xf32>
  %cd = arith.addf %c, %d : vector<4xf32>
  %sum = arith.addf %ab, %cd : vector<4xf32>
  %quarter = arith.constant dense<0.25> : vector<4xf32>
  %mean = arith.mulf %sum, %quarter : vector<4xf32>
  return %mean : vector<4xf32>
}

func.func @keep_bright(%src: !In, %bright: !Level, %threshold: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %floor = vector.broadcast %threshold : f32 to vector<4xf32>
  %over = arith.subf %pixel, %floor : vector<4xf32>
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %excess = arith.maxnumf %over, %zero : vector<4xf32>
  memref.store %excess, %bright[%y, %x] : !Level
  return
}

// Adds %from, at any size, to %to. A new image holds zeros, so this also goes down.
func.func @add_scaled(%from: !Level, %to: !Level) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %to, %c0 : !Level
  %width = memref.dim %to, %c1 : !Level
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>
  %added = func.call @soft(%from, %size) : (!Level, vector<2xf32>) -> vector<4xf32>
  %held = memref.load %to[%y, %x] : !Level
  %sum = arith.addf %held, %added : vector<4xf32>
  memref.store %sum, %to[%y, %x] : !Level
  return
}

func.func @compose(%src: !In, %glow: !Level, %dst: !Out, %strength: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %dst, %c0 : !Out
  %width = memref.dim %dst, %c1 : !Out
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>
  %light = func.call @soft(%glow, %size) : (!Level, vector<2xf32>) -> vector<4xf32>
  %none = arith.constant 0.0 : f32
  %strengths = vector.from_elements %strength, %strength, %strength, %none : vector<4xf32>
  %pixel = memref.load %src[%y, %x] : !In
  %result = math.fma %light, %strengths, %pixel : vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}

func.func @bloom(
    %src: !In, %dst: !Out,
    %threshold: f32 {texel.default = 0.7 : f32, texel.range = [0.0, 1.0]},
    %strength: f32 {texel.default = 0.6 : f32, texel.range = [0.0, 3.0]})
    attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h0 = memref.dim %src, %c0 : !In
  %w0 = memref.dim %src, %c1 : !In
  %h1 = arith.ceildivsi %h0, %c2 : index
  %w1 = arith.ceildivsi %w0, %c2 : index
  %h2 = arith.ceildivsi %h1, %c2 : index
  %w2 = arith.ceildivsi %w1, %c2 : index
  %h3 = arith.ceildivsi %h2, %c2 : index
  %w3 = arith.ceildivsi %w2, %c2 : index
  %h4 = arith.ceildivsi %h3, %c2 : index
  %w4 = arith.ceildivsi %w3, %c2 : index
  %bright = memref.alloc(%h0, %w0) : !Level
  %half = memref.alloc(%h1, %w1) : !Level
  %quarter = memref.alloc(%h2, %w2) : !Level
  %eighth = memref.alloc(%h3, %w3) : !Level
  %sixteenth = memref.alloc(%h4, %w4) : !Level

  func.call @keep_bright(%src, %bright, %threshold) : (!In, !Level, f32) -> ()
  func.call @add_scaled(%bright, %half) : (!Level, !Level) -> ()
  func.call @add_scaled(%half, %quarter) : (!Level, !Level) -> ()
  func.call @add_scaled(%quarter, %eighth) : (!Level, !Level) -> ()
  func.call @add_scaled(%eighth, %sixteenth) : (!Level, !Level) -> ()
  func.call @add_scaled(%sixteenth, %eighth) : (!Level, !Level) -> ()
  func.call @add_scaled(%eighth, %quarter) : (!Level, !Level) -> ()
  func.call @add_scaled(%quarter, %half) : (!Level, !Level) -> ()
  func.call @compose(%src, %half, %dst, %strength) : (!In, !Level, !Out, f32) -> ()
  return
}
