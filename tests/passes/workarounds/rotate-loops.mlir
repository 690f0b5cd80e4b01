// RUN: %opt %s --pass-pipeline='builtin.module(texel-rotate-loops)' | FileCheck %s

// CHECK: scf.while
// CHECK-NEXT: scf.condition
// CHECK: %[[V:.*]] = memref.load
// CHECK: %[[MORE:.*]] = arith.cmpi
// CHECK: scf.yield %[[V]], %[[MORE]]
func.func @k(%flag: memref<i32>, %out: memref<i32>, %wanted: i32) {
  %seen = scf.while : () -> i32 {
    %v = memref.load %flag[] : memref<i32>
    %more = arith.cmpi ne, %v, %wanted : i32
    scf.condition(%more) %v : i32
  } do {
  ^bb0(%unused: i32):
    scf.yield
  }
  memref.store %seen, %out[] : memref<i32>
  return
}
