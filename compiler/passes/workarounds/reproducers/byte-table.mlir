// Every invocation reads the table's second entry, at an index that a loop carried.
// want out: i32[4,4] 247 247 247 247 247 247 247 247 247 247 247 247 247 247 247 247
!Shared = memref<16xvector<4xi1>, #gpu.address_space<workgroup>>
memref.global "private" constant @table : memref<5xi8> = dense<[9, -9, -90, 9, 1]>
func.func @k(%out: memref<4x4xi32>) attributes {texel.workgroup = [4, 4]} {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trues = arith.constant dense<true> : vector<4xi1>
  %bytes = arith.constant dense<1> : vector<3xi8>
  %column = gpu.thread_id x
  %row = gpu.thread_id y
  %own = affine.apply affine_map<(y, x) -> (y * 4 + x)>(%row, %column)
  %shared = memref.alloc() : !Shared
  memref.store %trues, %shared[%own] : !Shared
  gpu.barrier
  %other = memref.load %shared[%c1] : !Shared
  %first = vector.extract %other[0] : i1 from vector<4xi1>
  %trips = arith.extui %first : i1 to i32
  %last:3 = scf.while (%left = %trips, %idle = %bytes, %flags = %trues)
      : (i32, vector<3xi8>, vector<4xi1>) -> (i32, vector<3xi8>, vector<4xi1>) {
    %more = arith.cmpi sgt, %left, %zero : i32
    scf.condition(%more) %left, %idle, %flags : i32, vector<3xi8>, vector<4xi1>
  } do {
  ^bb0(%left: i32, %idle: vector<3xi8>, %flags: vector<4xi1>):
    %fewer = arith.subi %left, %one : i32
    scf.yield %fewer, %idle, %flags : i32, vector<3xi8>, vector<4xi1>
  }
  %flag = vector.extract %last#2[0] : i1 from vector<4xi1>
  %short = arith.extui %flag : i1 to i16
  %at = arith.index_castui %short : i16 to index
  %table = memref.get_global @table : memref<5xi8>
  %entry = memref.load %table[%at] : memref<5xi8>
  %r = arith.extui %entry : i8 to i32
  memref.store %r, %out[%y, %x] : memref<4x4xi32>
  return
}
