// Game of life: Conway's cells on a torus, with fading trails. Press play.
//
// texel.previous gives %last the frame before. Red holds the cell; green and blue its trail.

!World = memref<?x?xvector<4xf32>, #texel.image<format = rgba8, edge = wrap>>

// A number from 0 to 255 that looks random.
func.func private @noise(%x: index, %y: index) -> i32 {
  %xi = arith.index_cast %x : index to i32
  %yi = arith.index_cast %y : index to i32
  %odd = arith.constant 1664525 : i32
  %golden = arith.constant 0x9E3779B1 : i32
  %c15 = arith.constant 15 : i32
  %c24 = arith.constant 24 : i32
  %row = arith.muli %yi, %odd : i32
  %key = arith.addi %row, %xi : i32
  %spread = arith.muli %key, %golden : i32
  %high = arith.shrui %spread, %c15 : i32
  %folded = arith.xori %spread, %high : i32
  %mixed = arith.muli %folded, %golden : i32
  %byte = arith.shrui %mixed, %c24 : i32
  return %byte : i32
}

func.func @life(
    %dst: !World, %last: !World {texel.previous = "dst"},
    %frame: i32 {texel.feed = "frame"},
    %density: i32 {texel.default = 64 : i32, texel.range = [0.0, 255.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y

  // The living among the 3x3 cells, this one included.
  %first = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nothing = arith.constant dense<0.0> : vector<4xf32>
  %sum = scf.for %dy = %first to %c2 step %c1 iter_args(%sum0 = %nothing) -> vector<4xf32> {
    %row = scf.for %dx = %first to %c2 step %c1 iter_args(%sum1 = %sum0) -> vector<4xf32> {
      %sx = arith.addi %x, %dx : index
      %sy = arith.addi %y, %dy : index
      %cell = memref.load %last[%sy, %sx] : !World
      %sum2 = arith.addf %sum1, %cell : vector<4xf32>
      scf.yield %sum2 : vector<4xf32>
    }
    scf.yield %row : vector<4xf32>
  }
  %living = vector.extract %sum[0] : f32 from vector<4xf32>

  // A cell lives with three neighbours, or with two if it lived already.
  %before = memref.load %last[%y, %x] : !World
  %self = vector.extract %before[0] : f32 from vector<4xf32>
  %neighbours = arith.subf %living, %self : f32
  %three = arith.constant 3.0 : f32
  %is_born = arith.cmpf oeq, %neighbours, %three : f32
  %survives = arith.cmpf oeq, %living, %three : f32
  %by_rule = arith.ori %is_born, %survives : i1

  // The first frame is random.
  %zero = arith.constant 0 : i32
  %is_first = arith.cmpi eq, %frame, %zero : i32
  %lot = func.call @noise(%x, %y) : (index, index) -> i32
  %by_lot = arith.cmpi slt, %lot, %density : i32
  %lives = arith.select %is_first, %by_lot, %by_rule : i1

  %fade = arith.constant dense<[0.0, 0.6, 0.88, 0.0]> : vector<4xf32>
  %black = arith.constant dense<[0.0, 0.0, 0.0, 1.0]> : vector<4xf32>
  %trail = math.fma %before, %fade, %black : vector<4xf32>
  %white = arith.constant dense<1.0> : vector<4xf32>
  %color = arith.select %lives, %white, %trail : vector<4xf32>
  memref.store %color, %dst[%y, %x] : !World
  return
}
