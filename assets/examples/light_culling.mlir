// Light culling: each tile lists the lights that reach it, and only the lit tiles are shaded.
//
// One pass counts those tiles, and the next launches that many workgroups: an indirect dispatch, with no trip to
// the CPU. The view is flat, with x and y in picture heights.

!Color  = memref<?x?xvector<4xf32>, #texel.image>
!Depth  = memref<?x?xf32, #texel.image<edge = clamp>>
!Out    = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
!Lights = memref<?xvector<4xf32>>
!Lists  = memref<?x?x?xi32>
// Of each lit tile: its column, its row, and how many lights its list has.
!Tiles  = memref<?xvector<4xi32>>

module attributes {gpu.container_module} {

// Scatters the lights in a unit cube, and moves them into the view. The last lane is the radius.
func.func @place(%lights: !Lights, %view: vector<4x4xf32>, %radius: f32) {
  %i = gpu.global_id x
  %whole = arith.index_cast %i : index to i32
  %number = arith.sitofp %whole : i32 to f32
  %numbers = vector.broadcast %number : f32 to vector<4xf32>
  %strides = arith.constant dense<[0.8191725, 0.6710436, 0.5497005, 0.0]> : vector<4xf32>
  %far = arith.mulf %numbers, %strides : vector<4xf32>
  %inside = texel.fract %far : vector<4xf32>
  %one = arith.constant 1.0 : f32
  %point = vector.insert %one, %inside[3] : f32 into vector<4xf32>
  %seen = texel.matmul %view, %point : vector<4x4xf32>, vector<4xf32>
  %light = vector.insert %radius, %seen[3] : f32 into vector<4xf32>
  memref.store %light, %lights[%i] : !Lights
  return
}

// A workgroup is a tile. Its invocations find the tile's box, and then test a light each.
func.func @cull(%depth: !Depth, %lights: !Lights, %lists: !Lists, %tiles: !Tiles, %lit: memref<i32>,
                %pixel_size: f32) attributes {texel.grid = "depth", texel.workgroup = [16, 8]} {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %tile_x = gpu.block_id x
  %tile_y = gpu.block_id y
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c128 = arith.constant 128 : index
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %z = memref.load %depth[%y, %x] : !Depth
  %near = gpu.all_reduce minnumf %z uniform {} : (f32) -> f32
  %far = gpu.all_reduce maxnumf %z uniform {} : (f32) -> f32
  %column = arith.index_cast %tile_x : index to i32
  %row = arith.index_cast %tile_y : index to i32
  %tile = vector.from_elements %column, %row : vector<2xi32>
  %place = arith.sitofp %tile : vector<2xi32> to vector<2xf32>
  %pixels = arith.constant dense<[16.0, 8.0]> : vector<2xf32>
  %pixel_sizes = vector.broadcast %pixel_size : f32 to vector<2xf32>
  %size = arith.mulf %pixels, %pixel_sizes : vector<2xf32>
  %first = arith.mulf %place, %size : vector<2xf32>
  %last = arith.addf %first, %size : vector<2xf32>
  %depths = vector.from_elements %near, %far : vector<2xf32>
  %low = vector.shuffle %first, %depths [0, 1, 2] : vector<2xf32>, vector<2xf32>
  %high = vector.shuffle %last, %depths [0, 1, 3] : vector<2xf32>, vector<2xf32>

  %thread_x = gpu.thread_id x
  %thread_y = gpu.thread_id y
  %above = arith.muli %thread_y, %c16 : index
  %thread = arith.addi %above, %thread_x : index
  %is_first = arith.cmpi eq, %thread, %c0 : index
  %length = memref.alloc() : memref<i32, #gpu.address_space<workgroup>>
  scf.if %is_first {
    memref.store %none, %length[] : memref<i32, #gpu.address_space<workgroup>>
  }
  gpu.barrier
  %light_count = memref.dim %lights, %c0 : !Lights
  scf.for %batch = %c0 to %light_count step %c128 {
    // Past the last light the load gives zero, and a radius of zero reaches nothing.
    %i = arith.addi %batch, %thread : index
    %light = memref.load %lights[%i] : !Lights
    %centre = vector.shuffle %light, %light [0, 1, 2] : vector<4xf32>, vector<4xf32>
    %radius = vector.extract %light[3] : f32 from vector<4xf32>
    %nearest = texel.clamp %centre, %low, %high : vector<3xf32>
    %gap = arith.subf %centre, %nearest : vector<3xf32>
    %distance = texel.length %gap : vector<3xf32>
    %reaches = arith.cmpf olt, %distance, %radius : f32

    // Compaction: a subgroup takes room for all its lights with one atomic, and a scan gives each its slot.
    %wanted = arith.extui %reaches : i1 to i32
    %before = texel.subgroup_scan add %wanted exclusive : i32
    %total = gpu.subgroup_reduce add %wanted : (i32) -> i32
    %leads = texel.subgroup_elect
    %taken = scf.if %leads -> i32 {
      %old = memref.atomic_rmw addi %total, %length[] : (i32, memref<i32, #gpu.address_space<workgroup>>) -> i32
      scf.yield %old : i32
    } else {
      scf.yield %none : i32
    }
    %start = gpu.subgroup_broadcast %taken, first_active_lane : i32
    scf.if %reaches {
      %position = arith.addi %start, %before : i32
      %slot = arith.index_cast %position : i32 to index
      %number = arith.index_cast %i : index to i32
      memref.store %number, %lists[%tile_y, %tile_x, %slot] : !Lists
    }
  }
  gpu.barrier

  %count = memref.load %length[] : memref<i32, #gpu.address_space<workgroup>>
  %is_lit = arith.cmpi sgt, %count, %none : i32
  %reports = arith.andi %is_first, %is_lit : i1
  scf.if %reports {
    %position = memref.atomic_rmw addi %one, %lit[] : (i32, memref<i32>) -> i32
    %slot = arith.index_cast %position : i32 to index
    %entry = vector.from_elements %column, %row, %count, %none : vector<4xi32>
    memref.store %entry, %tiles[%slot] : !Tiles
  }
  return
}

func.func @dim(%src: !Color, %dst: !Out, %ambient: vector<4xf32>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %albedo = memref.load %src[%y, %x] : !Color
  %dimmed = arith.mulf %albedo, %ambient : vector<4xf32>
  memref.store %dimmed, %dst[%y, %x] : !Out
  return
}

gpu.module @tiled {
  // A workgroup takes one of the lit tiles.
  gpu.func @shade(%src: !Color, %depth: !Depth, %lights: !Lights, %lists: !Lists, %tiles: !Tiles,
                  %dst: !Out, %ambient: vector<4xf32>, %pixel_size: f32) kernel {
    %slot = gpu.block_id x
    %thread_x = gpu.thread_id x
    %thread_y = gpu.thread_id y
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %listed = memref.load %tiles[%slot] : !Tiles
    %tile = vector.shuffle %listed, %listed [0, 1] : vector<4xi32>, vector<4xi32>
    %tile_size = arith.constant dense<[16, 8]> : vector<2xi32>
    %corner = arith.muli %tile, %tile_size : vector<2xi32>
    %thread = vector.from_elements %thread_x, %thread_y : vector<2xindex>
    %offset = arith.index_cast %thread : vector<2xindex> to vector<2xi32>
    %pixel = arith.addi %corner, %offset : vector<2xi32>
    %pixel_indices = arith.index_cast %pixel : vector<2xi32> to vector<2xindex>
    %x, %y = vector.to_elements %pixel_indices : vector<2xindex>
    %tile_indices = arith.index_cast %tile : vector<2xi32> to vector<2xindex>
    %tile_x, %tile_y = vector.to_elements %tile_indices : vector<2xindex>

    %place = arith.sitofp %pixel : vector<2xi32> to vector<2xf32>
    %pixel_sizes = vector.broadcast %pixel_size : f32 to vector<2xf32>
    %flat = arith.mulf %place, %pixel_sizes : vector<2xf32>
    %z = memref.load %depth[%y, %x] : !Depth
    %zs = vector.broadcast %z : f32 to vector<2xf32>
    %point = vector.shuffle %flat, %zs [0, 1, 2] : vector<2xf32>, vector<2xf32>

    %count = vector.extract %listed[2] : i32 from vector<4xi32>
    %end = arith.index_cast %count : i32 to index
    %received = scf.for %entry = %c0 to %end step %c1 iter_args(%so_far = %ambient) -> vector<4xf32> {
      %number = memref.load %lists[%tile_y, %tile_x, %entry] : !Lists
      %i = arith.index_cast %number : i32 to index
      %light = memref.load %lights[%i] : !Lights
      %centre = vector.shuffle %light, %light [0, 1, 2] : vector<4xf32>, vector<4xf32>
      %radius = vector.extract %light[3] : f32 from vector<4xf32>
      %gap = arith.subf %centre, %point : vector<3xf32>
      %distance = texel.length %gap : vector<3xf32>
      %zero = arith.constant 0.0 : f32
      %inside = arith.subf %radius, %distance : f32
      %strength = texel.smoothstep %zero, %radius, %inside : f32

      %as_float = arith.sitofp %number : i32 to f32
      %numbers = vector.broadcast %as_float : f32 to vector<4xf32>
      %hues = arith.constant dense<[0.375, 0.59375, 0.828125, 0.0]> : vector<4xf32>
      %turned = arith.mulf %numbers, %hues : vector<4xf32>
      %tint = texel.fract %turned : vector<4xf32>
      %bright = arith.addf %tint, %tint : vector<4xf32>
      %strengths = vector.broadcast %strength : f32 to vector<4xf32>
      %more = math.fma %bright, %strengths, %so_far : vector<4xf32>
      scf.yield %more : vector<4xf32>
    }
    %albedo = memref.load %src[%y, %x] : !Color
    %shaded = arith.mulf %albedo, %received : vector<4xf32>
    memref.store %shaded, %dst[%y, %x] : !Out
    gpu.return
  }
}

func.func @light_culling(
    %src: !Color, %depth: !Depth, %dst: !Out,
    %light_count: index {texel.default = 96 : index, texel.range = [0.0, 512.0]},
    %radius: f32 {texel.default = 0.14 : f32, texel.range = [0.01, 0.5]},
    %view: vector<4x4xf32> {texel.default = dense<[[1.0, 0.25, 0.0, -0.125], [-0.25, 1.0, 0.0, 0.125],
                                                   [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]> : vector<4x4xf32>})
    attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %height = memref.dim %depth, %c0 : !Depth
  %width = memref.dim %depth, %c1 : !Depth
  %rows = arith.ceildivsi %height, %c8 : index
  %columns = arith.ceildivsi %width, %c16 : index
  %tile_count = arith.muli %rows, %columns : index
  %whole_height = arith.index_cast %height : index to i32
  %pixels = arith.sitofp %whole_height : i32 to f32
  %one = arith.constant 1.0 : f32
  %pixel_size = arith.divf %one, %pixels : f32
  %ambient = arith.constant dense<[0.25, 0.25, 0.3, 1.0]> : vector<4xf32>

  %lights = memref.alloc(%light_count) : !Lights
  %lists = memref.alloc(%rows, %columns, %light_count) : !Lists
  %tiles = memref.alloc(%tile_count) : !Tiles
  %lit = memref.alloc() : memref<i32>
  func.call @place(%lights, %view, %radius) : (!Lights, vector<4x4xf32>, f32) -> ()
  func.call @cull(%depth, %lights, %lists, %tiles, %lit, %pixel_size)
      : (!Depth, !Lights, !Lists, !Tiles, memref<i32>, f32) -> ()
  func.call @dim(%src, %dst, %ambient) : (!Color, !Out, vector<4xf32>) -> ()

  %lit_count = memref.load %lit[] : memref<i32>
  %workgroups = arith.index_cast %lit_count : i32 to index
  gpu.launch_func @tiled::@shade blocks in (%workgroups, %c1, %c1) threads in (%c16, %c8, %c1)
      args(%src : !Color, %depth : !Depth, %lights : !Lights, %lists : !Lists, %tiles : !Tiles,
           %dst : !Out, %ambient : vector<4xf32>, %pixel_size : f32)
  return
}

}
