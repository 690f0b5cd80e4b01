// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-decompose-linalg)' | FileCheck %s --implicit-check-not=linalg.pack --implicit-check-not=linalg.softmax

func.func @host(%a: tensor<8xf32>) -> tensor<2x4xf32> {
  // CHECK: linalg.fill
  %ones = arith.constant dense<1.0> : tensor<8xf32>
  // CHECK: linalg.generic
  // CHECK: arith.addf {{.*}} : f32
  %more = arith.addf %a, %ones : tensor<8xf32>
  %empty = tensor.empty() : tensor<2x4xf32>
  // CHECK: linalg.index 1
  // CHECK: tensor.extract
  %rows = linalg.pack %more inner_dims_pos = [0] inner_tiles = [4] into %empty : tensor<8xf32> -> tensor<2x4xf32>
  // CHECK: math.exp
  // CHECK: arith.divf
  %shares = linalg.softmax dimension(1) ins(%rows : tensor<2x4xf32>) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %shares : tensor<2x4xf32>
}
