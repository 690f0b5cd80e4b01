// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-inline-host,texel-pass-levels)' | FileCheck %s

// CHECK: func.func @clear(%{{.*}}, %[[LEVEL:arg1]]:
// CHECK-NOT: texel.level
// CHECK: memref.store %{{.*}}, %[[LEVEL]]
// CHECK: %[[CHOSEN:.*]] = scf.if
// CHECK-NEXT: texel.level %arg0
// CHECK: texel.dispatch @clear(%arg0, %[[CHOSEN]])
!I = memref<?xf32, #texel.image>
func.func @clear(%chain: !I) {
  %x = gpu.global_id x
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %half = texel.level %chain, %c1 : !I
  memref.store %zero, %half[%x] : !I
  return
}
func.func @effect(%dst: !I {texel.mips}) attributes {texel.pipeline} {
  func.call @clear(%dst) : (!I) -> ()
  return
}
