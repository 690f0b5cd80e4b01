// RUN: %opt %s --pass-pipeline='builtin.module(texel-to-program{mode=b=buffer})' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(texel-to-program,builtin.module(texel-to-spirv))' | FileCheck %s --check-prefix=WHOLE

// One kernel is compiled twice, for two formats; a choice about the program's `b` reaches only the second.
// CHECK: texel.dispatch @set(
// CHECK: texel.dispatch @set_0(
// CHECK: texel.dispatch @set(
// CHECK: module @set attributes {texel.choices = #texel.choices<modes = ["b" = buffer], formats = ["#0" = r8]>
// CHECK: module @set_0 attributes {texel.choices = #texel.choices<modes = ["#0" = buffer, "b" = buffer], formats = ["#0" = r32f]>
// CHECK-SAME: in_pipeline = true
// CHECK-NEXT: func.func @set(

// WHOLE: func.func @host
// WHOLE-COUNT-2: spirv.module
!Image = memref<4xf32, #texel.image>
!Bytes = memref<4xf32, #texel.image<format = r8>>
func.func private @set(%m: !Image) {
  %x = gpu.global_id x
  %one = arith.constant 1.0 : f32
  memref.store %one, %m[%x] : !Image
  return
}
func.func @host(%a: !Bytes, %b: !Image) attributes {texel.pipeline} {
  %view = memref.memory_space_cast %a : !Bytes to !Image
  func.call @set(%view) : (!Image) -> ()
  func.call @set(%b) : (!Image) -> ()
  func.call @set(%view) : (!Image) -> ()
  return
}
