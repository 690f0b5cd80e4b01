// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-wide-integers{target=vulkan1.0})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-wide-integers{target=vulkan1.0 cap=+Int64})" | FileCheck %s --check-prefix=NATIVE

// CHECK: func.func
// CHECK-NOT: i64
// CHECK: scf.while {{.*}} (i32, i32, i32, i32) -> (i32, i32, i32, i32)
// CHECK: arith.mului_extended
// CHECK-NOT: i64
// NATIVE: scf.for
// NATIVE: arith.muli {{.*}} : i64
func.func @k(%a: i32, %out: memref<i32>) {
  %one = arith.constant 1 : i64
  %end = arith.extui %a : i32 to i64
  %product = scf.for %i = %one to %end step %one iter_args(%p = %one) -> i64 : i64 {
    %next = arith.muli %p, %i : i64
    scf.yield %next : i64
  }
  %low = arith.trunci %product : i64 to i32
  memref.store %low, %out[] : memref<i32>
  return
}
