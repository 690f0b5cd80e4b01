// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-floats{target=vulkan1.0})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-floats{target=vulkan1.0 cap=+Float16})" | FileCheck %s --check-prefix=NATIVE

// The conversion and the sum each round; the negation has no need to.
// CHECK: func.func
// CHECK-NOT: f16
// CHECK: math.roundeven
// CHECK: arith.addf {{.*}} : f32
// CHECK: math.roundeven
// CHECK: %[[NEGATED:.*]] = arith.negf
// CHECK-NEXT: memref.store %[[NEGATED]]
// NATIVE: arith.addf {{.*}} : f16
func.func @k(%x: f32, %out: memref<f32>) {
  %half = arith.truncf %x : f32 to f16
  %sum = arith.addf %half, %half : f16
  %negated = arith.negf %sum : f16
  %wide = arith.extf %negated : f16 to f32
  memref.store %wide, %out[] : memref<f32>
  return
}
