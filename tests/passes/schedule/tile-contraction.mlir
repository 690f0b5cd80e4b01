// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-tile-contraction{workgroup=8x8 coarsen=4x4})' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-tile-contraction{stage=off})' | FileCheck %s --check-prefix=OFF

// CHECK: func.func @k
// CHECK-SAME: workgroup = [8, 8, 1], block = [4, 4, 1]
// CHECK-COUNT-2: memref.alloc() : memref<{{.*}}xvector<4xf32>, #spirv.storage_class<Workgroup>>
// CHECK: scf.for
// CHECK: gpu.barrier
// CHECK: texel.store
// CHECK: gpu.barrier
// The next chunk is loaded before this one is summed.
// CHECK: texel.load %arg1
// CHECK: texel.load %arg2
// CHECK: arith.mulf
// CHECK-NOT: math.fma
// CHECK-COUNT-16: texel.store {{.*}}, %arg0

// OFF: this sum is not tiled: --stage is off
// OFF-NOT: gpu.barrier
!M = memref<256x256xf32>
func.func @k(%c: !M, %a: !M, %b: !M) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %total = scf.for %k = %c0 to %size step %c1 iter_args(%sum = %zero) -> f32 {
    %u = memref.load %a[%y, %k] : !M
    %v = memref.load %b[%k, %x] : !M
    %product = arith.mulf %u, %v : f32
    %next = arith.addf %sum, %product : f32
    scf.yield %next : f32
  }
  memref.store %total, %c[%y, %x] : !M
  return
}
