// Sampling and queries. docs/language.md defines their results.
include "compiler/dialect/TexelBase.td"

defvar Texel_ReadImage = (ins Arg<AnyMemRef, "the image", [MemRead]>:$image);
defvar Texel_Lookup = !con(Texel_ReadImage,
    (ins AnyType:$coordinate, Optional<Texel_Index>:$layer, Optional<F32>:$reference,
         Optional<AnyType>:$offset, OptionalAttr<Texel_Spelled<"Compare">>:$compare));

class Texel_ImageOp<string mnemonic, list<Trait> traits = []> : Texel_Op<mnemonic, traits> {
  let results = (outs AnyType:$result);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Texel_SampleOp : Texel_ImageOp<"sample", [AttrSizedOperandSegments]> {
  let summary = "Filters an image at normalised coordinates, or compares its depths";
  let arguments = !con(Texel_Lookup, (ins Optional<F32>:$lod, Optional<AnyType>:$gradX,
      Optional<AnyType>:$gradY, Optional<F32>:$bias, Optional<F32>:$minLod));
}

def Texel_GatherOp : Texel_ImageOp<"gather", [AttrSizedOperandSegments]> {
  let summary = "One channel of the four texels around a point, or their depth comparisons";
  let arguments = !con(Texel_Lookup, (ins DefaultValuedAttr<I32Attr, "0">:$component,
      OptionalAttr<DenseI32ArrayAttr>:$offsets));
}

def Texel_FetchOp : Texel_ImageOp<"fetch", [AttrSizedOperandSegments]> {
  let summary = "Loads one texel of a mip level or a sample";
  let arguments = !con(Texel_ReadImage, (ins Variadic<Texel_Index>:$indices, Optional<Texel_Index>:$level,
      Optional<AnyType>:$offset, UnitAttr:$signExtend, UnitAttr:$zeroExtend));
}

def Texel_QuantizeOp : Texel_Op<"quantize", [Pure, SameOperandsAndResultType]> {
  let summary = "What a value comes back as, once stored to an image of a format";
  let arguments = (ins AnyType:$value, Texel_Spelled<"Format">:$format);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value `to` $format attr-dict `:` type($value)";
  let hasVerifier = 1;
}

class Texel_QueryOp<string mnemonic> : Texel_Op<mnemonic, [Pure]> {
  let arguments = (ins AnyMemRef:$image);
  let results = (outs Index:$result);
  let assemblyFormat = "$image attr-dict `:` type($image)";
  let hasVerifier = 1;
}

def Texel_SizeOp : Texel_QueryOp<"size"> {
  let summary = "A dimension of an image at a mip level";
  let arguments = (ins AnyMemRef:$image, I32Attr:$dimension, Optional<Index>:$level);
  let assemblyFormat = "$image `,` $dimension (`level` $level^)? attr-dict `:` type($image)";
}

def Texel_LevelsOp : Texel_QueryOp<"levels"> {
  let summary = "The count of an image's mip levels";
}

def Texel_LevelOp : Texel_Op<"level", [NoMemoryEffect, AllTypesMatch<["image", "result"]>]> {
  let summary = "One mip level of an image, as a memref of the same type";
  let arguments = (ins AnyMemRef:$image, Index:$level);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$image `,` $level attr-dict `:` type($image)";
  let hasVerifier = 1;
}

def Texel_SamplesOp : Texel_QueryOp<"samples"> {
  let summary = "The count of a multisampled image's samples";
}
