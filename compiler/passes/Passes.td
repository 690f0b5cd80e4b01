// The passes that lower one kernel, in the order in which Pipeline.cpp first runs them.
include "compiler/passes/PassBase.td"

def Describe : Texel_Pass<"describe", "Check the kernel and record its formats and grid",
    OfEntry> {
  let description = [{
    Leaves the kernel alone in its module as a `func.func`, checks it, and records on it what later passes need
    of its signature.

      @k(%dst: memref<?x?xf32, 12>)
    becomes
      @k(%dst: memref<?x?xf32, 12> {texel.image = #texel.image<format = r32f>})
          attributes {texel.launch = #texel.launch<grid = <argument = 0>>}
  }];
}

def Inline : Texel_Pass<"inline", "Inline helpers and structure branches"> {
  let description = [{
    Leaves one function of structured control flow. Branches become `scf` by upstream's lifting, one function at a
    time, so that an early return in a helper stays local to it. Upstream's inliner is not used: it folds as it
    goes, with a 64-bit `index` and no thought for ranges.

      func.call @twice(%v)   =>   arith.addf %v, %v
      cf.cond_br %c, ^a, ^b  =>   scf.if %c { ... } else { ... }
  }];
}

def LowerLoops : Texel_Pass<"lower-loops", "Turn linalg, affine, parallel loops and copies into scf.for"> {
  let description = [{
    Leaves `scf.if`, `scf.for` and `scf.while` as the only control flow. Inside a kernel, parallel loops and
    copies run in sequence in each invocation.

      linalg.fill ins(%v) outs(%m)   =>   scf.for %i = 0 to size { memref.store %v, %m[%i] }
  }];
}

def DecomposeVectors : Texel_Pass<"decompose-vectors", "Spell composite vector operations with simple ones"> {
  let description = [{
    Operations on matrices, contractions, outer products, reductions along axes, scans, transposes, slices and masks become arithmetic on
    vectors, `extract`, `insert` and `shuffle`, mostly by upstream's patterns. A sum starts from its accumulator and
    takes its terms in row-major order. A `vector.mask` around an access becomes that access's mask.

      vector.multi_reduction <add>, %m, %acc [0]   =>   (%acc + %m[0]) + %m[1]
  }];
}

def SplitParameters : Texel_Pass<"split-parameters", "Read matrices and arrays that are parameters a row at a time"> {
  let description = [{
    Only the rows and lanes that are used are read, where they are used, and a computed index stays an index.

      %row = vector.extract %lights[%i]   =>   %row = texel.parameter 2 [minui(%i, 63)] : vector<4xf32>
  }];
}

def ResolveMemrefs : Texel_Pass<"resolve-memrefs", "Branch on memrefs that are chosen at run time"> {
  let description = [{
    SPIR-V cannot choose between pointers at run time. So control flow carries a number in place of a memref, and
    each access branches on it.

      %m = arith.select %c, %a, %b              %n = arith.select %c, 0, 1
      %v = memref.load %m[%i]            =>     %v = scf.if (%n == 0) { load %a[%i] } else { load %b[%i] }
  }];
}

def LowerTables : Texel_Pass<"lower-tables", "Turn constant tensors into constant globals"> {
  let description = [{
    A constant tensor becomes a constant global, so that one path serves both. So does a global that nothing writes;
    one in workgroup memory becomes an allocation.

      %t = arith.constant dense<[1, 2]> : tensor<2xi8>         %t = memref.get_global @table
      %v = tensor.extract %t[%i]                         =>    %v = memref.load %t[%i]
  }];
}

def LowerVectorAccesses : Texel_Pass<"lower-vector-accesses", "Load and store vectors an element at a time",
    Unchecked> {
  let description = [{
    Each element of a transfer, a load, a store, a gather or a scatter becomes a `memref.load` or a `memref.store`,
    to which the rule for ranges then applies. texel-widen joins aligned ones again.

      vector.transfer_read %a[%i], %pad   =>   vector.from_elements (%i <u size ? %a[%i] : %pad), ...
  }];
}

def Relax : Texel_Pass<"relax", "Apply --relaxed",
    Relaxed> {
  let description = [{
    Under `--relaxed`, every float operation gets `fastmath<fast>`. In a shader's replacement for a present GPU,
    `contract` on f32 gains `reassoc`: GLSL left that to the driver too, which is slower without it.

      arith.addf %a, %b   =>   arith.addf %a, %b fastmath<fast>
  }];
}

def ChooseModes : Texel_Pass<"choose-modes", "Choose fetch, read or buffer for each image",
    OfEmulation # Mode # Opt> {
  let description = [{
    Decides how each image is bound, once helpers are inlined. A flag that names the image beats a flag for all
    images, which beats the attribute; otherwise the cost model's preference holds where the target can meet it.
    An image that the target cannot use in the mode asked for goes through a buffer, whose values are the same.

      %src {texel.image = #texel.image<format = r8>}   =>   %src {texel.image = #texel.image<mode = fetch, format = r8>}
  }];
}

def LowerSampling : Texel_Pass<"lower-sampling", "Sample by the hardware or in the kernel",
    OfEmulation # Relaxed # Specialized> {
  let description = [{
    Lowers samples, gathers and queries, after modes are chosen and while views and `index` still exist. A lookup
    is an image instruction where the hardware gives the language's result, and otherwise loads from the same
    view, with the filter in the kernel. A query that no instruction can answer stays, and later becomes a field.

      %c = texel.sample %src, %uv   =>   fetch:  %c = texel.image_instruction OpImageSampleExplicitLod %src(%uv) Lod 0
                                         read:   four memref.load from %src, blended
  }];
}

def FoldViews : Texel_Pass<"fold-views", "Access whole memrefs, guarding the ranges of views",
    Unchecked> {
  let description = [{
    Every access goes to a whole memref. The range rule of each view on the way is written out here, before
    anything can fold on the assumption that indices are in range. The whole memref's own rule stays on the
    access, where later passes can prove it away. A memref of wide vectors gets their lanes as further dimensions,
    and a `memref.view` is read and written by bytes.

      %w = memref.subview %a[1] [2] [1]           %j = arith.addi %i, 1
      %v = memref.load %w[%i]              =>     %t = texel.load %a[%j] edge "zero"
                                                  %v = arith.select (%i <u 2), %t, 0
  }];
}

def SplitVectors : Texel_Pass<"split-vectors", "Cut vectors into pieces of at most four lanes"> {
  let description = [{
    Leaves only scalars and vectors of 2 to 4, in loops and branches too. Each row is cut into fours and a rest.

      arith.addf %a, %b : vector<2x5xf32>   =>   for each row, an arith.addf of vector<4xf32> and one of f32
  }];
}

def PinIndex : Texel_Pass<"pin-index", "Turn index into i32"> {
  let description = [{
    `index` becomes i32, and the index dialect becomes arith. Upstream's folders take `index` for 64 bits, so this
    comes before anything folds. Only gpu ids and the indices of atomics keep the type, behind casts.

      index.remu (constant -1 : index), (constant 7 : index)   =>   arith.remui (-1 : i32), (7 : i32)
  }];
}

def Specialize : Texel_Pass<"specialize", "Apply --specialize",
    Specialized> {
  let description = [{
    The parameters and sizes that `--specialize` names become constants.

      @k(%n: i32 {texel.default = 3 : i32}) { use(%n) }   =>   @k(%n: i32) { use(arith.constant 3) }
  }];
}

def FindEdges : Texel_Pass<"find-edges", "Know the edge handling that is written out by hand"> {
  let description = [{
    A load whose indices are all clamped to its own image takes the edge rule instead, and an id's test against a
    size becomes a range test. Later passes then leave both out of the interior.

      texel.load %src[min(max(%y, 0), %h - 1), ...] edge "zero"   =>   texel.load %src[%y, ...] edge "clamp"
      arith.cmpi slt, %x, %width                                  =>   arith.cmpi ult, %x, %width
  }];
}

def Simplify : Texel_Pass<"simplify", "Fold, merge equal values and drop dead ones"> {
  let description = [{
    One walk that folds, merges equal values and drops dead ones, in linear time.

    Sums of i32 are kept as `value + constant`, so that the same texel has the same indices however they were
    reached; that is what lets the points of a block share their loads. Loads from memory that nothing writes
    merge like any pure operation.

      (%y + 1) + 2  =>  %y + 3           %row + (%x + 1)  =>  (%row + %x) + 1
  }];
}

def TileContraction : Texel_Pass<"tile-contraction", "Tile a matrix product or a convolution",
    OfTarget # Opt # Unchecked # [Choice<"stage", "auto, on or off">, Choice<"workgroup", "XxY[xZ]">,
                                  Choice<"coarsen", "XxY">]> {
  let description = [{
    Takes a kernel that is one sum for each grid point, with factors that points share along different axes. A
    workgroup then loads each factor once, a chunk of steps at a time, and an invocation keeps a block of sums in
    registers. Each sum keeps its order. This chooses the kernel's schedule and maps its grid too.

      for %k { %sum += %a[%y, %k] * %b[%k, %x] }
    becomes
      for %chunk { fill %a_panel and %b_panel; gpu.barrier
                   for %k in %chunk { %sum[i][j] += %a_panel[%k, i] * %b_panel[%k, j], for the whole block } }
  }];
}

def ChooseSchedule : Texel_Pass<"choose-schedule", "Choose the workgroup and the block",
    OfTarget # Opt # [Choice<"workgroup", "XxY[xZ]">, Choice<"coarsen", "XxY">]> {
  let description = [{
    Fixes the workgroup's size and the block that one invocation computes, from the source, the flags or the cost
    model, and refuses a request that would change a result.

      #texel.launch<>   =>   #texel.launch<workgroup = [32, 4, 1], block = [1, 4, 1]>
  }];
}

