// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-lower-host-loops)' | FileCheck %s --check-prefix=LOOPS
// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-lower-host-loops,texel-outline)' | FileCheck %s

// LOOPS: scf.parallel
// LOOPS-NEXT: memref.store
// LOOPS-NOT: linalg

// The fill's loop is a grid, and its view is made in the kernel.
// CHECK: func.func @host_line[[FILL:[0-9]+]](
// CHECK-SAME: texel.name = "m"
// CHECK: memref.subview
// CHECK: gpu.global_id x
// The lone store gets one invocation.
// CHECK: func.func @host_line[[STORE:[0-9]+]](
// CHECK-NOT: gpu.global_id
// CHECK: func.func @host(
// CHECK-NOT: memref.subview
// CHECK: texel.dispatch @host_line[[FILL]](
// CHECK: texel.dispatch @host_line[[STORE]]({{.*}}) grid(%[[ONE:[a-z0-9_]+]], %[[ONE]], %[[ONE]])
func.func @host(%m: memref<8xf32>, %v: f32, %i: index) {
  %half = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  linalg.fill ins(%v : f32) outs(%half : memref<4xf32, strided<[1]>>)
  memref.store %v, %m[%i] : memref<8xf32>
  return
}
