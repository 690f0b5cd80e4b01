// The two pipelines, each as one pass.
include "compiler/passes/PassBase.td"

def ToSpirv : Texel_Pass<"to-spirv", "Lower a kernel to a spirv.module", OfEntry # OfEmulation # Mode> {
  let description = [{
    Runs every pass of compiler/passes, and leaves no attribute that stock MLIR does not know.

      module { func.func @k(...) }   =>   module { spirv.module }
  }];
}

def ToProgram : Texel_Pass<"to-program", "Turn a file into host code and a module for each kernel", OfEntry> {
  let description = [{
    Runs every pass of compiler/host. `builtin.module(texel-to-spirv)` after it lowers the kernels.

      func.func @f(%m) { linalg.fill outs(%m) }
    becomes
      func.func @f(%m) { texel.dispatch @f_line2(%m) grid(...) }   module @f_line2 { func.func @f_line2 }
  }];
}
