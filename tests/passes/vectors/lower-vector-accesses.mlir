// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-lower-vector-accesses)' | FileCheck %s

// CHECK: %[[SIZE:.*]] = memref.dim %arg0
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, %arg2, %[[SIZE]]
// CHECK: %[[V:.*]] = memref.load %arg0[%arg2]
// CHECK: %[[FIRST:.*]] = arith.select %[[INSIDE]], %[[V]], %arg3
// CHECK: vector.from_elements %[[FIRST]],
// CHECK-COUNT-2: memref.store
func.func @k(%a: memref<?xf32>, %out: memref<?xf32>, %i: index, %pad: f32) {
  %v = vector.transfer_read %a[%i], %pad : memref<?xf32>, vector<2xf32>
  vector.store %v, %out[%i] : memref<?xf32>, vector<2xf32>
  return
}
