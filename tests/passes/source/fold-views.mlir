// RUN: %opt %s --pass-pipeline='builtin.module(%core)' | FileCheck %s

// The view's range is tested here; the whole memref's rule stays on the load.
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, %arg2, %c2_i32
// CHECK: %[[AT:.*]] = arith.addi %arg2, %c5_i32
// CHECK: %[[V:.*]] = texel.load %arg0[%[[AT]]] edge "zero"
// CHECK: arith.select %[[INSIDE]], %[[V]]
// CHECK: texel.store {{.*}} guarded
func.func @k(%a: memref<8xf32>, %out: memref<f32>, %i: index) {
  %w = memref.subview %a[5] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 5>>
  %v = memref.load %w[%i] : memref<2xf32, strided<[1], offset: 5>>
  memref.store %v, %out[] : memref<f32>
  return
}
