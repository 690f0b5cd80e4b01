// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe,texel-inline)' | FileCheck %s

// A helper's early return stays local to it.
// CHECK-NOT: @magnitude
// CHECK: %[[RESULT:.*]] = scf.if
// CHECK: arith.subi
// CHECK: memref.store %[[RESULT]]
func.func private @magnitude(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %n, %zero : i32
  cf.cond_br %negative, ^negate, ^keep
^negate:
  %m = arith.subi %zero, %n : i32
  return %m : i32
^keep:
  return %n : i32
}
func.func @k(%out: memref<i32>, %n: i32) {
  %m = func.call @magnitude(%n) : (i32) -> i32
  memref.store %m, %out[] : memref<i32>
  return
}
