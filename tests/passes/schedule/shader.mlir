// DEFINE: %{chosen} = texel-describe,texel-choose-modes,texel-fold-views,texel-pin-index,texel-simplify
// RUN: %opt %s --pass-pipeline='builtin.module(%{chosen},texel-find-edges)' | FileCheck %s --check-prefix=EDGES
// RUN: %opt %s --pass-pipeline='builtin.module(%{chosen},texel-choose-schedule,texel-map-grid,texel-measure)' | FileCheck %s --check-prefix=MEASURED

// EDGES-NOT: arith.minsi
// EDGES: texel.load %arg0{{.*}} edge "clamp"
// The tap of weight zero is gone.
// EDGES-NOT: texel.load
// MEASURED: texel.image_instruction 103
// MEASURED-NOT: texel.field
!In = memref<?xf32, #texel.image<format = r8, mode = fetch>>
func.func @k(%src: !In, %out: memref<64xf32>)
    attributes {texel.shader, texel.workgroup = [64]} {
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %width = memref.dim %src, %c0 : !In
  %last = arith.subi %width, %c1 : index
  %left = arith.subi %x, %c1 : index
  %low = arith.maxsi %left, %c0 : index
  %inside = arith.minsi %low, %last : index
  %near = memref.load %src[%inside] : !In
  %own = memref.load %src[%x] : !In
  %nothing = arith.mulf %own, %zero : f32
  %sum = arith.addf %near, %nothing : f32
  memref.store %sum, %out[%x] : memref<64xf32>
  return
}
