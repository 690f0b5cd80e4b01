// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-inline-host,texel-size-launches)' | FileCheck %s
// RUN: not %opt %s --pass-pipeline='builtin.module(texel-inline-host)' 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: run texel-select-entry first
// CHECK-LABEL: func.func @host
// CHECK-NOT: call
// CHECK-COUNT-2: texel.dispatch @clear(%arg0) :
// CHECK: %[[X:.*]] = arith.muli %arg1, %c64
// CHECK: texel.dispatch @kernels::@idle() grid(%[[X]], %{{.*}}, %{{.*}}) workgroup [64, 1, 1]
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @idle() kernel {
      gpu.return
    }
  }
  func.func private @clear(%m: memref<4xi32>) {
    %x = gpu.global_id x
    %zero = arith.constant 0 : i32
    memref.store %zero, %m[%x] : memref<4xi32>
    return
  }
  func.func private @twice(%m: memref<4xi32>) {
    func.call @clear(%m) : (memref<4xi32>) -> ()
    func.call @clear(%m) : (memref<4xi32>) -> ()
    return
  }
  func.func @host(%m: memref<4xi32>, %n: index) attributes {texel.pipeline} {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    func.call @twice(%m) : (memref<4xi32>) -> ()
    gpu.launch_func @kernels::@idle blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1)
    return
  }
}
