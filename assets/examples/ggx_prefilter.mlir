// Prefiltered environment: each mip level of a cube map is blurred for a rougher GGX surface.
//
// Roughness runs from 0 at level 0 to 1 at the last. The cube_map example makes an input from a panorama.
// Save the result as .ktx2 or .dds, and a renderer finds a glossy reflection with one sample.

!Cube = memref<6x?x?xvector<4xf32>, #texel.image<kind = cube, format = rgba16f>>

// For each face, in the order +X, -X, +Y, -Y, +Z, -Z: where s and t point, and its middle.
memref.global "private" constant @faces : memref<6x3x3xf32> = dense<[
  [[ 0.0, 0.0, -1.0], [0.0, -1.0,  0.0], [ 1.0,  0.0,  0.0]],
  [[ 0.0, 0.0,  1.0], [0.0, -1.0,  0.0], [-1.0,  0.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0,  0.0,  1.0], [ 0.0,  1.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0,  0.0, -1.0], [ 0.0, -1.0,  0.0]],
  [[ 1.0, 0.0,  0.0], [0.0, -1.0,  0.0], [ 0.0,  0.0,  1.0]],
  [[-1.0, 0.0,  0.0], [0.0, -1.0,  0.0], [ 0.0,  0.0, -1.0]]]>

func.func private @float(%number: index) -> f32 {
  %whole = arith.index_cast %number : index to i32
  %float = arith.sitofp %whole : i32 to f32
  return %float : f32
}

// The middle of texel %at, from -1 to 1 across a face.
func.func private @across(%at: index, %side: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %texel = func.call @float(%at) : (index) -> f32
  %doubled = math.fma %texel, %two, %one : f32
  %scaled = arith.divf %doubled, %side : f32
  %centred = arith.subf %scaled, %one : f32
  return %centred : f32
}

// %amount of %axis, added to %point.
func.func private @move(%point: vector<3xf32>, %axis: vector<3xf32>, %amount: f32) -> vector<3xf32> {
  %amounts = vector.broadcast %amount : f32 to vector<3xf32>
  %moved = math.fma %axis, %amounts, %point : vector<3xf32>
  return %moved : vector<3xf32>
}

