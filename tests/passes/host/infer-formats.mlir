// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry{format=a=r8 format=b=r8},texel-inline-host,texel-infer-formats)' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry{format=a=r8},texel-inline-host,texel-infer-formats)' --verify-diagnostics

!Image = memref<4xf32, #texel.image>
func.func private @set(%m: !Image, %v: f32) {
  %x = gpu.global_id x
  memref.store %v, %m[%x] : !Image
  return
}
func.func @host(%a: !Image, %b: !Image, %first: i1, %v: f32) attributes {texel.pipeline} {
  // expected-error @+1 {{this stands for images of both r32f and r8}}
  %m = arith.select %first, %a, %b : !Image
  // CHECK: texel.dispatch @set({{.*}}) formats [#texel.image<format = r8>, #texel.image]
  func.call @set(%m, %v) : (!Image, f32) -> ()
  return
}
