// RUN: %opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(%core,texel-choose-schedule{coarsen=1x4})'

func.func @k(%a: memref<?xf32>) {
  %x = gpu.global_id x
  %one = arith.constant 1 : index
  %next = arith.addi %x, %one : index
  // expected-error @+1 {{--coarsen 1x4 is refused: this reads}}
  %v = memref.load %a[%next] : memref<?xf32>
  memref.store %v, %a[%x] : memref<?xf32>
  return
}
// -----
func.func @k(%a: memref<?xf32>) {
  // expected-error @+1 {{--coarsen 1x4 is refused: the kernel observes its workgroup}}
  gpu.barrier
  return
}
