// Ink lines on rgba8: brightness, its range over 3x3, the mean of that over 3x3, and the picture darkened by it.
!P = vector<4xf32>
!Color = memref<?x?x!P, #texel.image<format = rgba8, edge = clamp>>
!Grey = memref<?x?xf32, #texel.image<format = r8, edge = clamp>>

func.func private @luma(%pixel: !P) -> f32 {
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : !P
  %luma = texel.dot %pixel, %weights fastmath<contract> : !P
  return %luma : f32
}

// The least, the greatest and the sum of the 3x3 texels around one.
func.func private @survey(%image: !Grey, %y: index, %x: index) -> (f32, f32, f32) {
  %first = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %all:3 = scf.for %dy = %first to %c2 step %c1 iter_args(%a = %one, %b = %zero, %c = %zero) -> (f32, f32, f32) {
    %row = arith.addi %y, %dy : index
    %line:3 = scf.for %dx = %first to %c2 step %c1 iter_args(%low = %a, %high = %b, %sum = %c) -> (f32, f32, f32) {
      %column = arith.addi %x, %dx : index
      %value = memref.load %image[%row, %column] : !Grey
      %lower = arith.minnumf %low, %value : f32
      %higher = arith.maxnumf %high, %value : f32
      %more = arith.addf %sum, %value : f32
      scf.yield %lower, %higher, %more : f32, f32, f32
    }
    scf.yield %line#0, %line#1, %line#2 : f32, f32, f32
  }
  return %all#0, %all#1, %all#2 : f32, f32, f32
}

func.func @brightness(%src: !Color, %grey: !Grey) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !Color
  %luma = func.call @luma(%pixel) : (!P) -> f32
  memref.store %luma, %grey[%y, %x] : !Grey
  return
}

func.func @contrast(%grey: !Grey, %edges: !Grey) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %around:3 = func.call @survey(%grey, %y, %x) : (!Grey, index, index) -> (f32, f32, f32)
  %range = arith.subf %around#1, %around#0 : f32
  memref.store %range, %edges[%y, %x] : !Grey
  return
}

func.func @soften(%edges: !Grey, %lines: !Grey) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %around:3 = func.call @survey(%edges, %y, %x) : (!Grey, index, index) -> (f32, f32, f32)
  %ninth = arith.constant 0.111111112 : f32
  %mean = arith.mulf %around#2, %ninth : f32
  memref.store %mean, %lines[%y, %x] : !Grey
  return
}

func.func @darken(%src: !Color, %lines: !Grey, %dst: !Color) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %one = arith.constant 1.0 : f32
  %pixel = memref.load %src[%y, %x] : !Color
  %line = memref.load %lines[%y, %x] : !Grey
  %paper = arith.subf %one, %line : f32
  %gains = vector.from_elements %paper, %paper, %paper, %one : !P
  %inked = arith.mulf %pixel, %gains : !P
  memref.store %inked, %dst[%y, %x] : !Color
  return
}

func.func @effect(%src: !Color, %dst: !Color) attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %src, %c0 : !Color
  %width = memref.dim %src, %c1 : !Color
  %grey = memref.alloc(%height, %width) : !Grey
  %edges = memref.alloc(%height, %width) : !Grey
  %lines = memref.alloc(%height, %width) : !Grey
  func.call @brightness(%src, %grey) : (!Color, !Grey) -> ()
  func.call @contrast(%grey, %edges) : (!Grey, !Grey) -> ()
  func.call @soften(%edges, %lines) : (!Grey, !Grey) -> ()
  func.call @darken(%src, %lines, %dst) : (!Color, !Grey, !Color) -> ()
  return
}
