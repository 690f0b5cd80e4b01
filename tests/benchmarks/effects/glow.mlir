// A glow on rgba16f: the bright parts, halved in size, blurred over five taps each way, and added back.
!P = vector<4xf32>
!I = memref<?x?x!P, #texel.image<format = rgba16f, edge = clamp>>

memref.global "private" constant @weights : memref<5xf32> = dense<[0.0625, 0.25, 0.375, 0.25, 0.0625]>

func.func private @blur(%image: !I, %y: index, %x: index, %dy: index, %dx: index) -> !P {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant dense<0.0> : !P
  %weights = memref.get_global @weights : memref<5xf32>
  %sum = scf.for %tap = %c0 to %c5 step %c1 iter_args(%so_far = %zero) -> !P {
    %away = arith.subi %tap, %c2 : index
    %down = arith.muli %away, %dy : index
    %across = arith.muli %away, %dx : index
    %row = arith.addi %y, %down : index
    %column = arith.addi %x, %across : index
    %pixel = memref.load %image[%row, %column] : !I
    %weight = memref.load %weights[%tap] : memref<5xf32>
    %each = vector.broadcast %weight : f32 to !P
    %part = arith.mulf %pixel, %each fastmath<contract> : !P
    %more = arith.addf %so_far, %part fastmath<contract> : !P
    scf.yield %more : !P
  }
  return %sum : !P
}

func.func @brights(%src: !I, %bright: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %zero = arith.constant dense<0.0> : !P
  %level = arith.constant dense<0.5> : !P
  %pixel = memref.load %src[%y, %x] : !I
  %over = arith.subf %pixel, %level : !P
  %kept = arith.maxnumf %over, %zero : !P
  memref.store %kept, %bright[%y, %x] : !I
  return
}

func.func @halve(%bright: !I, %small: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %left = arith.muli %x, %c2 : index
  %top = arith.muli %y, %c2 : index
  %right = arith.addi %left, %c1 : index
  %bottom = arith.addi %top, %c1 : index
  %a = memref.load %bright[%top, %left] : !I
  %b = memref.load %bright[%top, %right] : !I
  %c = memref.load %bright[%bottom, %left] : !I
  %d = memref.load %bright[%bottom, %right] : !I
  %upper = arith.addf %a, %b : !P
  %lower = arith.addf %c, %d : !P
  %sum = arith.addf %upper, %lower : !P
  %quarter = arith.constant dense<0.25> : !P
  %mean = arith.mulf %sum, %quarter : !P
  memref.store %mean, %small[%y, %x] : !I
  return
}

func.func @across(%small: !I, %rows: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = func.call @blur(%small, %y, %x, %c0, %c1) : (!I, index, index, index, index) -> !P
  memref.store %sum, %rows[%y, %x] : !I
  return
}

func.func @down(%rows: !I, %soft: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = func.call @blur(%rows, %y, %x, %c1, %c0) : (!I, index, index, index, index) -> !P
  memref.store %sum, %soft[%y, %x] : !I
  return
}

func.func @add(%src: !I, %soft: !I, %dst: !I) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c2 = arith.constant 2 : index
  %column = arith.divui %x, %c2 : index
  %row = arith.divui %y, %c2 : index
  %pixel = memref.load %src[%y, %x] : !I
  %glow = memref.load %soft[%row, %column] : !I
  %sum = arith.addf %pixel, %glow : !P
  memref.store %sum, %dst[%y, %x] : !I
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
  %bright = memref.alloc(%height, %width) : !I
  %small = memref.alloc(%half_height, %half_width) : !I
  %rows = memref.alloc(%half_height, %half_width) : !I
  %soft = memref.alloc(%half_height, %half_width) : !I
  func.call @brights(%src, %bright) : (!I, !I) -> ()
  func.call @halve(%bright, %small) : (!I, !I) -> ()
  func.call @across(%small, %rows) : (!I, !I) -> ()
  func.call @down(%rows, %soft) : (!I, !I) -> ()
  func.call @add(%src, %soft, %dst) : (!I, !I, !I) -> ()
  return
}
