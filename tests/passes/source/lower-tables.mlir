// RUN: %opt %s --pass-pipeline='builtin.module(texel-lower-tables)' | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<2xi8> = dense<[1, 2]>
// CHECK: %[[TABLE:.*]] = memref.get_global @table
// CHECK: memref.load %[[TABLE]]
func.func @k(%out: memref<i8>, %i: index) {
  %t = arith.constant dense<[1, 2]> : tensor<2xi8>
  %v = tensor.extract %t[%i] : tensor<2xi8>
  memref.store %v, %out[] : memref<i8>
  return
}
