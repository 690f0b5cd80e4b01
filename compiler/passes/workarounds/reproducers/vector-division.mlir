// The zero is never selected, and the other lane divides by 5.
// in a: i32[8] 0 1 -1 3 5 -16 2147483647 -2147483648
// want out: i32[8] 0 1 0 0 1 -3 429496729 -429496729
func.func @k(%a: memref<8xi32>, %out: memref<8xi32>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<8xi32>
  %both = vector.from_elements %v, %v : vector<2xi32>
  %divisors = arith.constant dense<[0, 5]> : vector<2xi32>
  %ones = arith.constant dense<1> : vector<2xi32>
  %zero = arith.constant dense<[true, false]> : vector<2xi1>
  %small = arith.cmpi eq, %both, %ones : vector<2xi32>
  %keep = arith.ori %zero, %small : vector<2xi1>
  %safe = arith.select %keep, %ones, %divisors : vector<2xi1>, vector<2xi32>
  %quotients = arith.divsi %both, %safe : vector<2xi32>
  %r = vector.extract %quotients[1] : i32 from vector<2xi32>
  memref.store %r, %out[%x] : memref<8xi32>
  return
}
