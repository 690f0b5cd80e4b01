"""Small kernels that the tests of the command line share. Tests count on their line numbers."""

SCALE = """\
func.func @scale(%src: memref<?x?xf32, #texel.image>, %dst: memref<?x?xf32, #texel.image>,
                 %gain: f32 {texel.default = 2.0 : f32}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %src[%y, %x] : memref<?x?xf32, #texel.image>
  %scaled = arith.mulf %v, %gain : f32
  memref.store %scaled, %dst[%y, %x] : memref<?x?xf32, #texel.image>
  return
}
"""

DIVIDE = """\
func.func @divide(%a: memref<4xi32>, %dst: memref<4xi32>, %n: i32) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4xi32>
  %q = arith.divsi %n, %v : i32
  memref.store %q, %dst[%x] : memref<4xi32>
  return
}
"""

# Counts in twos up to %stop, which an odd number never is.
COUNT = """\
func.func @count(%dst: memref<1xi32>, %stop: i32) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %last = scf.while (%n = %zero) : (i32) -> i32 {
    %go = arith.cmpi ne, %n, %stop : i32
    scf.condition(%go) %n : i32
  } do {
  ^step(%n: i32):
    %next = arith.addi %n, %two : i32
    scf.yield %next : i32
  }
  %x = gpu.global_id x
  memref.store %last, %dst[%x] : memref<1xi32>
  return
}
"""

# Adds the time to the frame before.
ACCUMULATE = """\
func.func @accumulate(%dst: memref<?xf32>, %last: memref<?xf32> {texel.previous = "dst"},
                      %time: f32 {texel.feed = "time"}) {
  %x = gpu.global_id x
  %v = memref.load %last[%x] : memref<?xf32>
  %sum = arith.addf %v, %time : f32
  memref.store %sum, %dst[%x] : memref<?xf32>
  return
}
"""

COPY = """\
!Image = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
func.func @copy(%src: !Image, %dst: !Image) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %src[%y, %x] : !Image
  memref.store %v, %dst[%y, %x] : !Image
  return
}
"""

# Earns a warning on line 4.
SERIAL = """\
func.func @serial(%dst: memref<4x4xf32>) attributes {texel.pipeline} {
  %other = memref.alloc() : memref<4x4xf32>
  linalg.exp ins(%other : memref<4x4xf32>) outs(%dst : memref<4x4xf32>)
  linalg.transpose ins(%dst : memref<4x4xf32>) outs(%dst : memref<4x4xf32>) permutation = [1, 0]
  return
}
"""
