// 3D colour lookup: bakes a teal and orange look into a cube of colours, then samples it.
//
// For a 17x17x17 table of your own: --kernel apply --in table=FILE --set amount=1.

!In    = memref<?x?xvector<4xf32>, #texel.image>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
// Indexed [blue, green, red].
!Table = memref<17x17x17xvector<4xf32>, #texel.image<format = rgba16f, edge = clamp, filter = linear>>

func.func @bake(%table: !Table, %shadows: vector<3xf32>, %lights: vector<3xf32>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %z = gpu.global_id z
  %r = arith.index_cast %x : index to i32
  %g = arith.index_cast %y : index to i32
  %b = arith.index_cast %z : index to i32
  %node = vector.from_elements %r, %g, %b : vector<3xi32>
  %steps = arith.sitofp %node : vector<3xi32> to vector<3xf32>
  %sixteenth = arith.constant dense<0.0625> : vector<3xf32>
  %color = arith.mulf %steps, %sixteenth : vector<3xf32>

  // Each colour's grey part goes halfway to a tone between the two, chosen by its brightness.
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722]> : vector<3xf32>
  %luma = texel.dot %color, %weights : vector<3xf32>
  %tone = texel.mix %shadows, %lights, %luma : vector<3xf32>, f32
  %grey = vector.broadcast %luma : f32 to vector<3xf32>
  %shift = arith.subf %tone, %grey : vector<3xf32>
  %half = arith.constant dense<0.5> : vector<3xf32>
  %toned = math.fma %shift, %half, %color : vector<3xf32>
  %ones = arith.constant dense<1.0> : vector<3xf32>
  %entry = vector.shuffle %toned, %ones [0, 1, 2, 3] : vector<3xf32>, vector<3xf32>
  memref.store %entry, %table[%z, %y, %x] : !Table
  return
}

func.func @apply(%src: !In, %table: !Table, %dst: !Out, %amount: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %rgb = vector.shuffle %pixel, %pixel [0, 1, 2] : vector<4xf32>, vector<4xf32>

  // 0 and 1 lie at the centres of the first and last texels: 0.5 / 17 and 16.5 / 17.
  %first = arith.constant dense<0.029411765> : vector<3xf32>
  %last = arith.constant dense<0.97058824> : vector<3xf32>
  %uvw = texel.mix %first, %last, %rgb : vector<3xf32>
  %found = texel.sample %table, %uvw : !Table

  %looked_up = vector.shuffle %found, %pixel [0, 1, 2, 7] : vector<4xf32>, vector<4xf32>
  %result = texel.mix %pixel, %looked_up, %amount : vector<4xf32>, f32
  memref.store %result, %dst[%y, %x] : !Out
  return
}

func.func @color_lookup(
    %src: !In, %dst: !Out,
    %shadows: vector<3xf32> {texel.default = dense<[0.0, 0.15, 0.25]> : vector<3xf32>, texel.color},
    %lights: vector<3xf32> {texel.default = dense<[1.0, 0.8, 0.35]> : vector<3xf32>, texel.color},
    %amount: f32 {texel.default = 1.0 : f32, texel.range = [0.0, 2.0]})
    attributes {texel.pipeline} {
  %table = memref.alloc() : !Table
  func.call @bake(%table, %shadows, %lights) : (!Table, vector<3xf32>, vector<3xf32>) -> ()
  func.call @apply(%src, %table, %dst, %amount) : (!In, !Table, !Out, f32) -> ()
  return
}
