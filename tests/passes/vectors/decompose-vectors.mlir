// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-decompose-vectors)' | FileCheck %s --implicit-check-not=vector.mask

// The accumulator comes first, then the rows in order.
// CHECK: %[[M:.*]] = vector.transfer_read %arg0[%arg2, %arg2], %{{.*}}, %[[MASK:[0-9a-z_]*]] :
// CHECK: %[[ROW0:.*]] = vector.extract %[[M]][0]
// CHECK: %[[SUM0:.*]] = arith.addf %[[ROW0]], %arg3
// CHECK: %[[ROW1:.*]] = vector.extract %[[M]][1]
// CHECK: %[[SUM1:.*]] = arith.addf %[[ROW1]], %[[SUM0]]
// CHECK: memref.store %[[SUM1]]
func.func @k(%a: memref<?x?xf32>, %out: memref<vector<3xf32>>, %i: index, %acc: vector<3xf32>) {
  %pad = arith.constant 0.0 : f32
  %mask = vector.create_mask %i, %i : vector<2x3xi1>
  %m = vector.mask %mask { vector.transfer_read %a[%i, %i], %pad : memref<?x?xf32>, vector<2x3xf32> }
      : vector<2x3xi1> -> vector<2x3xf32>
  %sum = vector.multi_reduction <add>, %m, %acc [0] : vector<2x3xf32> to vector<3xf32>
  memref.store %sum, %out[] : memref<vector<3xf32>>
  return
}