def Unroll : Texel_Pass<"unroll", "Unroll constant loops",
    Opt> {
  let description = [{
    Writes out loops with constant bounds, inner ones first, within a budget of operations, and of copies of the
    loops that stay.

      scf.for %i = 0 to 2 { body(%i) }   =>   body(0); body(1)
  }];
}

def Contract : Texel_Pass<"contract", "Fuse products into sums where fastmath allows"> {
  let description = [{
    Fuses a product into a sum where both allow it. SPIR-V has one switch for fusing and reordering alike, so an
    operation that allows only `contract` must otherwise stay NoContraction.

      arith.addf (arith.mulf %a, %b fastmath<contract>), %c fastmath<contract>   =>   math.fma %a, %b, %c
  }];
}

def LowerReports : Texel_Pass<"lower-reports", "Write assertions, prints and probes to buffers"> {
  let description = [{
    `cf.assert` and `gpu.printf` write records for the host, and the debugger's probe writes its value for each
    grid point. Invocations outside the grid say nothing.

      cf.assert %ok, "why"   =>   scf.if (not %ok) { append the site and the ids to %texel_report }
  }];
}

def GuardLoops : Texel_Pass<"guard-loops", "Stop and report runaway loops"> {
  let description = [{
    An instrument for a run, which the shown and exported code does not have. Every iteration of every loop takes
    one from a counter, and all loops end when it is spent.

      scf.while (%go) { body }   =>   scf.while (%go and %left > 0) { %left -= 1; body }; report if spent
  }];
}

