// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{mode=read},texel-lower-sampling,texel-fold-views,texel-pin-index,texel-guard-ranges,texel-lower-images{target=vulkan1.2 cap=+VulkanMemoryModel})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{mode=buffer},texel-lower-sampling,texel-fold-views,texel-pin-index,texel-guard-ranges,texel-lower-images)" | FileCheck %s --check-prefix=BUFFER

!Image = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// OpImageRead with MakeTexelVisible and NonPrivateTexel; OpImageWrite of a rounded value; and of one that the
// format already holds.
// CHECK: texel.image_instruction 98 {{.*}} mask 1536
// CHECK: math.roundeven
// CHECK: texel.image_instruction 99
// CHECK-NOT: math.roundeven
// CHECK: texel.image_instruction 99
// BUFFER: memref.load {{.*}} : memref<?xi32, #spirv.storage_class<StorageBuffer>>
// BUFFER: texel.instruction glsl 64(
// BUFFER-COUNT-2: memref.store {{.*}} : memref<?xi32, #spirv.storage_class<StorageBuffer>>
func.func @k(%src: !Image {texel.coherent}, %squares: !Image, %copy: !Image) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %src[%y, %x] : !Image
  %square = arith.mulf %v, %v : vector<4xf32>
  memref.store %square, %squares[%y, %x] : !Image
  memref.store %v, %copy[%y, %x] : !Image
  return
}
