// One stencil through each pass that schedules it.
// DEFINE: %{unrolled} = %core,texel-choose-modes,texel-choose-schedule{coarsen=1x2 workgroup=8x8},texel-unroll
// DEFINE: %{mapped} = %{unrolled},texel-map-grid,texel-simplify
// RUN: %opt %s --pass-pipeline='builtin.module(%{unrolled})' | FileCheck %s --check-prefix=UNROLL --implicit-check-not=scf.for
// RUN: %opt %s --pass-pipeline='builtin.module(%{mapped},texel-share-loads)' | FileCheck %s --check-prefix=SHARE --implicit-check-not=texel.load
// RUN: %opt %s --pass-pipeline='builtin.module(%{mapped},texel-hoist-guards{hoist=on},texel-guard-ranges,texel-simplify)' | FileCheck %s --check-prefix=HOIST
// RUN: %opt %s --pass-pipeline='builtin.module(%{mapped},texel-stage{stage=on})' | FileCheck %s --check-prefix=STAGE
// RUN: %texel compile %s --coarsen 2x2 --gather on | FileCheck %s --check-prefix=GATHER
// RUN: %texel compile %s --coarsen 4x1 --hoist on --mode buffer --emit glsl | FileCheck %s --check-prefix=WIDEN

// UNROLL-COUNT-3: texel.load

// Two points of three rows each need four; the stores come last.
// SHARE-COUNT-4: texel.load
// SHARE-COUNT-2: texel.store

// HOIST: scf.if
// HOIST: scf.if
// HOIST-NOT: arith.maxsi
// HOIST-NOT: scf.if
// HOIST: else
// HOIST: arith.maxsi

// 8 columns; 8 × 2 rows and one above and below.
// STAGE: %[[TILE:.*]] = memref.alloc() : memref<18x8xf32, #spirv.storage_class<Workgroup>>
// STAGE: gpu.barrier
// STAGE-COUNT-4: texel.load %[[TILE]]

// GATHER-COUNT-2: OpImageGather

// WIDEN: src_quads.data[
// WIDEN: dst_quads.data[{{.*}}] = vec4(
!In = memref<?x?xf32, #texel.image<edge = clamp>>
func.func @k(%src: !In, %dst: memref<?x?xf32, #texel.image>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %first = arith.constant -1 : index
  %end = arith.constant 2 : index
  %one = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %total = scf.for %dy = %first to %end step %one iter_args(%sum = %zero) -> f32 {
    %row = arith.addi %y, %dy : index
    %v = memref.load %src[%row, %x] : !In
    %more = arith.addf %sum, %v : f32
    scf.yield %more : f32
  }
  memref.store %total, %dst[%y, %x] : memref<?x?xf32, #texel.image>
  return
}
