// Each element is its own or its left neighbour's, however often they are joined.
// in a: i1[8] 0 0 1 0 0 1 1 0
// want out: i32[8] 0 0 1 1 0 1 1 1
// flags: --opt size
func.func @k(%a: memref<?xi1>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %before = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %left = arith.addi %x, %before : index
  %first = memref.load %a[%left] : memref<?xi1>
  %either = scf.for %i = %before to %c1 step %c1 iter_args(%now = %first) -> i1 {
    %own = memref.load %a[%x] : memref<?xi1>
    %both = arith.ori %first, %own : i1
    %next = arith.ori %now, %both : i1
    scf.yield %next : i1
  }
  %r = arith.extui %either : i1 to i32
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
