// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-lower-reports,texel-guard-loops)' | FileCheck %s

// An assertion flags its site and takes a record. With no run asking for them, there are no loop guards.
// CHECK: texel.role = #texel.role<report>
// CHECK-NOT: loop_budget
// CHECK: scf.for
// CHECK: scf.if
// CHECK: memref.atomic_rmw maxu
// CHECK: memref.atomic_rmw addi
// CHECK-NOT: cf.assert
func.func @k(%n: index, %fine: i1) attributes {texel.grid = [1]} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    cf.assert %fine, "not fine"
  }
  return
}
