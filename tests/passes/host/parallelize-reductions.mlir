// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-parallelize-reductions)' | FileCheck %s --check-prefix=ONE
// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-parallelize-reductions{fuse=on})' | FileCheck %s --check-prefix=TWO

// One workgroup takes the turns, and its first invocation stores the total.
// ONE: func.func @sum(%{{[a-z0-9]+}}: memref<1048576xi32> {{{[^}]*}}}, %{{[a-z0-9]+}}: memref<i32> {{{[^}]*}}})
// ONE: gpu.thread_id x
// ONE: scf.while
// ONE: gpu.barrier
// ONE: memref.store {{.*}} : memref<i32>
// ONE-NOT: memref.alloc() : memref<{{[0-9]+}}xi32>
// ONE: texel.dispatch @sum({{.*}}) workgroup [1024, 1, 1]

// TWO: func.func @sum_parts(
// TWO: gpu.block_id x
// TWO: %[[PARTIALS:[a-z0-9_]+]] = memref.alloc() {{.*}} : memref<128xi32>
// TWO: texel.dispatch @sum_parts({{.*}}, %[[PARTIALS]]) grid({{.*}}) workgroup [512, 1, 1]
// TWO-NEXT: texel.dispatch @sum({{.*}}, %[[PARTIALS]]) workgroup
func.func @sum(%in: memref<1048576xi32>, %out: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = arith.constant 1048576 : index
  %zero = arith.constant 0 : i32
  %sum = scf.for %i = %c0 to %length step %c1 iter_args(%so_far = %zero) -> i32 {
    %value = memref.load %in[%i] : memref<1048576xi32>
    %more = arith.addi %so_far, %value : i32
    scf.yield %more : i32
  }
  memref.store %sum, %out[] : memref<i32>
  return
}
