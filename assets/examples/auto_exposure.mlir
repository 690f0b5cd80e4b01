// Auto-exposure: reduces the picture to its mean brightness, and scales that to a target.

!In  = memref<?x?xvector<4xf32>, #texel.image>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

// One invocation for each column finds the column's mean.
func.func @mean_of_columns(%src: !In, %columns: memref<?xf32>) {
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %src, %c0 : !In
  %weights = arith.constant dense<[0.2126, 0.7152, 0.0722, 0.0]> : vector<4xf32>
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %y = %c0 to %height step %c1 iter_args(%so_far = %zero) -> f32 {
    %pixel = memref.load %src[%y, %x] : !In
    %luma = texel.dot %pixel, %weights : vector<4xf32>
    %more = arith.addf %so_far, %luma : f32
    scf.yield %more : f32
  }
  %count = arith.index_cast %height : index to i32
  %rows = arith.sitofp %count : i32 to f32
  %mean = arith.divf %sum, %rows : f32
  memref.store %mean, %columns[%x] : memref<?xf32>
  return
}

// One workgroup: each invocation adds up every 64th column, then all add up their sums.
func.func @mean_of_all(%columns: memref<?xf32>, %mean: memref<f32>)
    attributes {texel.grid = [64, 1, 1], texel.workgroup = [64, 1]} {
  %lane = gpu.thread_id x
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %width = memref.dim %columns, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %own = scf.for %x = %lane to %width step %c64 iter_args(%so_far = %zero) -> f32 {
    %column = memref.load %columns[%x] : memref<?xf32>
    %more = arith.addf %so_far, %column : f32
    scf.yield %more : f32
  }
  %sum = gpu.all_reduce add %own uniform {} : (f32) -> f32
  %is_first = arith.cmpi eq, %lane, %c0 : index
  scf.if %is_first {
    %count = arith.index_cast %width : index to i32
    %all = arith.sitofp %count : i32 to f32
    %result = arith.divf %sum, %all : f32
    memref.store %result, %mean[] : memref<f32>
  }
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
  %c1 = arith.constant 1 : index
  %width = memref.dim %src, %c1 : !In
  %columns = memref.alloc(%width) : memref<?xf32>
  %mean = memref.alloc() : memref<f32>
  func.call @mean_of_columns(%src, %columns) : (!In, memref<?xf32>) -> ()
  func.call @mean_of_all(%columns, %mean) : (memref<?xf32>, memref<f32>) -> ()
  func.call @expose(%src, %mean, %dst, %target) : (!In, memref<f32>, !Out, f32) -> ()
  return
}
