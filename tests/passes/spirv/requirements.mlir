// A module declares the least that it uses, whatever the target offers.
// RUN: %texel compile %s --kernel plain --target vulkan1.3 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=OpCapability
// RUN: %texel compile %s --kernel bytes --cap=+StorageBuffer8BitAccess | FileCheck %s --check-prefix=BYTES --implicit-check-not=Int8
// RUN: %texel compile %s --kernel lanes --target roadmap-2022 | FileCheck %s --check-prefix=LANES --implicit-check-not=OpExtension
// RUN: %texel compile %s --kernel coherent --target vulkan1.3 | FileCheck %s --check-prefix=MODEL
// RUN: %texel compile %s --kernel coherent --target vulkan1.0 | FileCheck %s --check-prefix=DECORATED

// PLAIN: Version: 1.0
// PLAIN: OpCapability Shader
func.func @plain(%out: memref<i32>, %n: i32) {
  memref.store %n, %out[] : memref<i32>
  return
}

// BYTES: OpCapability StorageBuffer8BitAccess
// BYTES: OpExtension "SPV_KHR_8bit_storage"
func.func @bytes(%a: memref<i8>, %out: memref<i32>) {
  %byte = memref.load %a[] : memref<i8>
  %n = arith.extsi %byte : i8 to i32
  memref.store %n, %out[] : memref<i32>
  return
}

// LANES: Version: 1.3
// LANES: OpCapability GroupNonUniformArithmetic
func.func @lanes(%out: memref<i32>, %n: i32) {
  %sum = gpu.subgroup_reduce add %n : (i32) -> i32
  memref.store %sum, %out[] : memref<i32>
  return
}

// MODEL: OpMemoryModel Logical Vulkan
// MODEL: OpImageRead {{.*}} MakeTexelVisible|NonPrivateTexel|VolatileTexel
// MODEL: OpStore {{.*}} MakePointerAvailable|NonPrivatePointer
// DECORATED-DAG: OpDecorate %image Volatile
// DECORATED-DAG: OpDecorate %out Coherent
func.func @coherent(%out: memref<i32> {texel.coherent}, %image: memref<1x1xi32, #texel.image<mode = read>> {texel.volatile}) {
  %zero = arith.constant 0 : index
  %n = memref.load %image[%zero, %zero] : memref<1x1xi32, #texel.image<mode = read>>
  memref.store %n, %out[] : memref<i32>
  return
}
