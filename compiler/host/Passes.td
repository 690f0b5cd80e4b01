// The passes over a whole program, in the order in which Pipeline.cpp runs them.
include "compiler/passes/PassBase.td"

def SelectEntry : Texel_Pass<"select-entry", "Check the entry, and record what the program takes", OfEntry> {
  let description = [{
    The function with a `texel.signature` is the program. A kernel that stands alone gets one that launches it.

      func.func @k(%m) { gpu.global_id x ... }
    gains
      func.func private @k.launch(%m) attributes {texel.signature = ...} { texel.dispatch @k(%m) }
  }];
}

def InlineHost : Texel_Pass<"inline-host", "Inline the helpers of host code"> {
  let description = [{
    A call to a function that loads, stores or uses ids runs it as a kernel. In a whole-image loop, only one that
    uses ids is a kernel.

      func.call @helper(%m)   =>   the helper's body
      func.call @kernel(%m)   =>   texel.dispatch @kernel(%m)
  }];
}

def DecomposeLinalg : Texel_Pass<"decompose-linalg", "Spell softmax, packing and arithmetic on tensors in structured operations"> {
  let description = [{
    Softmax and elementwise operations go by upstream's rules. A constant tensor of one value becomes a fill, and a
    reshape to listed sizes a collapse and an expansion.

      linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b
    becomes
      linalg.generic outs(%b) { tensor.extract %a[linalg.index 0 * 4 + linalg.index 1] }
  }];
}

def Bufferize : Texel_Pass<"bufferize", "Give tensors memory, by upstream's one-shot bufferisation"> {
  let description = [{
    An argument's tensor is never written. Each allocation takes the name of the tensor that it ends up holding.

      %sum = linalg.add ins(%a, %b) outs(tensor.empty())   =>   %sum = memref.alloc(); linalg.add ins(%a, %b) outs(%sum)
  }];
}

def AllocateResults : Texel_Pass<"allocate-results", "Give each result an allocation of its own"> {
  let description = [{
    A view, an argument, a table, a choice between memrefs, or one that is returned twice, is copied.

      return %view   =>   %result = memref.alloc(); memref.copy %view, %result; return %result
  }];
}

def InferSizes : Texel_Pass<"infer-sizes", "Record what linalg and copies ask of the arguments' sizes"> {
  let description = [{
    The rules go into the signature, from which a run takes the sizes of dynamic outputs.

      linalg.matmul ins(%a, %b) outs(%c)   =>   size_rules = [b[0] - a[1] = 0, c[0] - a[0] = 0, c[1] - b[1] = 0]
  }];
}

def SizeLaunches : Texel_Pass<"size-launches", "Give each gpu.launch_func a grid and a workgroup", Specialized> {
  let description = [{
    A kernel that observes its workgroup has the size compiled in. Where that follows from arguments of the program,
    those become specialised.

      gpu.launch_func @m::@k blocks in (%n) threads in (64)   =>   texel.dispatch @m::@k grid(%n * 64) workgroup [64]
  }];
}

def AllocateGlobals : Texel_Pass<"allocate-globals", "Give each global that changes a buffer"> {
  let description = [{
    A global that something writes becomes an allocation of the host function, with a pass that gives it its first
    contents. Each function that reaches it takes it as one more argument. A global that is only read stays a table.

      memref.global @count : memref<i32> = dense<0>          %count = memref.alloc() : memref<i32>
      texel.dispatch @k(%a)                            =>    texel.dispatch @k(%a, %count)
  }];
}

def LowerHostLoops : Texel_Pass<"lower-host-loops", "Turn linalg, affine and copies into scf.parallel and scf.for"> {
  let description = [{
    What is independent becomes `scf.parallel`. The host's own copy moves whole memories as they are, so one
    of a view, or one that changes the format, becomes a loop too.

      linalg.fill ins(%v) outs(%m)   =>   scf.parallel (%i) = (0) to (size) { memref.store %v, %m[%i] }
  }];
}

def LaunchIndirectly : Texel_Pass<"launch-indirectly", "Leave in memory the grids that only the device knows"> {
  let description = [{
    Host code stores the counts of workgroups and the grid to a buffer, which the next passes make a launch of one
    invocation. The kernel takes that buffer, and is dispatched indirectly from it.

      %n = memref.load %count[]; texel.dispatch @k(%out) grid(%n, 1, 1)
    becomes
      %n = memref.load %count[]; %size = memref.alloc() : memref<6xi32>
      memref.store ceil(%n / texel.span %size), %size[0]; ...; memref.store %n, %size[3]; ...
      texel.dispatch @k(%out, %size)
  }];
}

def PlaceHostCode : Texel_Pass<"place-host-code", "Find what the host cannot do, and group it for one invocation",
    OfTarget> {
  let description = [{
    Neighbouring accesses share a region, with all that depends on them. A value that is needed after its region
    goes through memory; what is marked outside one will be repeated in each kernel that needs it.

      %sum = scf.for ... { memref.load ... }; scf.parallel { use(%sum) }
    becomes
      scf.execute_region { %sum = scf.for ...; memref.store %sum, %cell[] }
      %again = memref.load %cell[] {texel.on_device}; scf.parallel { use(%again) }
  }];
}

def SinkArguments : Texel_Pass<"sink-arguments", "Have kernels compute the arguments that the host cannot"> {
  let description = [{
    A launch that passes a view, or a value from memory, runs a copy of its kernel that makes it again.

      %v = memref.load %in[0]; texel.dispatch @k(%v, %out)   =>   texel.dispatch @k_0(%out, %in)
  }];
}

