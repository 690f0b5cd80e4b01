// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-plan-memory)' | FileCheck %s

func.func @host(%n: index) attributes {texel.pipeline} {
  // CHECK: memref.alloc(%arg0) {texel.memory = #texel.memory<name = "line[[@LINE+2]]",
  // CHECK-SAME: kind = image, shape = [-1, 4], written = true, format = r16f>}
  %0 = memref.alloc(%n) : memref<?x4xf32, #texel.image<format = r16f>>
  return
}