def MapGrid : Texel_Pass<"map-grid", "Guard the grid's edge and coarsen",
    Unchecked> {
  let description = [{
    Turns the source's ids into the hardware's, keeps invocations outside the grid from changing anything, and
    coarsens.

    A kernel that observes its workgroup runs whole, with its writes to arguments guarded. Any other runs under
    one guard, once for each point of its block. A point past the grid's edge then skips just its effects where
    the rest is harmless, so that all the block's loads lie in one scope and can merge. Where copies of the body
    would hold many loops, which drivers are slow to compile, the points are a loop too.

      body(global_id)   =>   if (origin < grid) { body(origin); body(origin + 1) with stores under origin + 1 < grid }
  }];
}

def Stage : Texel_Pass<"stage", "Stage a stencil's window in workgroup memory",
    OfTarget # Unchecked # [Choice<"stage", "auto, on or off">]> {
  let description = [{
    A stencil's window goes through workgroup memory. Where every load of an input lies a bounded step from the
    invocation's own block, the workgroup loads its tile once, edge rule and all, and the loads read the tile with
    no guards.

      load %src[%y, %x - 1]   =>   fill %tile from %src; gpu.barrier; load %tile[%row, %column]
  }];
}

def GatherAtomics : Texel_Pass<"gather-atomics", "Join contended atomics before they reach memory", OfTarget # Opt> {
  let description = [{
    Takes an argument that the kernel touches only by atomics of one kind, whose results are unused. If it is small,
    the workgroup keeps copies of it in its own memory, and passes on what has changed. Else, the lanes of a
    subgroup that aim at its lowest element leave one atomic between them.

      atomic_rmw addi %one, %bins[%i]
    becomes
      clear %table; gpu.barrier
      atomic_rmw addi %one, %table[%i * 8 + thread % 8]
      gpu.barrier; for each bin whose copies add up to a %count that is not 0: atomic_rmw addi %count, %bins[bin]
  }];
}

