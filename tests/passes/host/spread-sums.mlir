// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-spread-sums{fuse=auto})' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-spread-sums)' | FileCheck %s --check-prefix=OFF --implicit-check-not=gpu.global_id

// CHECK: func.func @k
// CHECK-SAME: texel.grid = "sums"
// CHECK: %[[ROW:.*]] = gpu.global_id x
// CHECK-NOT: scf.if
// CHECK: scf.for %[[COLUMN:[a-z0-9]*]] =
// CHECK-NEXT: memref.load %{{.*}}[%[[ROW]], %[[COLUMN]]]
// CHECK-NOT: scf.for

// OFF-COUNT-2: scf.for
func.func @k(%rows: memref<8x8xf32>, %sums: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %column = %c0 to %c8 step %c1 {
    scf.for %row = %c0 to %c8 step %c1 {
      %term = memref.load %rows[%row, %column] : memref<8x8xf32>
      %sum = memref.load %sums[%row] : memref<8xf32>
      %next = arith.addf %sum, %term : f32
      memref.store %next, %sums[%row] : memref<8xf32>
    }
  }
  return
}
