// RUN: %opt %s --pass-pipeline="builtin.module(texel-expand-maths)" | FileCheck %s

func.func @k(%a: i32, %b: i32, %x: f32, %y: f32, %p: i1, %q: i1) {
  // Vulkan leaves a signed remainder of negative numbers undefined.
  // CHECK: arith.remui
  // CHECK-NOT: arith.remsi
  %0 = arith.remsi %a, %b : i32
  // CHECK: arith.xori {{.*}} : i1
  %1 = arith.addi %p, %q : i1
  // NMax, then FMax.
  // CHECK-NEXT: texel.instruction glsl 80(
  // CHECK-NEXT: texel.instruction glsl 40(
  %2 = arith.maxnumf %x, %y : f32
  %3 = arith.maximumf %x, %y fastmath<nnan, nsz> : f32
  // A clamp between constants is NClamp, and its power needs no case for a negative base.
  // CHECK: %[[BASE:.*]] = texel.instruction glsl 81(
  // CHECK-NEXT: math.log2 %[[BASE]]
  // CHECK-NOT: math.floor
  %low = arith.constant 0.25 : f32
  %high = arith.constant 1.0 : f32
  %4 = arith.maxnumf %x, %low : f32
  %5 = arith.minnumf %4, %high : f32
  %6 = math.powf %5, %y : f32
  return
}
