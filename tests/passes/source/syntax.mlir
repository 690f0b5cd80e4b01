// RUN: %opt %s | %opt | FileCheck %s

// CHECK: #texel.image<mode = fetch, format = d32f, edge = wrap, kind = array, filter = nearest>
// CHECK: texel.sample %{{.*}} layer %{{.*}} compare less_equal %{{.*}} offset %{{.*}} grad %{{.*}} bias %{{.*}} min_lod
// CHECK: texel.gather %{{.*}} offsets {{\[}}[0, 1], [2, 3], [-1, 0], [0, 0]] component 2
// CHECK: texel.fetch %{{.*}} level %{{.*}} offset
// CHECK: texel.mix %{{.*}} fastmath<contract> : vector<2xf32>, f32
!Depth = memref<?x?x?xf32, #texel.image<filter = nearest, kind = array, edge = wrap, format = d32f, mode = fetch>>
func.func @k(%image: !Depth, %uv: vector<2xf32>, %i: index, %f: f32, %step: vector<2xi32>) {
  %0 = texel.sample %image, %uv min_lod %f bias %f grad %uv, %uv offset %step compare less_equal %f layer %i : !Depth
  %1 = texel.gather %image, %uv component 2 layer %i offsets [[0, 1], [2, 3], [-1, 0], [0, 0]] : !Depth
  %2 = texel.fetch %image[%i, %i, %i] offset %step level %i : !Depth
  %3 = texel.mix %uv, %uv, %f fastmath<contract> : vector<2xf32>, f32
  return
}
