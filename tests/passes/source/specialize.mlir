// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-specialize{specialize=n},texel-simplify)' --verify-diagnostics
// RUN: %texel compile %s --specialize n --set n=21 | FileCheck %s

// CHECK: OpStore %{{.*}} %uint_42
// expected-error @+1 {{--specialize needs a value for 'n'}}
func.func @k(%out: memref<i32>, %n: i32) {
  %twice = arith.addi %n, %n : i32
  memref.store %twice, %out[] : memref<i32>
  return
}
