// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-allocate-results)' | FileCheck %s

// CHECK: %[[MADE:.*]] = memref.alloc
// CHECK: %[[SECOND:.*]] = memref.alloc
// CHECK: memref.copy %[[MADE]], %[[SECOND]]
// CHECK: %[[THIRD:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[THIRD]]
// CHECK: return %[[MADE]], %[[SECOND]], %[[THIRD]]
func.func @host(%a: memref<8xf32>) -> (memref<8xf32>, memref<8xf32>, memref<8xf32>) {
  %made = memref.alloc() : memref<8xf32>
  return %made, %made, %a : memref<8xf32>, memref<8xf32>, memref<8xf32>
}
