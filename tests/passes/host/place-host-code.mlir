// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-lower-host-loops,texel-place-host-code)' | FileCheck %s --implicit-check-not=dealloc

// One region has the first load and the store. What was loaded is then overwritten, so it needs a cell.
// CHECK: %[[CELL:.*]] = memref.alloc() : memref<f32>
// CHECK: scf.execute_region
// CHECK-NEXT: %[[OLD:.*]] = memref.load %arg0
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.store %[[OLD]], %[[CELL]][]
// CHECK: memref.load %[[CELL]][] {texel.on_device}
// CHECK: scf.parallel
// Nothing writes after this load, so it needs no launch of its own.
// CHECK-NOT: scf.execute_region
// CHECK: memref.load %arg0{{.*}} {texel.on_device}
// CHECK-NOT: scf.execute_region
// CHECK: scf.parallel
func.func @host(%m: memref<8xf32>, %v: f32, %i: index) {
  %old = memref.load %m[%i] : memref<8xf32>
  memref.store %v, %m[%i] : memref<8xf32>
  linalg.fill ins(%old : f32) outs(%m : memref<8xf32>)
  %new = memref.load %m[%i] : memref<8xf32>
  %other = memref.alloc() : memref<8xf32>
  linalg.fill ins(%new : f32) outs(%other : memref<8xf32>)
  memref.dealloc %other : memref<8xf32>
  return
}
