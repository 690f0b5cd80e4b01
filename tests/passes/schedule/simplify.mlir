// RUN: %opt %s --pass-pipeline='builtin.module(%core)' | FileCheck %s

// (i + 3) - 1 and i + 2 are one index, so the input is loaded once. Written memory is loaded twice.
// CHECK: %[[AT:.*]] = arith.addi %arg2, %c2_i32
// CHECK-NEXT: %[[V:.*]] = texel.load %arg0[%[[AT]]]
// CHECK-NEXT: arith.addf %[[V]], %[[V]]
// CHECK-COUNT-2: texel.load %arg1
func.func @k(%a: memref<8xf32>, %out: memref<8xf32>, %i: index) {
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %far = arith.addi %i, %3 : index
  %j = arith.subi %far, %1 : index
  %k = arith.addi %i, %2 : index
  %p = memref.load %a[%j] : memref<8xf32>
  %q = memref.load %a[%k] : memref<8xf32>
  %sum = arith.addf %p, %q : f32
  %old = memref.load %out[%1] : memref<8xf32>
  memref.store %sum, %out[%i] : memref<8xf32>
  %new = memref.load %out[%1] : memref<8xf32>
  %change = arith.subf %new, %old : f32
  memref.store %change, %out[%2] : memref<8xf32>
  return
}
