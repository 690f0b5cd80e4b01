// Auto-exposure: reduces the picture to its mean brightness, and scales that to a target.

!In  = memref<?x?xvector<4xf32>, #texel.image>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// It uses no ids, so it runs once. `reassoc` lets the sum take any order, so the whole device shares it.
func.func @measure(%src: !In, %mean: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %src, %c0 : !In
  %width = memref.dim %src, %c1 : !In
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : vector<4xf32>
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %y = %c0 to %height step %c1 iter_args(%above = %zero) -> f32 {
    %with_row = scf.for %x = %c0 to %width step %c1 iter_args(%so_far = %above) -> f32 {
      %pixel = memref.load %src[%y, %x] : !In
      %luma = texel.dot %pixel, %weights : vector<4xf32>
      %more = arith.addf %so_far, %luma fastmath<reassoc> : f32
      scf.yield %more : f32
    }
    scf.yield %with_row : f32
  }
  %area = arith.muli %height, %width : index
  %count = arith.index_cast %area : index to i32
  %pixels = arith.sitofp %count : i32 to f32
  %result = arith.divf %sum, %pixels : f32
  memref.store %result, %mean[] : memref<f32>
  return
}

func.func @expose(%src: !In, %mean: memref<f32>, %dst: !Out, %target: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %measured = memref.load %mean[] : memref<f32>
  %darkest = arith.constant 0.001 : f32
  %bounded = arith.maxnumf %measured, %darkest : f32
  %gain = arith.divf %target, %bounded : f32
  %one = arith.constant 1.0 : f32
  %gains = vector.from_elements %gain, %gain, %gain, %one : vector<4xf32>
  %pixel = memref.load %src[%y, %x] : !In
  %result = arith.mulf %pixel, %gains : vector<4xf32>
  memref.store %result, %dst[%y, %x] : !Out
  return
}

func.func @auto_exposure(%src: !In, %dst: !Out, %target: f32 {texel.default = 0.55 : f32, texel.range = [0.05, 1.0]})
    attributes {texel.pipeline} {
  %mean = memref.alloc() : memref<f32>
  func.call @measure(%src, %mean) : (!In, memref<f32>) -> ()
  func.call @expose(%src, %mean, %dst, %target) : (!In, memref<f32>, !Out, f32) -> ()
  return
}
