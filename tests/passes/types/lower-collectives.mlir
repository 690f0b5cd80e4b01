// RUN: %opt %s --pass-pipeline="builtin.module(texel-lower-collectives{target=vulkan1.1 cap=+GroupNonUniformArithmetic})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-lower-collectives{target=vulkan1.0})" | FileCheck %s --check-prefix=SHARED
// RUN: not %opt %s --pass-pipeline="builtin.module(texel-lower-collectives{target=vulkan1.0 unsupported=error})" 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK: %[[WORD:.*]] = arith.extsi {{.*}} : i8 to i32
// CHECK: gpu.subgroup_reduce maxui %[[WORD]] : (i32) -> i32
// SHARED: memref.alloc() {{.*}}xi8, #spirv.storage_class<Workgroup>>
// SHARED: gpu.barrier
// SHARED: arith.maxui
// SHARED: gpu.barrier
func.func @k(%byte: i8) {
  // ERROR: :[[@LINE+1]]:{{.*}} needs GroupNonUniformArithmetic
  %greatest = gpu.subgroup_reduce maxui %byte : (i8) -> i8
  return
}
