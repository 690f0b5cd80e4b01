// RUN: %opt %s --pass-pipeline='builtin.module(texel-describe{format=dst=rgba8})' | FileCheck %s

// Upstream's form becomes a func.func; the launch gives the grid, and the attribution an allocation.
// CHECK: func.func @k(
// CHECK-SAME: texel.image = #texel.image<format = r32f>, texel.name = "src"
// CHECK-SAME: texel.image = #texel.image<format = rgba8>, texel.name = "dst"
// CHECK-SAME: #texel.launch<grid = <size = [8, 2, 1]>, observed = true, workgroup = [4, 1, 1]>
// CHECK: memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
// CHECK-NOT: @main
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%src: memref<2x8xf32, 12>, %dst: memref<2x8xf32, #texel.image>)
        workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
      gpu.return
    }
  }
  func.func @main(%a: memref<2x8xf32, 12>, %b: memref<2x8xf32, #texel.image>) {
    %1 = arith.constant 1 : index
    %2 = arith.constant 2 : index
    %4 = arith.constant 4 : index
    gpu.launch_func @kernels::@k blocks in (%2, %2, %1) threads in (%4, %1, %1)
        args(%a : memref<2x8xf32, 12>, %b : memref<2x8xf32, #texel.image>)
    return
  }
}
