// Nothing carries out of zero.
// in a: i1[2] 1 0
// want out: i32[2] 0 0
// flags: --opt size
func.func @k(%a: memref<2xi1>, %out: memref<2xi32>) {
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = scf.for %i = %c0 to %c1 step %c1 iter_args(%now = %one) -> i32 {
    scf.yield %zero : i32
  }
  %v = memref.load %a[%x] : memref<2xi1>
  %mask = arith.extsi %v : i1 to i32
  %sum, %carry = arith.addui_extended %last, %mask : i32, i1
  scf.if %carry {
    memref.store %one, %out[%x] : memref<2xi32>
  }
  return
}
