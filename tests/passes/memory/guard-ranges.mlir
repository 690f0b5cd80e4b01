// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-map-grid,texel-simplify,texel-guard-ranges,texel-simplify)' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(%core,texel-guard-ranges{unchecked})' | FileCheck %s --check-prefix=UNCHECKED

// The grid proves the store, and the mask the table's index; only the load from `a` needs a guard.
// CHECK: scf.if
// CHECK-NEXT: %[[INSIDE:.*]] = arith.cmpi ult
// CHECK-NEXT: %[[SAFE:.*]] = arith.select %[[INSIDE]]
// CHECK-NEXT: texel.load %arg0[%[[SAFE]]]
// CHECK-NEXT: arith.select %[[INSIDE]]
// CHECK-NEXT: %[[MASKED:.*]] = arith.andi
// CHECK-NEXT: texel.load %arg1[%[[MASKED]]]
// CHECK-NEXT: texel.store
// UNCHECKED-NOT: arith.cmpi
func.func @k(%a: memref<?xindex>, %table: memref<16xf32>, %out: memref<?xf32>) {
  %x = gpu.global_id x
  %mask = arith.constant 15 : index
  %i = memref.load %a[%x] : memref<?xindex>
  %j = arith.andi %i, %mask : index
  %v = memref.load %table[%j] : memref<16xf32>
  memref.store %v, %out[%x] : memref<?xf32>
  return
}
