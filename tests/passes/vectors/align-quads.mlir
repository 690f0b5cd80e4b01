// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-lower-vector-accesses,texel-fold-views,texel-pin-index,texel-simplify,texel-align-quads)' | FileCheck %s

// CHECK: arith.andi %{{.*}}, %c3_i32
// CHECK: scf.if
// CHECK-COUNT-4: texel.store
// CHECK: } else {
// CHECK-COUNT-4: texel.store
// CHECK: } {texel.aligned_rows = array<i32: 0, 1>}
func.func @k(%out: memref<?x?xf32>, %row: index, %v: vector<4xf32>) {
  %c4 = arith.constant 4 : index
  vector.store %v, %out[%row, %c4] : memref<?x?xf32>, vector<4xf32>
  return
}
