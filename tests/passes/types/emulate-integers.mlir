// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-integers{target=vulkan1.0})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-emulate-integers{target=vulkan1.0 cap=+Int16})" | FileCheck %s --check-prefix=SHORT
// RUN: not %opt %s --pass-pipeline="builtin.module(texel-emulate-integers{target=vulkan1.0 unsupported=error})" 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK: func.func
// CHECK-NOT: i8
// CHECK: arith.constant 255 : i32
// CHECK: %[[QUOTIENT:.*]] = arith.divui {{.*}} : i32
// CHECK: arith.shli %[[QUOTIENT]]
// CHECK: arith.shrsi
// CHECK-NOT: i8
// SHORT: arith.divui {{.*}} : i16
func.func @k(%a: i32, %b: i32, %out: memref<i32>) {
  // ERROR: :[[@LINE+1]]:{{.*}} needs Int8
  %p = arith.trunci %a : i32 to i8
  %q = arith.trunci %b : i32 to i8
  %r = arith.divui %p, %q : i8
  %wide = arith.extsi %r : i8 to i32
  memref.store %wide, %out[] : memref<i32>
  return
}
