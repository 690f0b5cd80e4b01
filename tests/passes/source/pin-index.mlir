// RUN: %opt %s --pass-pipeline='builtin.module(%core)' | FileCheck %s

// 4294967295 mod 7 is 3; at 64 bits it would be 1.
// CHECK: memref<i32>
// CHECK: texel.store %c3_i32
func.func @k(%out: memref<index>) {
  %all = index.constant -1
  %seven = index.constant 7
  %rest = index.remu %all, %seven
  memref.store %rest, %out[] : memref<index>
  return
}
