// RUN: %opt %s --pass-pipeline='builtin.module(texel-specialize{specialize=arg1},texel-simplify)' | FileCheck %s

// CHECK: arith.constant 42 : i32
func.func @k(%out: memref<i32>, %n: i32 {texel.default = 21 : i32}) {
  %twice = arith.addi %n, %n : i32
  memref.store %twice, %out[] : memref<i32>
  return
}