def ShareLoads : Texel_Pass<"share-loads", "Order a block's work by its loads"> {
  let description = [{
    Orders a block's work by the texels that it needs. texel-simplify has merged the points' equal loads; left in
    the source's order, a whole window would stay in registers. Here each load comes once, in row-major order,
    followed at once by all the work that was waiting for it; stores come last. Effects keep their order, and no
    value is computed differently.

      load a; load b; p0 = a + b; store p0; load c; p1 = b + c; store p1
    becomes
      load a; load b; p0 = a + b; load c; p1 = b + c; store p0; store p1
  }];
}

def HoistGuards : Texel_Pass<"hoist-guards", "Copy the kernel for blocks in the interior",
    OfTarget # Opt # Gather # [Choice<"hoist", "auto, on or off">]> {
  let description = [{
    One test for a block's whole window, and a second copy of the kernel for the blocks that pass it. texel-guard-
    ranges then proves that copy's guards away.

      if (in grid) { body }   =>   if (in grid) { if (x - 2 < width && x + 2 < width) { body } else { body } }
  }];
}

def AlignQuads : Texel_Pass<"align-quads", "Give rows of whole quads their own copy of the kernel", Opt> {
  let description = [{
    Four lanes are one access only if they start on 16 bytes and are in range together. Where that depends on the
    length of a buffer's rows, the kernel tests it once. Only kernels with accesses of vectors are copied.

      body   =>   scf.if (size & 3 == 0) { body } else { body } {texel.aligned_rows = array<i32: 0, 1>}
  }];
}

def GuardRanges : Texel_Pass<"guard-ranges", "Guard the accesses that may be out of range",
    OfTarget # Unchecked> {
  let description = [{
    Writes out the range rule of every access, one dimension at a time, unless it can be proven idle or left to
    the hardware. Loads are guarded without branches, so that they still merge.

      texel.load %m[%i] edge "clamp"   =>   texel.load %m[clamp(%i, 0, size - 1)]
      texel.load %m[%i] edge "zero"    =>   select(%i <u size, texel.load %m[select(%i <u size, %i, 0)], 0)
      texel.store %v, %m[%i] guarded   =>   scf.if (%i <u size) { texel.store %v, %m[%i] }
  }];
}

def Gather : Texel_Pass<"gather", "Turn neighbouring fetches into gathers",
    OfTarget # Gather> {
  let description = [{
    Neighbouring fetches from a one-channel image become OpImageGather, four texels at once. It runs after texel-
    guard-ranges, and so takes only indices that are in range as they stand.

      load [y, x]; load [y, x + 1]; load [y + 1, x]; load [y + 1, x + 1]   =>   gather((x + 1, y + 1) / size)
  }];
}

