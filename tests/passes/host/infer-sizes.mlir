// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-infer-sizes)' | FileCheck %s

// The output has two elements fewer than the input, at most.
// CHECK: terms = [<factor = 1>, <argument = 2, factor = -1>], constant = -2, exact = false>]
func.func @host(%in: memref<?xf32>, %weights: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%in, %weights : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}
