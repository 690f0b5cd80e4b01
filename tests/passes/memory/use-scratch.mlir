// DEFINE: %{passes} = --pass-pipeline='builtin.module(%core,texel-choose-schedule{workgroup=2x1},texel-map-grid,texel-guard-ranges,texel-flatten,texel-simplify,texel-lower-fields,texel-use-scratch)'
// RUN: %opt %s %{passes} | FileCheck %s --check-prefix=SPARE --implicit-check-not=memref.get_global --implicit-check-not=memref.alloca
// RUN: sed 's/storage_buffers = 2/storage_buffers = 1/' %s | %opt %{passes} | FileCheck %s --check-prefix=FULL --implicit-check-not=memref.get_global

// The header, then the table's bytes. Each of the workgroup's two invocations has 4,800 bytes.
// SPARE: scratch_start = [0, 0, 0, 0, 16843009,
// SPARE-SAME: scratch_bytes = 9600
// SPARE: memref<?xi32, #spirv.storage_class<StorageBuffer>> {texel.name = "texel_scratch"

// FULL: memref<{{[0-9]+}}xi32, #spirv.storage_class<Uniform>> {texel.name = "texel_scratch"
// FULL: memref.alloca
module attributes {texel.run = #texel.run<instruments = <storage_buffers = 2, cpu = true>>} {
  memref.global "private" constant @ones : memref<1000xi8> = dense<1>
  func.func @k(%dst: memref<?xi8>, %at: index) {
    %x = gpu.global_id x
    %table = memref.get_global @ones : memref<1000xi8>
    %own = memref.alloca() : memref<4800xi8>
    %one = memref.load %table[%x] : memref<1000xi8>
    memref.store %one, %own[%x] : memref<4800xi8>
    %kept = memref.load %own[%at] : memref<4800xi8>
    memref.store %kept, %dst[%x] : memref<?xi8>
    return
  }
}
