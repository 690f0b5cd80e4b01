// Mandelbrot set: a loop that ends at a different time for each pixel.
//
// There is no input, so the picture is 512x512 unless --size says otherwise.

!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// (x, y) as floats.
func.func private @point(%x: index, %y: index) -> vector<2xf32> {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %whole = vector.from_elements %xi, %yi : vector<2xi32>
  %point = arith.sitofp %whole : vector<2xi32> to vector<2xf32>
  return %point : vector<2xf32>
}

func.func @mandelbrot(
    %dst: !Out,
    %centre: vector<2xf32> {texel.default = dense<[-0.7, 0.0]> : vector<2xf32>, texel.range = [-2.0, 2.0]},
    %span: f32 {texel.default = 2.75 : f32, texel.range = [0.001, 4.0]},
    %limit: i32 {texel.default = 100 : i32, texel.range = [1.0, 1000.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %here = func.call @point(%x, %y) : (index, index) -> vector<2xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %dst, %c0 : !Out
  %width = memref.dim %dst, %c1 : !Out
  %size = func.call @point(%width, %height) : (index, index) -> vector<2xf32>

  // The picture is `span` high in the complex plane.
  %minus_half = arith.constant dense<-0.5> : vector<2xf32>
  %offset = math.fma %size, %minus_half, %here : vector<2xf32>
  %rows = vector.extract %size[1] : f32 from vector<2xf32>
  %pitch = arith.divf %span, %rows : f32
  %pitches = vector.broadcast %pitch : f32 to vector<2xf32>
  %scaled = arith.mulf %offset, %pitches : vector<2xf32>
  %c = arith.addf %scaled, %centre : vector<2xf32>

  // z = z^2 + c, until |z|^2 passes 256 or the steps run out.
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %far = arith.constant 256.0 : f32
  %last, %square, %steps = scf.while (%z = %c, %n = %none) : (vector<2xf32>, i32) -> (vector<2xf32>, f32, i32) {
    %z2 = texel.dot %z, %z : vector<2xf32>
    %near = arith.cmpf ole, %z2, %far : f32
    %early = arith.cmpi slt, %n, %limit : i32
    %go_on = arith.andi %near, %early : i1
    scf.condition(%go_on) %z, %z2, %n : vector<2xf32>, f32, i32
  } do {
  ^step(%z: vector<2xf32>, %z2: f32, %n: i32):
    %re, %im = vector.to_elements %z : vector<2xf32>
    %re2 = arith.mulf %re, %re : f32
    %im2 = arith.mulf %im, %im : f32
    %product = arith.mulf %re, %im : f32
    %new_re = arith.subf %re2, %im2 : f32
    %new_im = arith.addf %product, %product : f32
    %squared = vector.from_elements %new_re, %new_im : vector<2xf32>
    %next = arith.addf %squared, %c : vector<2xf32>
    %more = arith.addi %n, %one : i32
    scf.yield %next, %more : vector<2xf32>, i32
  }

  %escaped = arith.cmpf ogt, %square, %far : f32
  %color = scf.if %escaped -> vector<4xf32> {
    // Taking log2(log2(|z|^2)) from the count smooths its bands; three cosines colour it.
    %count = arith.sitofp %steps : i32 to f32
    %log = math.log2 %square : f32
    %loglog = math.log2 %log : f32
    %smooth = arith.subf %count, %loglog : f32
    %smooths = vector.broadcast %smooth : f32 to vector<4xf32>
    %rates = arith.constant dense<[0.2, 0.2, 0.2, 0.0]> : vector<4xf32>
    %phases = arith.constant dense<[3.3, 3.9, 4.4, 0.0]> : vector<4xf32>
    %angles = math.fma %smooths, %rates, %phases : vector<4xf32>
    %waves = math.cos %angles : vector<4xf32>
    %half = arith.constant dense<0.5> : vector<4xf32>
    %shade = math.fma %waves, %half, %half : vector<4xf32>
    scf.yield %shade : vector<4xf32>
  } else {
    %black = arith.constant dense<[0.0, 0.0, 0.0, 1.0]> : vector<4xf32>
    scf.yield %black : vector<4xf32>
  }
  memref.store %color, %dst[%y, %x] : !Out
  return
}
