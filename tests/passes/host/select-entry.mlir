// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry{format=dst=rgba8})' | FileCheck %s

// A kernel that stands alone gets host code.
// CHECK: func.func private @k.launch(%[[DST:.*]]: memref<{{.*}}> {texel.image = #texel.image<format = rgba8>})
// CHECK-SAME: texel.signature = #texel.signature<name = "k"
// CHECK-SAME: name = "dst"
// CHECK-SAME: grid = <argument = 0>
// CHECK-NEXT: texel.dispatch @k(%[[DST]]) :
func.func @k(%dst: memref<4xf32, #texel.image>) {
  %x = gpu.global_id x
  %one = arith.constant 1.0 : f32
  memref.store %one, %dst[%x] : memref<4xf32, #texel.image>
  return
}
