// DEFINE: %{flat} = %core,texel-choose-schedule,texel-map-grid,texel-guard-ranges,texel-flatten,texel-simplify,texel-lower-fields
// RUN: %opt %s --pass-pipeline='builtin.module(%{flat},texel-pause-loops)' | FileCheck %s --check-prefix=PAUSE --implicit-check-not=scf.for
// RUN: %opt %s --pass-pipeline='builtin.module(%{flat},texel-detect-cuts)' | FileCheck %s --check-prefix=CUT

// The loop carries only whether to go on. The place, the counter and the product are kept.
// PAUSE: pauses = true
// PAUSE-COUNT-3: memref.alloca() {texel.kept}
// PAUSE: scf.while ({{.*}}) : (i1) -> i1
// PAUSE: arith.mulf
// PAUSE: memref.atomic_rmw maxu

// CUT: scf.for
// CUT: scf.while
// CUT: memref.atomic_rmw maxu
module attributes {texel.run = #texel.run<instruments = <cut_loops = true, pause_loops = true>>} {
  func.func @k(%n: index, %factor: f32, %dst: memref<1xf32>) attributes {texel.grid = [1]} {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %power = scf.for %i = %zero to %n step %one iter_args(%product = %factor) -> f32 {
      %next = arith.mulf %product, %factor : f32
      scf.yield %next : f32
    }
    memref.store %power, %dst[%zero] : memref<1xf32>
    return
  }
}
