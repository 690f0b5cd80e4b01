// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-allocate-globals)' | FileCheck %s --implicit-check-not=get_global

memref.global "private" @last : memref<2xi32> = dense<7>

// CHECK: func.func @k(%arg0: i32 {{.*}}, %arg1: memref<2xi32> {texel.name = "last"})
// CHECK: memref.store %arg0, %arg1
func.func @k(%v: i32) {
  %c1 = arith.constant 1 : index
  %g = memref.get_global @last : memref<2xi32>
  memref.store %v, %g[%c1] : memref<2xi32>
  return
}

// CHECK: %[[LAST:.*]] = memref.alloc()
// CHECK: scf.parallel
// CHECK: memref.store %c7_i32, %[[LAST]]
// CHECK: texel.dispatch @k(%arg0, %[[LAST]])
