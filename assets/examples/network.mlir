// Neural network: a small convolutional network on tensors, as a framework's compiler might emit it.
//
// Four filters find edges; then come ReLU, pooling, a 1x1 layer, and a softmax that gives each place one of
// five classes: flat, or an edge that faces one of four ways. result0 paints the classes, and result1 is how
// much of the picture each has. The Lowering tab shows the tensors becoming memory.

#all = affine_map<(n, y, x, c) -> (n, y, x, c)>

func.func @network(%src: tensor<?x?x3xf32>, %gain: f32 {texel.default = 6.0 : f32, texel.range = [0.0, 20.0]})
    -> (tensor<?x?x3xf32>, tensor<5xf32>) {
  // [y, x, input channel, filter]
  %filters = arith.constant dense<[
    [[[-0.3, 0.3, -0.3, 0.3], [-0.6, 0.6, -0.6, 0.6], [-0.1, 0.1, -0.1, 0.1]],
     [[ 0.0, 0.0, -0.6, 0.6], [ 0.0, 0.0, -1.2, 1.2], [ 0.0, 0.0, -0.2, 0.2]],
     [[ 0.3, -0.3, -0.3, 0.3], [0.6, -0.6, -0.6, 0.6], [0.1, -0.1, -0.1, 0.1]]],
    [[[-0.6, 0.6, 0.0, 0.0], [-1.2, 1.2, 0.0, 0.0], [-0.2, 0.2, 0.0, 0.0]],
     [[ 0.0, 0.0, 0.0, 0.0], [ 0.0, 0.0, 0.0, 0.0], [ 0.0, 0.0, 0.0, 0.0]],
     [[ 0.6, -0.6, 0.0, 0.0], [1.2, -1.2, 0.0, 0.0], [0.2, -0.2, 0.0, 0.0]]],
    [[[-0.3, 0.3, 0.3, -0.3], [-0.6, 0.6, 0.6, -0.6], [-0.1, 0.1, 0.1, -0.1]],
     [[ 0.0, 0.0, 0.6, -0.6], [ 0.0, 0.0, 1.2, -1.2], [ 0.0, 0.0, 0.2, -0.2]],
     [[ 0.3, -0.3, 0.3, -0.3], [0.6, -0.6, 0.6, -0.6], [0.1, -0.1, 0.1, -0.1]]]]> : tensor<3x3x3x4xf32>
  // [1, 1, filter, class]
  %weights = arith.constant dense<[[[
    [-1.0, 2.0, -0.5, 0.0, 0.0],
    [-1.0, -0.5, 2.0, 0.0, 0.0],
    [-1.0, 0.0, 0.0, 2.0, -0.5],
    [-1.0, 0.0, 0.0, -0.5, 2.0]]]]> : tensor<1x1x4x5xf32>
  %biases = arith.constant dense<[4.0, 0.0, 0.0, 0.0, 0.0]> : tensor<5xf32>
  // [1, 1, class, colour]
  %palette = arith.constant dense<[[[
    [0.05, 0.06, 0.12], [1.0, 0.35, 0.25], [0.2, 0.8, 0.9], [1.0, 0.85, 0.3], [0.55, 0.4, 1.0]]]]> : tensor<1x1x5x3xf32>

  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %src, %c0 : tensor<?x?x3xf32>
  %width = tensor.dim %src, %c1 : tensor<?x?x3xf32>
  %batch = tensor.expand_shape %src [[0, 1], [2], [3]] output_shape [1, %height, %width, 3]
      : tensor<?x?x3xf32> into tensor<1x?x?x3xf32>

  // Convolution and ReLU
  %h1 = arith.subi %height, %c2 : index
  %w1 = arith.subi %width, %c2 : index
  %e1 = tensor.empty(%h1, %w1) : tensor<1x?x?x4xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32>
  %edges = linalg.conv_2d_nhwc_hwcf ins(%batch, %filters : tensor<1x?x?x3xf32>, tensor<3x3x3x4xf32>)
      outs(%z1 : tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32>
  %active = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%edges : tensor<1x?x?x4xf32>) {
  ^bb0(%edge: f32):
    %scaled = arith.mulf %edge, %gain : f32
    %positive = arith.maximumf %scaled, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<1x?x?x4xf32>

  // The greatest of each 2x2 block. Nothing is negative, so the search can start from zero.
  %h2 = arith.divui %h1, %c2 : index
  %w2 = arith.divui %w1, %c2 : index
  %window = tensor.empty() : tensor<2x2xf32>
  %e2 = tensor.empty(%h2, %w2) : tensor<1x?x?x4xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32>
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%active, %window : tensor<1x?x?x4xf32>, tensor<2x2xf32>) outs(%z2 : tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32>

  // The classes
  %e3 = tensor.empty(%h2, %w2) : tensor<1x?x?x5xf32>
  %biased = linalg.broadcast ins(%biases : tensor<5xf32>) outs(%e3 : tensor<1x?x?x5xf32>) dimensions = [0, 1, 2]
  %scores = linalg.conv_2d_nhwc_hwcf ins(%pooled, %weights : tensor<1x?x?x4xf32>, tensor<1x1x4x5xf32>)
      outs(%biased : tensor<1x?x?x5xf32>) -> tensor<1x?x?x5xf32>
  %classes = linalg.softmax dimension(3) ins(%scores : tensor<1x?x?x5xf32>) outs(%e3 : tensor<1x?x?x5xf32>)
      -> tensor<1x?x?x5xf32>

  // result0
  %e4 = tensor.empty(%h2, %w2) : tensor<1x?x?x3xf32>
  %z4 = linalg.fill ins(%zero : f32) outs(%e4 : tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32>
  %painted = linalg.conv_2d_nhwc_hwcf ins(%classes, %palette : tensor<1x?x?x5xf32>, tensor<1x1x5x3xf32>)
      outs(%z4 : tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32>
  %picture = tensor.collapse_shape %painted [[0, 1], [2], [3]] : tensor<1x?x?x3xf32> into tensor<?x?x3xf32>

  // result1, in places. Columns first, so that the sums run side by side.
  %e5 = tensor.empty(%w2) : tensor<?x5xf32>
  %z5 = linalg.fill ins(%zero : f32) outs(%e5 : tensor<?x5xf32>) -> tensor<?x5xf32>
  %columns = linalg.reduce { arith.addf } ins(%classes : tensor<1x?x?x5xf32>) outs(%z5 : tensor<?x5xf32>)
      dimensions = [0, 1]
  %none = arith.constant dense<0.0> : tensor<5xf32>
  %areas = linalg.reduce { arith.addf } ins(%columns : tensor<?x5xf32>) outs(%none : tensor<5xf32>) dimensions = [0]
  return %picture, %areas : tensor<?x?x3xf32>, tensor<5xf32>
}
