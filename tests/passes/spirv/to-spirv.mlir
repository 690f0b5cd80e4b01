// RUN: %opt %s --pass-pipeline='builtin.module(texel-to-spirv{target=vulkan1.0 mode=src=fetch})' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// Stock MLIR serialises the module inside, and Texel finishes its marked calls.
// RUN: sed '1d;/^}$/d' %t.mlir | mlir-translate --no-implicit-module --serialize-spirv -o %t.spv
// RUN: %texel compile %t.mlir | FileCheck %s --check-prefix=FINISHED

// CHECK: spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []>
// CHECK: spirv.GlobalVariable @src bind(0, 0)
// CHECK: spirv.GlobalVariable @dst bind(0, 1) {non_readable, restrict}
// CHECK: spirv.FMul {{.*}} {no_contraction}
// CHECK: spirv.ImageWrite

// FINISHED-NOT: Linkage
// FINISHED: OpImageFetch {{.*}} Lod
// FINISHED-NOT: OpFunctionCall
!Image = memref<?x?xvector<4xf32>, #texel.image>
func.func @square(%src: !Image, %dst: !Image) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %src[%y, %x] : !Image
  %r = arith.mulf %v, %v : vector<4xf32>
  memref.store %r, %dst[%y, %x] : !Image
  return
}
