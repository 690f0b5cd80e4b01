// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-inline-host,texel-fuse{fuse=on})' | FileCheck %s

!In = memref<8xf32, #texel.image>
!Byte = memref<8xf32, #texel.image<format = r8, edge = clamp>>

func.func @scale(%from: !In, %to: !Byte) {
  %x = gpu.global_id x
  %value = memref.load %from[%x] : !In
  %twice = arith.addf %value, %value : f32
  memref.store %twice, %to[%x] : !Byte
  return
}

func.func @shift(%from: !Byte, %to: !In) {
  %x = gpu.global_id x
  %c1 = arith.constant 1 : index
  %next = arith.addi %x, %c1 : index
  %value = memref.load %from[%next] : !Byte
  memref.store %value, %to[%x] : !In
  return
}

// CHECK-LABEL: func.func @scale_shift
// CHECK: %[[HERE:.*]] = texel.quantize %{{.*}} to "r8"
// CHECK: %[[NEXT:.*]] = texel.quantize %{{.*}} to "r8"
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, {{.*}} {texel.tests_edge}
// CHECK: %[[VALUE:.*]] = arith.select %[[INSIDE]], %[[NEXT]], %[[HERE]]
// CHECK: memref.store %[[VALUE]]

// CHECK-LABEL: func.func @effect
// CHECK-NOT: memref.alloc
// CHECK: texel.dispatch @scale_shift(%arg0, %arg1)
// CHECK-NEXT: return
func.func @effect(%src: !In, %dst: !In) attributes {texel.pipeline} {
  %t = memref.alloc() : !Byte
  func.call @scale(%src, %t) : (!In, !Byte) -> ()
  func.call @shift(%t, %dst) : (!Byte, !In) -> ()
  return
}
