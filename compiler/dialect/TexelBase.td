// The dialect and its attribute.
#ifndef TEXEL_BASE
#define TEXEL_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Texel_Dialect : Dialect {
  let name = "texel";
  let cppNamespace = "::texel";
  let summary = "Images as memrefs, sampling, and pixel maths";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = "void registerAttributes();";
}

def Texel_ImageAttr : AttrDef<Texel_Dialect, "Image"> {
  let mnemonic = "image";
  let summary = "The memory space of images";
  let parameters = (ins "::texel::ImageMode":$mode, "std::optional<::texel::Format>":$format,
                        "std::optional<::texel::Edge>":$edge, "::texel::ImageKind":$kind,
                        "std::optional<::texel::Filter>":$filter);
  let hasCustomAssemblyFormat = 1;
}

// An enumeration of compiler/core, stored by its spelling.
class Texel_Spelled<string type>
    : Attr<CPred<"::texel::isSpelling<::texel::" # type # ">($_self)">, "the name of a " # type> {
  let storageType = "::mlir::StringAttr";
  let returnType = "::texel::" # type;
  let convertFromStorage = "*::texel::fromName<::texel::" # type # ">($_self.getValue())";
  let constBuilderCall = "$_builder.getStringAttr(::texel::nameOf($0))";
  let valueType = NoneType;
}

class Texel_Op<string mnemonic, list<Trait> traits = []> : Op<Texel_Dialect, mnemonic, traits>;

// `index` in a source; i32 once it has been pinned.
def Texel_Index : AnyTypeOf<[Index, I32]>;

#endif
