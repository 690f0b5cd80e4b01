// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{target=desktop mode=fetch},texel-lower-sampling{target=desktop})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{target=desktop mode=buffer},texel-lower-sampling{target=desktop})" | FileCheck %s --check-prefix=BUFFER

!In = memref<?x?xf32, #texel.image<format = r8, edge = clamp>>

// OpImageQuerySizeLod, and OpImageSampleExplicitLod with Lod.
// CHECK: texel.image_instruction 103
// CHECK: texel.image_instruction 88 {{.*}} mask 2
// BUFFER-NOT: texel.image_instruction
// BUFFER-COUNT-4: memref.load
// BUFFER-NOT: memref.load
func.func @k(%src: !In, %dst: memref<?xf32>, %uv: vector<2xf32>) {
  %width = texel.size %src, 1 : !In
  %v = texel.sample %src, %uv : !In
  memref.store %v, %dst[%width] : memref<?xf32>
  return
}
