// Reaction-diffusion: two chemicals grow coral, by the Gray-Scott model. Press play.
//
// texel.previous gives %last what %state held after the frame before.

// The amounts of the chemicals u and v.
!State = memref<?x?xvector<2xf32>, #texel.image<edge = wrap>>
!Out   = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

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

// u everywhere, with v in a few squares of 8x8.
func.func @sow(%state: !State) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c8 = arith.constant 8 : index
  %column = arith.divui %x, %c8 : index
  %row = arith.divui %y, %c8 : index
  %lot = func.call @noise(%column, %row) : (index, index) -> i32
  %few = arith.constant 12 : i32
  %is_seed = arith.cmpi ult, %lot, %few : i32
  %seeded = arith.constant dense<[0.5, 0.5]> : vector<2xf32>
  %bare = arith.constant dense<[1.0, 0.0]> : vector<2xf32>
  %amounts = arith.select %is_seed, %seeded, %bare : vector<2xf32>
  memref.store %amounts, %state[%y, %x] : !State
  return
}

func.func @react(%from: !State, %to: !State, %feed: f32, %kill: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %left = arith.subi %x, %c1 : index
  %right = arith.addi %x, %c1 : index
  %up = arith.subi %y, %c1 : index
  %down = arith.addi %y, %c1 : index
  %here = memref.load %from[%y, %x] : !State
  %w = memref.load %from[%y, %left] : !State
  %e = memref.load %from[%y, %right] : !State
  %n = memref.load %from[%up, %x] : !State
  %s = memref.load %from[%down, %x] : !State

  // Each moves towards the mean of its neighbours, u twice as fast as v.
  %we = arith.addf %w, %e : vector<2xf32>
  %ns = arith.addf %n, %s : vector<2xf32>
  %around = arith.addf %we, %ns : vector<2xf32>
  %quarter = arith.constant dense<0.25> : vector<2xf32>
  %mean = arith.mulf %around, %quarter : vector<2xf32>
  %rates = arith.constant dense<[0.8, 0.4]> : vector<2xf32>
  %spread = texel.mix %here, %mean, %rates : vector<2xf32>

  // u + 2v -> 3v, while u is fed and v dies.
  %u, %v = vector.to_elements %here : vector<2xf32>
  %uv = arith.mulf %u, %v : f32
  %uvv = arith.mulf %uv, %v : f32
  %one = arith.constant 1.0 : f32
  %lack = arith.subf %one, %u : f32
  %fed = arith.mulf %feed, %lack : f32
  %loss = arith.addf %feed, %kill : f32
  %lost = arith.mulf %loss, %v : f32
  %du = arith.subf %fed, %uvv : f32
  %dv = arith.subf %uvv, %lost : f32
  %change = vector.from_elements %du, %dv : vector<2xf32>
  %next = arith.addf %spread, %change : vector<2xf32>
  memref.store %next, %to[%y, %x] : !State
  return
}

func.func @draw(%state: !State, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %amounts = memref.load %state[%y, %x] : !State
  %v = vector.extract %amounts[1] : f32 from vector<2xf32>
  %low = arith.constant 0.05 : f32
  %high = arith.constant 0.35 : f32
  %growth = texel.smoothstep %low, %high, %v : f32
  %sea = arith.constant dense<[0.02, 0.12, 0.2, 1.0]> : vector<4xf32>
  %coral = arith.constant dense<[1.0, 0.6, 0.45, 1.0]> : vector<4xf32>
  %color = texel.mix %sea, %coral, %growth : vector<4xf32>, f32
  memref.store %color, %dst[%y, %x] : !Out
  return
}

func.func @reaction_diffusion(
    %dst: !Out, %state: !State, %last: !State {texel.previous = "state"},
    %frame: i32 {texel.feed = "frame"},
    %feed: f32 {texel.default = 0.055 : f32, texel.range = [0.01, 0.08]},
    %kill: f32 {texel.default = 0.062 : f32, texel.range = [0.045, 0.07]},
    %speed: index {texel.default = 8 : index, texel.range = [0.0, 32.0]})
    attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %is_first = arith.cmpi eq, %frame, %zero : i32
  scf.if %is_first {
    func.call @sow(%state) : (!State) -> ()
  } else {
    memref.copy %last, %state : !State to !State
  }
  %height = memref.dim %state, %c0 : !State
  %width = memref.dim %state, %c1 : !State
  %between = memref.alloc(%height, %width) : !State
  scf.for %i = %c0 to %speed step %c1 {
    func.call @react(%state, %between, %feed, %kill) : (!State, !State, f32, f32) -> ()
    func.call @react(%between, %state, %feed, %kill) : (!State, !State, f32, f32) -> ()
  }
  func.call @draw(%state, %dst) : (!State, !Out) -> ()
  return
}