def LowerImages : Texel_Pass<"lower-images", "Turn image accesses into instructions or buffer accesses",
    OfEmulation # Relaxed> {
  let description = [{
    Lowers loads, stores and atomics on image arguments. They index whole images with i32s that are in range, or
    that robust hardware takes care of. In fetch and read mode each becomes an image instruction, and a store
    first rounds to the format, since hardware may truncate or saturate. In buffer mode the argument becomes a
    flat storage buffer of texels, level after level, which the kernel decodes and encodes.

      %c = texel.load %src[%y, %x] : rgba8, buffer   =>   %w = memref.load %src[%y * width + %x] : memref<?xi32>
                                                          %c = texel.instruction glsl UnpackUnorm4x8(%w)
  }];
}

def Flatten : Texel_Pass<"flatten", "Give memrefs rank 1 and a storage class",
    OfTarget # Uniform> {
  let description = [{
    Every buffer, allocation and table gets rank 1 and an explicit storage class.

      texel.load %m[%y, %x] : memref<?x4xf32>   =>   memref.load %m[%y * 4 + %x] : memref<?xf32, StorageBuffer>
  }];
}

def Widen : Texel_Pass<"widen", "Move four neighbouring elements of a buffer at once",
    OfTarget # Opt> {
  let description = [{
    Four neighbouring 32-bit elements of a buffer move as one 16-byte access, where their first index is known to
    be a multiple of four. The wide view is a second binding of the same buffer, whose range is whole 16 bytes, so
    any quad that holds an element in range can be loaded. In a kernel that had accesses of vectors, this also serves
    buffers that are both read and written, and workgroup memory of which every access is a quad. In a shader's
    replacement, two neighbouring stores become one too.

      load %m[4 * %i]; ...; load %m[4 * %i + 3]   =>   load %m_quads[%i] : vector<4xf32>
  }];
}

def ClaimWords : Texel_Pass<"claim-words", "Find narrow stores that need no atomics"> {
  let description = [{
    Where one invocation stores every narrow element of a word, in one block, nobody else may touch that word, and
    its stores need no atomics when the target lacks narrow storage.

      store %m[2 * %i]; store %m[2 * %i + 1] : i16   =>   the same, each with {texel.owns_word}
  }];
}

def ReadGrid : Texel_Pass<"read-grid", "Take the grid of an indirect launch from its buffer"> {
  let description = [{
    Where the grid is flat along z, the dispatch folds a long row of workgroups into z, and the kernel unfolds it.

      texel.field "grid" 0[0]   =>   memref.load %launch_size[3]
      texel.field "base" 0[0]   =>   texel.field "base" 0[0] + gpu.block_id z * memref.load %launch_size[0]
  }];
}

def Measure : Texel_Pass<"measure", "Have a shader find its sizes itself"> {
  let description = [{
    The engine of a `texel.shader` knows nothing of Texel's fields. So the kernel asks its images, its buffers and
    its dispatch, and a note says what else the engine must change. An instrumented copy keeps its fields.

      texel.field "extent" 0[1]   =>   texel.image_instruction OpImageQuerySize %src
      texel.field "base" 0[0]     =>   arith.constant 0
  }];
}

