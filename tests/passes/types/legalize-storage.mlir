// RUN: %opt %s --pass-pipeline="builtin.module(texel-legalize-storage{target=vulkan1.0})" | FileCheck %s
// RUN: %opt %s --pass-pipeline="builtin.module(texel-legalize-storage{target=vulkan1.2 cap=+StorageBuffer8BitAccess})" | FileCheck %s --check-prefix=BYTES

!Bytes = memref<10xi8, #spirv.storage_class<StorageBuffer>>
!Points = memref<5xvector<3xf32>, #spirv.storage_class<StorageBuffer>>
!Table = memref<6xf32, #spirv.storage_class<Uniform>>

// CHECK: func.func @k(%{{.*}}: memref<3xi32, {{.*}}: memref<15xf32, {{.*}}: memref<2xvector<4xi32>,
// BYTES: func.func @k(%{{.*}}: memref<10xi8,
// BYTES-NOT: atomic
func.func @k(%bytes: !Bytes, %points: !Points, %table: !Table, %at: i32, %byte: i8) {
  %i = arith.index_cast %at : i32 to index
  // CHECK: memref.atomic_rmw andi
  // CHECK: memref.atomic_rmw ori
  memref.store %byte, %bytes[%i] : !Bytes
  // CHECK-NOT: atomic
  // CHECK: memref.store {{.*}} : memref<3xi32,
  memref.store %byte, %bytes[%i] {texel.owns_word} : !Bytes
  // CHECK-COUNT-3: memref.load {{.*}} : memref<15xf32,
  %point = memref.load %points[%i] : !Points
  // CHECK: memref.load {{.*}} : memref<2xvector<4xi32>,
  %entry = memref.load %table[%i] : !Table
  return
}
