// glow.mlir, merged by hand into two passes: one that halves, and one that blurs and adds for 2x2 pixels.
!P = vector<4xf32>
!I = memref<?x?x!P, #texel.image<format = rgba16f, edge = clamp>>

memref.global "private" constant @weights : memref<5xf32> = dense<[0.0625, 0.25, 0.375, 0.25, 0.0625]>

func.func private @bright(%src: !I, %y: index, %x: index) -> !P {
  %zero = arith.constant dense<0.0> : !P
  %level = arith.constant dense<0.5> : !P
  %pixel = memref.load %src[%y, %x] : !I
  %over = arith.subf %pixel, %level : !P
  %kept = arith.maxnumf %over, %zero : !P
  return %kept : !P
}

func.func private @weigh(%so_far: !P, %value: !P, %tap: index) -> !P {
  %weights = memref.get_global @weights : memref<5xf32>
  %weight = memref.load %weights[%tap] : memref<5xf32>
  %each = vector.broadcast %weight : f32 to !P
  %part = arith.mulf %value, %each fastmath<contract> : !P
  %more = arith.addf %so_far, %part fastmath<contract> : !P
  return %more : !P
}

func.func @halve(%src: !I, %small: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %left = arith.muli %x, %c2 : index
  %top = arith.muli %y, %c2 : index
  %right = arith.addi %left, %c1 : index
  %bottom = arith.addi %top, %c1 : index
  %a = func.call @bright(%src, %top, %left) : (!I, index, index) -> !P
  %b = func.call @bright(%src, %top, %right) : (!I, index, index) -> !P
  %c = func.call @bright(%src, %bottom, %left) : (!I, index, index) -> !P
  %d = func.call @bright(%src, %bottom, %right) : (!I, index, index) -> !P
  %upper = arith.addf %a, %b : !P
  %lower = arith.addf %c, %d : !P
  %sum = arith.addf %upper, %lower : !P
  %quarter = arith.constant dense<0.25> : !P
  %mean = arith.mulf %sum, %quarter : !P
  memref.store %mean, %small[%y, %x] : !I
  return
}

func.func @add(%src: !I, %small: !I, %dst: !I) attributes {texel.grid = "small"} {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant dense<0.0> : !P
  %first_column = arith.subi %x, %c2 : index
  %first_row = arith.subi %y, %c2 : index
  %glow = scf.for %i = %c0 to %c5 step %c1 iter_args(%above = %zero) -> !P {
    %row = arith.addi %first_row, %i : index
    %across = scf.for %j = %c0 to %c5 step %c1 iter_args(%before = %zero) -> !P {
      %column = arith.addi %first_column, %j : index
      %pixel = memref.load %small[%row, %column] : !I
      %more = func.call @weigh(%before, %pixel, %j) : (!P, !P, index) -> !P
      scf.yield %more : !P
    }
    %more = func.call @weigh(%above, %across, %i) : (!P, !P, index) -> !P
    scf.yield %more : !P
  }
  %left = arith.muli %x, %c2 : index
  %top = arith.muli %y, %c2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %row = arith.addi %top, %i : index
      %column = arith.addi %left, %j : index
      %pixel = memref.load %src[%row, %column] : !I
      %sum = arith.addf %pixel, %glow : !P
      memref.store %sum, %dst[%row, %column] : !I
    }
  }
  return
}

func.func @effect(%src: !I, %dst: !I) attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = memref.dim %src, %c0 : !I
  %width = memref.dim %src, %c1 : !I
  %half_height = arith.ceildivsi %height, %c2 : index
  %half_width = arith.ceildivsi %width, %c2 : index
  %small = memref.alloc(%half_height, %half_width) : !I
  func.call @halve(%src, %small) : (!I, !I) -> ()
  func.call @add(%src, %small, %dst) : (!I, !I, !I) -> ()
  return
}