func.func @filter(%src: !Cube, %dst: !Cube, %roughness: f32, %samples: index) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %face = gpu.global_id z
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %dst_texels = memref.dim %dst, %c2 : !Cube
  %dst_side = func.call @float(%dst_texels) : (index) -> f32
  %src_texels = memref.dim %src, %c2 : !Cube
  %src_side = func.call @float(%src_texels) : (index) -> f32

  // The viewer is taken to look along the normal, which is this texel's direction.
  %faces = memref.get_global @faces : memref<6x3x3xf32>
  %right = vector.load %faces[%face, %c0, %c0] : memref<6x3x3xf32>, vector<3xf32>
  %down = vector.load %faces[%face, %c1, %c0] : memref<6x3x3xf32>, vector<3xf32>
  %middle = vector.load %faces[%face, %c2, %c0] : memref<6x3x3xf32>, vector<3xf32>
  %s = func.call @across(%x, %dst_side) : (index, f32) -> f32
  %t = func.call @across(%y, %dst_side) : (index, f32) -> f32
  %on_row = func.call @move(%middle, %right, %s) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
  %on_face = func.call @move(%on_row, %down, %t) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
  %normal = texel.normalize %on_face : vector<3xf32>
  %sideways = texel.cross %down, %normal : vector<3xf32>
  %tangent = texel.normalize %sideways : vector<3xf32>
  %bitangent = texel.cross %normal, %tangent : vector<3xf32>

  %alpha = arith.mulf %roughness, %roughness : f32
  %alpha2 = arith.mulf %alpha, %alpha : f32
  %count = func.call @float(%samples) : (index) -> f32
  // A source with more texels than this level would alias, and one with under 8x8 has lost its directions.
  %eight = arith.constant 8.0 : f32
  %read_side = arith.maxnumf %dst_side, %eight : f32
  %shrink = arith.divf %src_side, %read_side : f32
  %finest = math.log2 %shrink : f32

  %nothing = arith.constant dense<0.0> : vector<4xf32>
  %sum, %weight = scf.for %i = %c0 to %samples step %c1
      iter_args(%sum_so_far = %nothing, %weight_so_far = %zero) -> (vector<4xf32>, f32) {
    // A half vector by GGX's distribution: cos^2 = (1 - u) / (1 - u + alpha^2 u). It turns by the golden angle.
    %number = func.call @float(%i) : (index) -> f32
    %centre = arith.addf %number, %half : f32
    %u = arith.divf %centre, %count : f32
    %rest = arith.subf %one, %u : f32
    %spread = math.fma %alpha2, %u, %rest : f32
    %cos2 = arith.divf %rest, %spread : f32
    %golden = arith.constant 0.61803399 : f32
    %full_turn = arith.constant 6.2831853 : f32
    %turns = arith.mulf %number, %golden : f32
    %turn = texel.fract %turns : f32
    %centred = arith.subf %turn, %half : f32
    %angle = arith.mulf %centred, %full_turn : f32

    // The light comes from twice as far off the normal.
    %minus_one = arith.negf %one : f32
    %rise = math.fma %cos2, %two, %minus_one : f32
    %sin2 = arith.subf %one, %cos2 : f32
    %product = arith.mulf %cos2, %sin2 : f32
    %root = math.sqrt %product : f32
    %out = arith.mulf %root, %two : f32
    %cos = math.cos %angle : f32
    %sin = math.sin %angle : f32
    %origin = arith.constant dense<0.0> : vector<3xf32>
    %along = func.call @move(%origin, %tangent, %cos) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
    %radial = func.call @move(%along, %bitangent, %sin) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
    %up = func.call @move(%origin, %normal, %rise) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
    %light = func.call @move(%up, %radial, %out) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>

    // A sample stands for 4 pi alpha^2 / (count spread^2) steradians, and a texel for 4 pi / (6 side^2). The
    // source's level where the two match has no noise.
    %six = arith.constant 6.0 : f32
    %faces_each = arith.divf %six, %count : f32
    %scale = math.sqrt %faces_each : f32
    %width = arith.divf %alpha, %spread : f32
    %share = arith.mulf %width, %scale : f32
    %texels = arith.mulf %share, %src_side : f32
    %at_least_one = arith.maxnumf %texels, %one : f32
    %lod = math.log2 %at_least_one : f32
    %radiance = texel.sample %src, %light lod %lod min_lod %finest : !Cube

    %facing = arith.maxnumf %rise, %zero : f32
    %facings = vector.broadcast %facing : f32 to vector<4xf32>
    %more = math.fma %radiance, %facings, %sum_so_far : vector<4xf32>
    %heavier = arith.addf %weight_so_far, %facing : f32
    scf.yield %more, %heavier : vector<4xf32>, f32
  }
  %weights = vector.broadcast %weight : f32 to vector<4xf32>
  %mean = arith.divf %sum, %weights : vector<4xf32>
  memref.store %mean, %dst[%face, %y, %x] : !Cube
  return
}

func.func @ggx_prefilter(
    %src: !Cube {texel.mips},
    %side: index {texel.default = 128 : index, texel.range = [1.0, 512.0]},
    %samples: index {texel.default = 64 : index, texel.range = [2.0, 512.0]}) -> !Cube attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %filtered = memref.alloc(%side, %side) {texel.mips} : !Cube
  %levels = texel.levels %filtered : !Cube
  %last = arith.subi %levels, %c1 : index
  %steps = arith.maxsi %last, %c1 : index
  %range = func.call @float(%steps) : (index) -> f32
  scf.for %level = %c0 to %levels step %c1 {
    %step = func.call @float(%level) : (index) -> f32
    %roughness = arith.divf %step, %range : f32
    // A mirror needs one sample.
    %is_mirror = arith.cmpi eq, %level, %c0 : index
    %needed = arith.select %is_mirror, %c1, %samples : index
    %dst = texel.level %filtered, %level : !Cube
    func.call @filter(%src, %dst, %roughness, %needed) : (!Cube, !Cube, f32, index) -> ()
  }
  return %filtered : !Cube
}
