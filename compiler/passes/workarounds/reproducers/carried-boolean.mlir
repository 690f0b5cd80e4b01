// False stays false.
// in a: i32[8] 0 1 2 3 0 4 8 7
// want out: i32[8] 0 1 0 1 0 0 1 1
// flags: --opt none
func.func @k(%a: memref<8xi32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %four = arith.constant 4 : i32
  %odd = arith.trunci %v : i32 to i1
  %large = arith.cmpi sgt, %v, %four : i32
  %either = scf.for %i = %c0 to %c2 step %c1 iter_args(%now = %odd) -> i1 {
    %next = arith.ori %now, %large : i1
    scf.yield %next : i1
  }
  %r = arith.extui %either : i1 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
