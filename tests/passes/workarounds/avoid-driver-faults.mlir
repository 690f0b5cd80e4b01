// RUN: %opt %s --split-input-file --pass-pipeline="builtin.module(texel-avoid-driver-faults)" | FileCheck %s

// A sum that is only stored stays narrow; a difference that is extended does not.
// CHECK-LABEL: @narrow
// CHECK: arith.addi {{.*}} : i8
// CHECK: %[[WORD:.*]] = arith.subi {{.*}} : i32
// CHECK: texel.instruction {{.*}}%[[WORD]]
func.func @narrow(%a: i8, %b: i8, %bytes: memref<i8>, %out: memref<i32>) {
  %sum = arith.addi %a, %b : i8
  memref.store %sum, %bytes[] : memref<i8>
  %difference = arith.subi %a, %b : i8
  %word = arith.extsi %difference : i8 to i32
  memref.store %word, %out[] : memref<i32>
  return
}

// -----

// CHECK-LABEL: @carried
// CHECK: %[[EITHER:.*]] = arith.ori
// CHECK: arith.extui %[[EITHER]]
// CHECK: texel.instruction
// CHECK: %[[NEXT:.*]] = arith.cmpi ne
// CHECK: scf.yield %[[NEXT]]
func.func @carried(%a: i1, %b: i1, %end: i32, %out: memref<i1>) {
  %one = arith.constant 1 : i32
  %last = scf.for %i = %one to %end step %one iter_args(%now = %a) -> i1 : i32 {
    %either = arith.ori %now, %b : i1
    scf.yield %either : i1
  }
  memref.store %last, %out[] : memref<i1>
  return
}
