// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-inline-host,texel-sink-arguments)' | FileCheck %s

// CHECK: func.func private @set(%[[OUT:.*]]: memref<4xf32> {{.*}}, %[[IN:.*]]: memref<f32>
// CHECK-NEXT: %[[V:.*]] = memref.load %[[IN]][]
// CHECK: memref.store %[[V]], %[[OUT]]
// CHECK: texel.dispatch @set(%arg1, %arg0)
func.func private @set(%v: f32, %out: memref<4xf32>) {
  %x = gpu.global_id x
  memref.store %v, %out[%x] : memref<4xf32>
  return
}
func.func @host(%in: memref<f32>, %out: memref<4xf32>) attributes {texel.pipeline} {
  %v = memref.load %in[] : memref<f32>
  func.call @set(%v, %out) : (f32, memref<4xf32>) -> ()
  return
}