def LowerFields : Texel_Pass<"lower-fields", "Lay out the push constants and the blocks of parameters",
    OfTarget # Bindings> {
  let description = [{
    Parameters and what else the host passes become memrefs of rank 0 in the push constants, and past the target's
    limit in a uniform buffer. Narrow ones are then legalised like any other narrow memory. Matrices, arrays and
    the parameters that the user has placed come first, as the members of their blocks.

      @k(%gain: f32)   =>   @k(%unused: i32, %gain: memref<f32, PushConstant> {texel.field = #texel.field<...>})
  }];
}

def LowerCollectives : Texel_Pass<"lower-collectives", "Lower workgroup and subgroup reductions",
    OfEmulation> {
  let description = [{
    Leaves the subgroup operations that every device with subgroups has: those on i32 and f32. Other types move as
    words; a reduction that words cannot express visits the lanes in order. `gpu.all_reduce` is a tree in
    workgroup memory. Where the target lacks a subgroup capability that the kernel uses, consecutive invocations
    play the subgroups through workgroup memory, which is exact if the whole workgroup reaches each operation
    together.

      %m = gpu.subgroup_reduce maxui %v : i8   =>   %w = gpu.subgroup_reduce maxui (arith.extui %v) : i32
                                                    %m = arith.trunci %w : i32 to i8
  }];
}

def PauseLoops : Texel_Pass<"pause-loops", "Spread long loops over several dispatches"> {
  let description = [{
    An instrument for lavapipe, which ends all the loops of a shader once they have run 65,535 iterations in all.
    An invocation counts its iterations. When it has run the dispatch's share, it saves its place and its values
    and says so in the report; the host dispatches again, and it goes on from there. It also pauses at a barrier,
    until no invocation is left in a loop.

      scf.while (%i = 0) { test; body }   =>   restore; scf.while (%go) { pause if spent; test; body }; save
  }];
}

def DetectCuts : Texel_Pass<"detect-cuts", "Report loops that the driver cut short"> {
  let description = [{
    An instrument for lavapipe. Once it has cut one loop it cuts all that follow, so a last loop of two or three
    iterations counts how often it really ran.

      body   =>   body; %n = count to %trips; report if %n != %trips
  }];
}

def UseScratch : Texel_Pass<"use-scratch", "Move large tables and allocations to a buffer"> {
  let description = [{
    An instrument for a run. Drivers take minutes over a large array in a shader, so tables and allocations past an
    allowance move to the one Scratch binding, as does all that a paused invocation keeps. With no storage buffer
    to spare on the device, tables go to a uniform buffer if they fit, and the rest stays.

      memref.load %table[%i]   =>   memref.load %scratch[4 + %i]
  }];
}

def ExpandComposites : Texel_Pass<"expand-composites", "Spell out operations of several steps",
    Relaxed> {
  let description = [{
    Spells out the operations that take several steps: pixel maths, reductions, slices, bit casts that change
    lanes, and conversions with a rounding mode. It runs before any type widens, so each step rounds to the type
    that the source named. Where fastmath allows, f32 pixel maths becomes GLSL's own instruction.

      %d = texel.dot %a, %b : vector<2xf16>   =>   %p = arith.mulf %a, %b : vector<2xf16>
                                                   %d = arith.addf %p[0], %p[1] : f16
  }];
}

def LegalizeStorage : Texel_Pass<"legalize-storage", "Give memory the elements that its storage class can hold",
    OfEmulation # Workarounds> {
  let description = [{
    Gives each memref cells that its storage class can hold on the target. Memrefs other than images have rank 1,
    or rank 0 as fields, and only loads, stores and atomics use them. What the host sees keeps its tight layout:
    narrow elements without a storage capability are packed in words, and a store leaves its neighbours whole by
    atomics. Memory that only the kernel sees is widened instead, unless workgroup memory would then not fit.
    Afterwards atomics are on i32 or i64.

      %v = memref.load %a[%i] : memref<?xi8>   =>   %w = memref.load %a[%i / 4] : memref<?xi32>
                                                    %v = arith.trunci (%w >> (%i * 8 & 31)) : i32 to i8
  }];
}

def EmulateFloats : Texel_Pass<"emulate-floats", "Compute missing float types in f32",
    OfEmulation # Relaxed> {
  let description = [{
    Computes bf16, and f16 where the target lacks Float16, in f32, rounding after each operation. f32 has more
    than twice their precision, so a sum, product, quotient or root that rounds twice is still the nearest. f64
    without Float64 is an error. Under --relaxed all three are plain f32. Memory holds only their bits by now.

      %s = arith.addf %a, %b : f16   =>   %t = arith.addf %a, %b : f32
                                          %s = (the nearest f16 of %t) : f32
  }];
}

