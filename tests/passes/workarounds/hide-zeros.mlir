// RUN: %opt %s --split-input-file --pass-pipeline="builtin.module(texel-hide-zeros)" | FileCheck %s

// CHECK-LABEL: @literal
// CHECK: %[[HIDDEN:.*]] = arith.select
// CHECK: arith.divf %{{.*}}, %[[HIDDEN]]
// CHECK-NOT: arith.select
func.func @literal(%x: f32, %out: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %quotient = arith.divf %x, %zero : f32
  %product = arith.mulf %quotient, %two : f32
  memref.store %product, %out[] : memref<f32>
  return
}

// -----

// The weight folds as a whole, and only then meets a value that the driver does not know.
// CHECK-LABEL: @counter
// CHECK: %[[STEP:.*]] = arith.sitofp
// CHECK-NEXT: %[[WEIGHT:.*]] = arith.mulf %[[STEP]], %[[STEP]]
// CHECK: %[[HIDDEN:.*]] = arith.select %{{.*}}, %{{.*}}, %[[WEIGHT]]
// CHECK: arith.mulf %{{.*}}, %[[HIDDEN]]
func.func @counter(%x: f32, %out: memref<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  scf.for %i = %c0 to %c4 step %c1 : i32 {
    %step = arith.sitofp %i : i32 to f32
    %weight = arith.mulf %step, %step : f32
    %product = arith.mulf %x, %weight : f32
    memref.store %product, %out[] : memref<f32>
  }
  return
}