def Outline : Texel_Pass<"outline", "Make kernels of what host code does to memory"> {
  let description = [{
    A nest of parallel loops becomes a kernel's grid. Each region of texel-place-host-code becomes
    a kernel of one invocation. Views and tables are made again inside each kernel that needs them.

      scf.parallel (%i) = (0) to (%n) { memref.store %v, %m[%i] }
    becomes
      func.func @f_line2(%v, %m) { memref.store %v, %m[gpu.global_id x] }
      texel.dispatch @f_line2(%v, %m) grid(%n, 1, 1)
  }];
}

def PassLevels : Texel_Pass<"pass-levels", "Have the host pass the mip levels that kernels take"> {
  let description = [{
    A level is a binding of its own. One that the image lacks becomes an empty image.

      func.func @k(%chain) { %one = texel.level %chain, 1; ... }
      texel.dispatch @k(%chain)
    becomes
      func.func @k(%chain, %one) { ... }
      texel.dispatch @k(%chain, 1 < texel.levels %chain ? texel.level %chain, 1 : memref.alloc(0, 0))
  }];
}

def Fuse : Texel_Pass<"fuse", "Compute a launch inside those that read its results",
    [Choice<"fuse", "[KERNEL=]auto, on or off">]> {
  let description = [{
    What went through an image is still rounded to its format, and follows the reader's edge rule. A host loop
    that only launches is repeated first, so that one launch takes several of its steps.
      texel.dispatch @scale(%src, %t)        t[x] = 2 * src[x], where t is r8
      texel.dispatch @shift(%t, %dst)        dst[x] = t[x + 1], where t clamps
    becomes
      texel.dispatch @scale_shift(%src, %dst)
        dst[x] = x + 1 < width ? quantize(2 * src[x + 1]) : quantize(2 * src[x])
  }];
}

def SpreadSums : Texel_Pass<"spread-sums", "Give a grid to sums that are written as plain loops",
    Opt # [Choice<"fuse", "off keeps every kernel's grid">]> {
  let description = [{
    A kernel of one invocation may be a nest of `scf.for` that sums into each element of one output. The loops whose
    counters index every access to that output become its grid, wherever they stand in the nest.

      for %i { for %k { for %j { %c[%i, %j] += %a[%i, %k] * %b[%k, %j] } } }
    becomes
      %i = gpu.global_id y; %j = gpu.global_id x; for %k { %c[%i, %j] += %a[%i, %k] * %b[%k, %j] }
  }];
}

def ParallelizeReductions : Texel_Pass<"parallelize-reductions", "Have many invocations share a reduction",
    OfTarget # Relaxed # Opt # [Choice<"fuse", "off allows no first stage">]> {
  let description = [{
    Where a kernel has a long loop that only joins terms to what it carries, each point of its grid gets lanes: the
    invocations of its workgroup along an axis on which the grid is 1. They take the turns between them, and join
    their results in subgroups and in workgroup memory. Where the points are few, a first stage of many workgroups
    leaves partial results, and the kernel joins those. A float sum without `reassoc` gets only a note. In a kernel
    that runs once, independent loops around a reduction first become the grid.

      func.func @k(%in, %out) { %sum = scf.for ... { arith.addi %so_far, %in[%i] }; store %sum, %out[] }
      texel.dispatch @k(%in, %out)
    becomes
      %partials = memref.alloc() : memref<2048xi32>
      texel.dispatch @k_parts(%in, %out, %partials) grid(2048 * 512, 1, 1) workgroup [512, 1, 1]
      texel.dispatch @k(%in, %out, %partials) workgroup [512, 1, 1]
  }];
}

def LegalizeHost : Texel_Pass<"legalize-host", "Spell host code in operations that a Program has"> {
  let description = [{
    Rewrites the operations that no HostOp performs exactly, as others that do.

      arith.ceildivui %a, %b   =>   %a / %b + (%a % %b == 0 ? 0 : 1)
  }];
}

def InferFormats : Texel_Pass<"infer-formats", "Find the format of each image that a launch passes"> {
  let description = [{
    Kernels are compiled for one format, so all the images that a value can stand for must agree on it.

      texel.dispatch @k(%image, %gain)   =>   ... formats [#texel.image<format = rgba8>, #texel.image]
  }];
}

def PlanMemory : Texel_Pass<"plan-memory", "Describe each intermediate"> {
  let description = [{
    The runtime frees intermediates, and lets the turns of a loop share one once it knows their sizes.

      %t = memref.alloc(%n)
    becomes
      %t = memref.alloc(%n) {texel.memory = #texel.memory<name = "t", kind = buffer, ...>}; ...
  }];
}

def SplitKernels : Texel_Pass<"split-kernels", "Give each kernel a module, with its own choices",
    Mode # Specialized # Uniform> {
  let description = [{
    There is one module for each kernel and each set of formats and workgroup that it is launched with. A choice
    that names an argument of the program there names the arguments that it is passed to. Only the entry and these
    modules stay.

      func.func private @k(%in)
      texel.dispatch @k(%src)          with --mode src=read
    becomes
      module @k attributes {texel.choices = #texel.choices<modes = ["#0" = read]>, ...} { func.func @k(%in) }
      texel.dispatch @k(%src)
  }];
}
