// RUN: %opt %s --pass-pipeline='builtin.module(texel-resolve-memrefs)' | FileCheck %s

// CHECK: arith.select {{.*}} : i32
// CHECK: scf.if
// CHECK-NEXT: memref.load %arg0
// CHECK: else
// CHECK-NEXT: memref.load %arg1
func.func @k(%a: memref<f32>, %b: memref<f32>, %out: memref<f32>, %first: i1) {
  %m = arith.select %first, %a, %b : memref<f32>
  %v = memref.load %m[] : memref<f32>
  memref.store %v, %out[] : memref<f32>
  return
}
