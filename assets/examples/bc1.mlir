// BC1 compressor: each 4x4 block becomes two colours and a line between them. Save it as .dds or .ktx2.

!In     = memref<?x?xvector<3xf32>, #texel.image<format = rgba8, edge = clamp>>
!Blocks = memref<?x?xvector<2xi32>, #texel.image<format = rg32ui>>
!Rgb    = vector<3xf32>

// Texel i of a block, row by row. Past the picture's edge, its last texels repeat.
func.func private @texel(%src: !In, %i: index) -> !Rgb {
  %c4 = arith.constant 4 : index
  %block_x = gpu.global_id x
  %block_y = gpu.global_id y
  %left = arith.muli %block_x, %c4 : index
  %top = arith.muli %block_y, %c4 : index
  %column = arith.remui %i, %c4 : index
  %row = arith.divui %i, %c4 : index
  %x = arith.addi %left, %column : index
  %y = arith.addi %top, %row : index
  %color = memref.load %src[%y, %x] : !In
  return %color : !Rgb
}

// The point at t along a line, rounded to 5, 6 and 5 bits: its code, and the colour that the code stands for.
func.func private @endpoint(%mean: !Rgb, %axis: !Rgb, %t: f32) -> (i32, !Rgb) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %steps = arith.constant dense<[31.0, 63.0, 31.0]> : !Rgb
  %places = arith.constant dense<[2048.0, 32.0, 1.0]> : !Rgb
  %ts = vector.broadcast %t : f32 to !Rgb
  %point = math.fma %axis, %ts, %mean : !Rgb
  %within = texel.clamp %point, %zero, %one : !Rgb, f32
  %scaled = arith.mulf %within, %steps : !Rgb
  %fields = math.roundeven %scaled : !Rgb
  %packed = texel.dot %fields, %places : !Rgb
  %code = arith.fptoui %packed : f32 to i32
  %color = arith.divf %fields, %steps : !Rgb
  return %code, %color : i32, !Rgb
}

// With texel.encodes, the output has a quarter of the input's width and height, and shows decoded.
func.func @bc1(%src: !In, %blocks: !Blocks {texel.encodes = "bc1"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %tiny = arith.constant 1.0e-20 : f32
  %black = arith.constant dense<0.0> : !Rgb
  %sixteenth = arith.constant dense<0.0625> : !Rgb

  %total = scf.for %i = %c0 to %c16 step %c1 iter_args(%sum = %black) -> !Rgb {
    %color = func.call @texel(%src, %i) : (!In, index) -> !Rgb
    %more = arith.addf %sum, %color : !Rgb
    scf.yield %more : !Rgb
  }
  %mean = arith.mulf %total, %sixteenth : !Rgb

  // The colours spread most along the sum of their offsets, each turned to point the same way.
  %axis = scf.for %i = %c0 to %c16 step %c1 iter_args(%sum = %black) -> !Rgb {
    %color = func.call @texel(%src, %i) : (!In, index) -> !Rgb
    %offset = arith.subf %color, %mean : !Rgb
    %agreement = texel.dot %offset, %sum : !Rgb
    %opposed = arith.cmpf olt, %agreement, %zero : f32
    %turned = arith.negf %offset : !Rgb
    %aligned = arith.select %opposed, %turned, %offset : !Rgb
    %more = arith.addf %sum, %aligned : !Rgb
    scf.yield %more : !Rgb
  }
  %square = texel.dot %axis, %axis : !Rgb
  %axis_scale = arith.maxnumf %square, %tiny : f32

  // The line ends at the outermost colours.
  %low, %high = scf.for %i = %c0 to %c16 step %c1 iter_args(%least = %zero, %most = %zero) -> (f32, f32) {
    %color = func.call @texel(%src, %i) : (!In, index) -> !Rgb
    %offset = arith.subf %color, %mean : !Rgb
    %along = texel.dot %offset, %axis : !Rgb
    %t = arith.divf %along, %axis_scale : f32
    %lower = arith.minnumf %least, %t : f32
    %higher = arith.maxnumf %most, %t : f32
    scf.yield %lower, %higher : f32, f32
  }
  %code_a, %color_a = func.call @endpoint(%mean, %axis, %low) : (!Rgb, !Rgb, f32) -> (i32, !Rgb)
  %code_b, %color_b = func.call @endpoint(%mean, %axis, %high) : (!Rgb, !Rgb, f32) -> (i32, !Rgb)

  // The greater code goes first, which selects four colours and no transparency.
  %in_order = arith.cmpi ugt, %code_a, %code_b : i32
  %first = arith.maxui %code_a, %code_b : i32
  %second = arith.minui %code_a, %code_b : i32
  %from = arith.select %in_order, %color_a, %color_b : !Rgb
  %to = arith.select %in_order, %color_b, %color_a : !Rgb
  %line = arith.subf %to, %from : !Rgb
  %length = texel.dot %line, %line : !Rgb
  %line_scale = arith.maxnumf %length, %tiny : f32

  // Each texel takes the nearest of four places, which are numbered 0, 2, 3, 1 along the line.
  %none = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %mask = arith.constant 3 : i32
  %numbers = arith.constant 0x78 : i32
  %three = arith.constant 3.0 : f32
  %indices = scf.for %i = %c0 to %c16 step %c1 iter_args(%bits = %none) -> i32 {
    %color = func.call @texel(%src, %i) : (!In, index) -> !Rgb
    %offset = arith.subf %color, %from : !Rgb
    %along = texel.dot %offset, %line : !Rgb
    %t = arith.divf %along, %line_scale : f32
    %thirds = arith.mulf %t, %three : f32
    %within = texel.clamp %thirds, %zero, %three : f32
    %nearest = math.roundeven %within : f32
    %place = arith.fptoui %nearest : f32 to i32
    %place_bit = arith.muli %place, %two : i32
    %shifted = arith.shrui %numbers, %place_bit : i32
    %number = arith.andi %shifted, %mask : i32
    %texel = arith.index_cast %i : index to i32
    %texel_bit = arith.muli %texel, %two : i32
    %placed = arith.shli %number, %texel_bit : i32
    %more = arith.ori %bits, %placed : i32
    scf.yield %more : i32
  }

  %sixteen = arith.constant 16 : i32
  %upper = arith.shli %second, %sixteen : i32
  %endpoints = arith.ori %first, %upper : i32
  %block = vector.from_elements %endpoints, %indices : vector<2xi32>
  %x = gpu.global_id x
  %y = gpu.global_id y
  memref.store %block, %blocks[%y, %x] : !Blocks
  return
}
