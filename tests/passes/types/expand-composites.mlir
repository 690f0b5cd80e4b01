// RUN: %opt %s --pass-pipeline="builtin.module(texel-expand-composites)" | FileCheck %s

// Each step keeps the narrow type, so that it rounds; fused f32 sums take GLSL's own instruction.
// CHECK: %[[PRODUCTS:.*]] = arith.mulf {{.*}} : vector<2xf16>
// CHECK: vector.extract %[[PRODUCTS]][0]
// CHECK: arith.addf {{.*}} : f16
// CHECK: texel.instruction 148(
// CHECK-NOT: vector.reduction
// CHECK-COUNT-2: arith.maxui
func.func @k(%half: vector<2xf16>, %single: vector<3xf32>, %words: vector<3xi32>) {
  %0 = texel.dot %half, %half : vector<2xf16>
  %1 = texel.dot %single, %single fastmath<contract> : vector<3xf32>
  %2 = vector.reduction <maxui>, %words : vector<3xi32> into i32
  return
}
