// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-lower-loops)' | FileCheck %s

// CHECK: scf.if
// CHECK: scf.for
// CHECK: memref.load
// CHECK: memref.store
// CHECK: else
// CHECK: scf.for
// CHECK: memref.store
// CHECK-NOT: linalg
func.func @k(%a: memref<4xf32>, %out: memref<4xf32>, %f: f32) {
  %x = gpu.global_id x
  scf.index_switch %x
  case 0 {
    memref.copy %a, %out : memref<4xf32> to memref<4xf32>
    scf.yield
  }
  default {
    linalg.fill ins(%f : f32) outs(%out : memref<4xf32>)
  }
  return
}
