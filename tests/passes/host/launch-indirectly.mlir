// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-inline-host,texel-size-launches,texel-launch-indirectly)' | FileCheck %s

// CHECK: gpu.func @mark({{.*}}memref<6xi32> {{.*}}texel.launch_size
// CHECK: %[[SIZE:.*]] = memref.alloc(){{.*}} : memref<6xi32>
// CHECK-COUNT-6: memref.store %{{.*}}, %[[SIZE]]
// CHECK: texel.dispatch @kernels::@mark(%arg1, %[[SIZE]])
// CHECK-NOT: grid
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @mark(%dst: memref<8xindex>) kernel {
      %i = gpu.block_id x
      memref.store %i, %dst[%i] : memref<8xindex>
      gpu.return
    }
  }
  func.func @effect(%count: memref<index>, %dst: memref<8xindex>) attributes {texel.pipeline} {
    %c1 = arith.constant 1 : index
    %n = memref.load %count[] : memref<index>
    gpu.launch_func @kernels::@mark blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1) args(%dst : memref<8xindex>)
    return
  }
}
