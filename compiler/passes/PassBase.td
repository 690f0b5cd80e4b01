// What the declarations of all passes share.
include "mlir/Pass/PassBase.td"

class Texel_Pass<string name, string what, list<Option> choices = []> : Pass<"texel-" # name, "::mlir::ModuleOp"> {
  let summary = what;
  // Every pass takes every choice as an option, and leaves it on the module for the passes after it. These are
  // the ones that it obeys itself.
  let options = choices;
  let dependentDialects = [
    "::texel::TexelDialect", "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect", "::mlir::gpu::GPUDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::spirv::SPIRVDialect", "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"];
  // Asks for no factory: a Pipeline.cpp pairs the pass with its function.
  let constructor = "nullptr";
}

class Choice<string flag, string help> : Option<flag # "_", flag, "std::string", "", help>;
class Switch<string flag, string help> : Option<flag # "_", flag, "bool", "false", help>;

defvar OfTarget = [Choice<"target", "what the code may assume">, Choice<"cap", "+A,-B: capabilities to add or remove">];
defvar OfEmulation = OfTarget # [Choice<"unsupported", "emulate or error">];
defvar OfEntry = [Choice<"kernel", "the entry, where there are several">, Choice<"format", "NAME=F">];
defvar Mode = [Choice<"mode", "[NAME=]auto, fetch, read or buffer">];
defvar Opt = [Choice<"opt", "none, speed or size">];
defvar Specialized = [Choice<"specialize", "an argument whose value or size becomes a constant">];
defvar Uniform = [Choice<"uniform", "a buffer to bind as a uniform buffer">];
defvar Bindings = [Choice<"binding", "NAME=SET:BINDING">];
defvar Gather = [Choice<"gather", "auto, on or off">];
defvar Workarounds = [Choice<"workarounds", "auto, all, none, or +NAME,-NAME">];
defvar Relaxed = [Switch<"relaxed", "fast maths, which changes results">];
defvar Unchecked = [Switch<"unchecked", "no range guards, which changes results">];
