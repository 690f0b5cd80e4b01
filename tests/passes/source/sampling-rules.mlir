// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @k(%image: memref<6x4x4xf32, #texel.image<kind = cube>>, %d: vector<3xf32>, %step: vector<2xi32>) {
  // expected-error @+1 {{takes no offset on a cube}}
  %0 = texel.sample %image, %d offset %step : memref<6x4x4xf32, #texel.image<kind = cube>>
  return
}
// -----
func.func @k(%image: memref<4x4x4xf32, #texel.image<kind = multisample>>, %uv: vector<2xf32>) {
  // expected-error @+1 {{cannot filter a multisampled image}}
  %0 = texel.sample %image, %uv : memref<4x4x4xf32, #texel.image<kind = multisample>>
  return
}
// -----
func.func @k(%image: memref<4x4x4xf32, #texel.image>, %uvw: vector<3xf32>) {
  // expected-error @+1 {{needs a 2D image}}
  %0 = texel.gather %image, %uvw : memref<4x4x4xf32, #texel.image>
  return
}
// -----
func.func @k(%image: memref<4xf32, #texel.image>, %u: f32) {
  // expected-error @+1 {{takes 'lod' or 'grad', not both}}
  %0 = texel.sample %image, %u lod %u grad %u, %u : memref<4xf32, #texel.image>
  return
}
// -----
func.func @k(%image: memref<4xi32, #texel.image>, %u: f32) {
  // expected-error @+1 {{cannot filter integers}}
  %0 = texel.sample %image, %u : memref<4xi32, #texel.image>
  return
}
// -----
// expected-error @+1 {{unknown edge 'repeat'; use one of zero, clamp, wrap, mirror}}
func.func private @k(memref<4xf32, #texel.image<edge = repeat>>)
