// ink.mlir, merged by hand into one kernel. It rounds as the r8 intermediates do, but ignores their edges.
!P = vector<4xf32>
!Color = memref<?x?x!P, #texel.image<format = rgba8, edge = clamp>>

func.func private @to_r8(%value: f32) -> f32 {
  %steps = arith.constant 255.0 : f32
  %step = arith.constant 0.00392156886 : f32
  %scaled = arith.mulf %value, %steps : f32
  %code = math.roundeven %scaled : f32
  %rounded = arith.mulf %code, %step : f32
  return %rounded : f32
}

func.func private @contrast(%src: !Color, %y: index, %x: index) -> f32 {
  %first = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : !P
  %all:2 = scf.for %dy = %first to %c2 step %c1 iter_args(%a = %one, %b = %zero) -> (f32, f32) {
    %row = arith.addi %y, %dy : index
    %line:2 = scf.for %dx = %first to %c2 step %c1 iter_args(%low = %a, %high = %b) -> (f32, f32) {
      %column = arith.addi %x, %dx : index
      %pixel = memref.load %src[%row, %column] : !Color
      %luma = texel.dot %pixel, %weights fastmath<contract> : !P
      %value = func.call @to_r8(%luma) : (f32) -> f32
      %lower = arith.minnumf %low, %value : f32
      %higher = arith.maxnumf %high, %value : f32
      scf.yield %lower, %higher : f32, f32
    }
    scf.yield %line#0, %line#1 : f32, f32
  }
  %range = arith.subf %all#1, %all#0 : f32
  return %range : f32
}

func.func @effect(%src: !Color, %dst: !Color) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %first = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %ninth = arith.constant 0.111111112 : f32
  %sum = scf.for %dy = %first to %c2 step %c1 iter_args(%above = %zero) -> f32 {
    %row = arith.addi %y, %dy : index
    %line = scf.for %dx = %first to %c2 step %c1 iter_args(%so_far = %above) -> f32 {
      %column = arith.addi %x, %dx : index
      %edge = func.call @contrast(%src, %row, %column) : (!Color, index, index) -> f32
      %more = arith.addf %so_far, %edge : f32
      scf.yield %more : f32
    }
    scf.yield %line : f32
  }
  %mean = arith.mulf %sum, %ninth : f32
  %line = func.call @to_r8(%mean) : (f32) -> f32
  %pixel = memref.load %src[%y, %x] : !Color
  %paper = arith.subf %one, %line : f32
  %gains = vector.from_elements %paper, %paper, %paper, %one : !P
  %inked = arith.mulf %pixel, %gains : !P
  memref.store %inked, %dst[%y, %x] : !Color
  return
}
