// Byte table: solarises through a lookup table of 256 packed bytes.
//
// Compare `--target vulkan1.0`, which has no 8-bit storage: there the bytes are
// cut out of words and merged into them, and the pixels stay the same.

!In    = memref<?x?xvector<4xf32>, #texel.image>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
!Table = memref<256xi8>

// The curve rises from 0 to 255 at `peak`, and falls back to 0.
func.func @fill(%table: !Table, %peak: i32) {
  %i = gpu.global_id x
  %level = arith.index_cast %i : index to i32
  %top = arith.constant 255 : i32
  %rising = arith.cmpi sle, %level, %peak : i32
  %level_left = arith.subi %top, %level : i32
  %peak_left = arith.subi %top, %peak : i32
  %part = arith.select %rising, %level, %level_left : i32
  %whole = arith.select %rising, %peak, %peak_left : i32
  %scaled = arith.muli %part, %top : i32
  %value = arith.divui %scaled, %whole : i32
  %byte = arith.trunci %value : i32 to i8
  memref.store %byte, %table[%i] : !Table
  return
}

func.func private @look_up(%table: !Table, %channel: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %top = arith.constant 255.0 : f32
  %scaled = arith.mulf %channel, %top : f32
  %bounded = texel.clamp %scaled, %zero, %top : f32
  %rounded = math.roundeven %bounded : f32
  %level = arith.fptosi %rounded : f32 to i32
  %i = arith.index_cast %level : i32 to index
  %byte = memref.load %table[%i] : !Table
  %value = arith.uitofp %byte : i8 to f32
  %result = arith.divf %value, %top : f32
  return %result : f32
}

func.func @apply(%src: !In, %table: !Table, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  %r, %g, %b, %a = vector.to_elements %pixel : vector<4xf32>
  %new_r = func.call @look_up(%table, %r) : (!Table, f32) -> f32
  %new_g = func.call @look_up(%table, %g) : (!Table, f32) -> f32
  %new_b = func.call @look_up(%table, %b) : (!Table, f32) -> f32
  %result = vector.from_elements %new_r, %new_g, %new_b, %a : vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}

func.func @byte_table(%src: !In, %dst: !Out, %peak: i32 {texel.default = 160 : i32, texel.range = [1.0, 255.0]})
    attributes {texel.pipeline} {
  %table = memref.alloc() : !Table
  func.call @fill(%table, %peak) : (!Table, i32) -> ()
  func.call @apply(%src, %table, %dst) : (!In, !Table, !Out) -> ()
  return
}
