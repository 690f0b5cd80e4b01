// Each invocation leaves at the first element from its own that is odd, and keeps that.
// in a: i32[8] 2 4 7 6 9 10 12 13
// want out: i32[8] 7 7 7 9 9 13 13 13
func.func @k(%a: memref<8xi32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %c1 = arith.constant 1 : index
  %end, %r = scf.while (%i = %x) : (index) -> (index, i32) {
    %found = memref.load %a[%i] : memref<8xi32>
    %odd = arith.trunci %found : i32 to i1
    %true = arith.constant true
    %even = arith.xori %odd, %true : i1
    scf.condition(%even) %i, %found : index, i32
  } do {
  ^bb0(%i: index, %found: i32):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