def ExpandMaths : Texel_Pass<"expand-maths", "Expand arithmetic that SPIR-V defines otherwise",
    OfTarget # Relaxed # Workarounds> {
  let description = [{
    Rewrites each arith and math operation that SPIR-V lacks, or defines otherwise than MLIR, into ones that
    agree. What it makes is expanded in turn. Native f16 keeps only its basic arithmetic: the rest goes through
    f32, as it does when emulated, so that the capability changes no result. fastmath flags allow GLSL's own
    instructions.

      %r = arith.remsi %a, %b : i32   =>   %u = arith.remui |%a|, |%b| : i32
                                           %r = arith.select (%a < 0), -%u, %u : i32
  }];
}

def EmulateIntegers : Texel_Pass<"emulate-integers", "Compute missing integer types in wider ones",
    OfEmulation # Workarounds> {
  let description = [{
    Computes each integer type that the target lacks in the next width that it has, or in i64. A value is always
    held sign-extended. That keeps both its signed and its unsigned order, so comparisons, minima and bitwise
    operations need nothing more; unsigned operations mask their operands, and results that can overflow are
    extended again. texel-expand-maths has left only basic operations. A narrow value survives only between a load
    or a store and its conversion, which folding cannot see through.

      %q = arith.divui %a, %b : i8   =>   %t = arith.divui (%a & 255), (%b & 255) : i32
                                          %q = arith.shrsi (%t << 24), 24 : i32
  }];
}

def EmulateWideIntegers : Texel_Pass<"emulate-wide-integers", "Compute i64 in pairs of words",
    OfEmulation> {
  let description = [{
    Computes i64 as a low and a high word where the target lacks Int64; a vector becomes two vectors. Earlier
    passes have left only basic operations, and no i64 in memory. A loop that counts in i64 first becomes an
    scf.while.

      %s = arith.addi %a, %b : i64   =>   %s.low = arith.addi %a.low, %b.low : i32
                                          %s.high = %a.high + %b.high + (%s.low < %a.low)
  }];
}

def AvoidDriverFaults : Texel_Pass<"avoid-driver-faults", "Spell otherwise what drivers get wrong",
    OfTarget # Workarounds> {
  let description = [{
    Spells otherwise the arithmetic that a driver is known to get wrong, once every type is one that the target
    has. Bit-field instructions keep a driver from folding the code back to what it was.

      %d = arith.subi %a, %b : i8   =>   %w = arith.subi (arith.extsi %a), (arith.extsi %b) : i32
                                         %d = arith.trunci (OpBitFieldSExtract %w, 0, 8) : i32 to i8
  }];
}

def RotateLoops : Texel_Pass<"rotate-loops", "Carry the results that a loop's test computes",
    OfTarget # Workarounds> {
  let description = [{
    A loop's results come only from its carried values. Some drivers run a loop's test again for invocations that
    have left it, with their loads masked to zero, and so lose any result that the test computes. Such a loop
    runs its test in its body instead, and carries the results and the verdict.

      while (%i) { %v = load; condition(%c) %v } do { body }
    becomes
      while (%i, %v, %go) { condition(%go) } do { %w = load; %j = if (%c) { body } else { %i }; yield %j, %w, %c }
  }];
}

def HideZeros : Texel_Pass<"hide-zeros", "Keep a driver from folding products and quotients with zero",
    OfTarget # Workarounds> {
  let description = [{
    lavapipe folds `x * 0`, `0 / x` and `x / 0` to zero or to junk, whatever x is, wherever it finds the zero to
    be a constant: also after it has unrolled a loop or read a table. Such an operand goes through a selection
    that no driver can decide.

      %q = arith.divf %x, %zero   =>   %never = arith.cmpi eq, (gpu.block_id z), -1
                                       %q = arith.divf %x, (arith.select %never, 3.0, %zero)
  }];
}

def ConvertToSpirv : Texel_Pass<"convert-to-spirv", "Convert to the SPIR-V dialect",
    OfTarget # Relaxed # Workarounds> {
  let description = [{
    Replaces the kernel by a `spirv.module`, and records its interface. Values that loops and branches carry become OpPhi.

      func.func @k(%dst: memref<?xf32, StorageBuffer>)   =>   spirv.module { spirv.GlobalVariable @dst; spirv.func @main }
  }];
}
