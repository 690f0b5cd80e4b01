// The subgroups have room for all nine invocations.
// in a: i32[9] 1 2 3 4 5 6 7 8 9
// want out: i32[9] 1 2 3 4 5 6 7 8 9
func.func @k(%a: memref<9xi32>, %out: memref<9xi32>) attributes {texel.workgroup = [9]} {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<9xi32>
  %count = gpu.num_subgroups : index
  %size = gpu.subgroup_size : index
  %lanes = arith.muli %count, %size : index
  %room = arith.index_cast %lanes : index to i32
  %r = arith.minsi %v, %room : i32
  memref.store %r, %out[%x] : memref<9xi32>
  return
}
