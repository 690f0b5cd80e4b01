// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{target=desktop mode=fetch})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{target=vulkan1.0 mode=read})" | FileCheck %s --check-prefix=BARE
// RUN: not %opt %s --pass-pipeline="builtin.module(texel-describe,texel-choose-modes{target=desktop mode=arg1=fetch})" 2>&1 | FileCheck %s --check-prefix=ERROR

!In = memref<4xf32, #texel.image<format = r32f>>
!Out = memref<4xf32, #texel.image<format = r8>>

// A flag for all images passes over the written one; Vulkan 1.0 has no r8 storage image.
// CHECK: texel.image = #texel.image<mode = fetch, format = r32f>{{.*}}texel.image = #texel.image<mode = {{read|buffer}}, format = r8>
// BARE: texel.image = #texel.image<mode = read, format = r32f>{{.*}}texel.image = #texel.image<mode = buffer, format = r8>
func.func @k(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %v = memref.load %src[%x] : !In
  // ERROR: :[[@LINE+1]]:{{.*}} cannot be in fetch mode
  memref.store %v, %dst[%x] : !Out
  return
}
