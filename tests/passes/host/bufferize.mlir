// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-bufferize)' | FileCheck %s --implicit-check-not=tensor --implicit-check-not=memref.copy

// The argument is not written, and the second operation works in place.
// CHECK: func.func @host(%[[A:.*]]: memref<8xf32>
// CHECK: %[[NEW:.*]] = memref.alloc()
// CHECK: linalg.exp ins(%[[A]] : {{.*}}) outs(%[[NEW]] :
// CHECK: linalg.add ins(%[[NEW]], %[[A]] : {{.*}}) outs(%[[NEW]] :
// CHECK: return %[[NEW]]
func.func @host(%a: tensor<8xf32>) -> tensor<8xf32> {
  %b = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %c = linalg.add ins(%b, %a : tensor<8xf32>, tensor<8xf32>) outs(%b : tensor<8xf32>) -> tensor<8xf32>
  return %c : tensor<8xf32>
}
