// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-choose-schedule{workgroup=128},texel-map-grid,texel-simplify,texel-gather-atomics)' | FileCheck %s

// The bins get four copies in workgroup memory. The tickets' results are used, so they stay.
// CHECK: %[[TABLE:[a-z0-9_]+]] = memref.alloc() : memref<32xi32, #spirv.storage_class<Workgroup>>
// CHECK: texel.store {{.*}}, %[[TABLE]]
// CHECK: gpu.barrier
// CHECK: memref.atomic_rmw addi {{.*}}, %arg1[]
// CHECK: memref.atomic_rmw addi {{.*}}, %[[TABLE]]
// CHECK: gpu.barrier
// CHECK-COUNT-4: texel.load %[[TABLE]]
// CHECK: memref.atomic_rmw addi {{.*}}, %arg0[
func.func @count(%bins: memref<8xi32>, %tickets: memref<i32>) attributes {texel.grid = [1000]} {
  %one = arith.constant 1 : i32
  %ticket = memref.atomic_rmw addi %one, %tickets[] : (i32, memref<i32>) -> i32
  %bin = arith.index_cast %ticket : i32 to index
  %unused = memref.atomic_rmw addi %one, %bins[%bin] : (i32, memref<8xi32>) -> i32
  return
}
