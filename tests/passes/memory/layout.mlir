// DEFINE: %{flat} = %core,texel-choose-schedule{coarsen=4x1},texel-map-grid,texel-simplify,texel-hoist-guards{hoist=on},texel-guard-ranges,texel-simplify,texel-flatten,texel-simplify
// RUN: %opt %s --pass-pipeline='builtin.module(%{flat},texel-claim-words,texel-lower-fields)' | FileCheck %s

// CHECK: %arg0: memref<24xi8, #spirv.storage_class<StorageBuffer>>
// CHECK-SAME: memref<i32, #spirv.storage_class<PushConstant>> {texel.field = #texel.field<name = "base_x", source = base>, texel.name = "base_x"}
// CHECK-SAME: memref<i8, #spirv.storage_class<PushConstant>> {texel.field = #texel.field<name = "byte", argument = 1, offset = 8, size = 1>, texel.name = "byte"}
// CHECK-COUNT-4: memref.store {{.*}} {texel.owns_word}
// CHECK: else
// CHECK-NOT: texel.owns_word
func.func @k(%out: memref<3x8xi8>, %byte: i8) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  memref.store %byte, %out[%y, %x] : memref<3x8xi8>
  return
}
