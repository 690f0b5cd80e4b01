// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe)' | %opt --pass-pipeline='builtin.module(texel-emulate-integers)' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe{target=vulkan1.0})' | %opt --pass-pipeline='builtin.module(texel-emulate-integers)' | FileCheck %s --check-prefix=CHOSEN

// The file's target, or an earlier pass's option, still holds in another process.
// CHECK: spirv.target_env
// CHECK: arith.muli {{.*}} : i16
// CHOSEN: texel.notes = [#texel.note<topic = emulation
// CHOSEN: arith.muli {{.*}} : i32
module attributes {gpu.container_module} {
  gpu.module @kernels attributes {
      spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int16], []>, #spirv.resource_limits<>>} {
    gpu.func @k(%m: memref<i32>) kernel {
      %word = memref.load %m[] : memref<i32>
      %short = arith.trunci %word : i32 to i16
      %square = arith.muli %short, %short : i16
      %wide = arith.extsi %square : i16 to i32
      memref.store %wide, %m[] : memref<i32>
      gpu.return
    }
  }
}
