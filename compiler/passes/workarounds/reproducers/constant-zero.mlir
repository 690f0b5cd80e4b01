// The first divisor is zero, which the driver sees once it has unrolled the loop.
// in a: f32[5] 1 -2 0 inf nan
// want out: f32[5] inf -inf nan inf nan
func.func @k(%a: memref<5xf32>, %out: memref<5xf32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<5xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %v) -> f32 {
    %whole = arith.index_cast %i : index to i32
    %divisor = arith.sitofp %whole : i32 to f32
    %quotient = arith.divf %v, %divisor : f32
    %next = arith.addf %sum, %quotient : f32
    scf.yield %next : f32
  }
  memref.store %r, %out[%x] : memref<5xf32>
  return
}
