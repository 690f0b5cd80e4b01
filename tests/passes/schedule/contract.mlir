// RUN: %opt %s --pass-pipeline='builtin.module(texel-contract)' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(texel-relax{relaxed},texel-contract)' | FileCheck %s --check-prefix=RELAXED

// CHECK: math.fma %arg1, %arg2, %arg1 fastmath<contract>
// CHECK-NOT: math.fma
// RELAXED-COUNT-2: math.fma {{.*}} fastmath<fast>
func.func @k(%out: memref<f32>, %a: f32, %b: f32) {
  %p = arith.mulf %a, %b fastmath<contract> : f32
  %s = arith.addf %p, %a fastmath<contract> : f32
  %q = arith.mulf %s, %b : f32
  %t = arith.addf %q, %a fastmath<contract> : f32
  memref.store %t, %out[] : memref<f32>
  return
}
