// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-split-vectors)' | FileCheck %s --implicit-check-not='vector<5x'

// CHECK: scf.for {{.*}} iter_args(%[[FOUR:.*]] = %{{.*}}, %[[REST:.*]] = %arg2) -> (vector<4xf32>, f32)
// CHECK: arith.mulf %[[FOUR]], %[[FOUR]] : vector<4xf32>
// CHECK: arith.mulf %[[REST]], %[[REST]] : f32
// CHECK: %[[PART:.*]] = vector.reduction <add>, %{{.*}}#0
// CHECK: arith.addf %[[PART]], %{{.*}}#1
func.func @k(%out: memref<f32>, %n: index, %f: f32) {
  %c1 = arith.constant 1 : index
  %start = vector.broadcast %f : f32 to vector<5xf32>
  %end = scf.for %i = %c1 to %n step %c1 iter_args(%v = %start) -> vector<5xf32> {
    %square = arith.mulf %v, %v : vector<5xf32>
    scf.yield %square : vector<5xf32>
  }
  %sum = vector.reduction <add>, %end : vector<5xf32> into f32
  memref.store %sum, %out[] : memref<f32>
  return
}
