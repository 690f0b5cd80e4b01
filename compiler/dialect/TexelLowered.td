// Operations that only the lowering makes. A source may not use them.
include "compiler/dialect/TexelBase.td"

def Texel_LoadOp : Texel_Op<"load", [AttrSizedOperandSegments, TypesMatchWith<"the result is an element",
    "memref", "result", "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">]> {
  let summary = "Loads from a whole memref; with `edge` the indices may be out of range";
  let description = [{
    `offset` is a hint: the last indices include this constant, x first, which could be a ConstOffset.
    `extend` asks for the SignExtend or ZeroExtend operand that suits the format.
  }];
  let arguments = (ins Arg<AnyMemRef, "the memref", [MemRead]>:$memref, Variadic<Texel_Index>:$indices,
                       Optional<Texel_Index>:$level, OptionalAttr<Texel_Spelled<"Edge">>:$edge,
                       OptionalAttr<DenseI32ArrayAttr>:$offset, UnitAttr:$extend);
  let results = (outs AnyType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$memref, "::mlir::ValueRange":$indices,
      CArg<"std::optional<::texel::Edge>", "std::nullopt">:$edge, CArg<"::mlir::Value", "{}">:$level), [{
    build($_builder, $_state, ::llvm::cast<::mlir::MemRefType>(memref.getType()).getElementType(), memref,
          indices, level, edge ? $_builder.getStringAttr(::texel::nameOf(*edge)) : nullptr, nullptr, false);
  }]>];
  let assemblyFormat = [{
    $memref `[` $indices `]` (`level` $level^ `of` type($level))? (`edge` $edge^)? attr-dict `:` type($memref)
    (`,` type($indices)^)?
  }];
}

def Texel_StoreOp : Texel_Op<"store", [TypesMatchWith<"the value is an element",
    "memref", "value", "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">]> {
  let summary = "Stores to a whole memref; if `guarded` the indices may be out of range";
  let arguments = (ins AnyType:$value, Arg<AnyMemRef, "the memref", [MemWrite]>:$memref,
                       Variadic<Texel_Index>:$indices, UnitAttr:$guarded);
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` (`guarded` $guarded^)? attr-dict `:` type($memref) (`,` type($indices)^)?
  }];
}

def Texel_FieldOp : Texel_Op<"field", [Pure]> {
  let summary = "A value that the host passes: see FieldSource";
  let arguments = (ins Texel_Spelled<"FieldSource">:$source, I32Attr:$argument, I32Attr:$index);
  let results = (outs I32:$result);
  let assemblyFormat = "$source $argument `[` $index `]` attr-dict";
}

def Texel_ParameterOp : Texel_Op<"parameter", [Pure]> {
  let summary = "A lane, or a row of 2 to 4, of a parameter that is a matrix or an array; the indices are in range";
  let arguments = (ins I32Attr:$argument, Variadic<Texel_Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$argument `[` $indices `]` attr-dict `:` type($result) (`,` type($indices)^)?";
}

def Texel_InstructionOp : Texel_Op<"instruction", [Pure]> {
  let summary = "A pure SPIR-V instruction of ids alone: a core opcode, or with `glsl` one of GLSL.std.450";
  let arguments = (ins I32Attr:$opcode, UnitAttr:$glsl, Variadic<AnyType>:$arguments);
  let results = (outs AnyType:$result);
  let assemblyFormat = "(`glsl` $glsl^)? $opcode `(` $arguments `)` attr-dict `:` functional-type($arguments, $result)";
}

def Texel_ImageInstructionOp : Texel_Op<"image_instruction", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A SPIR-V image instruction on a kernel's argument";
  let description = [{
    `arguments` are the ids between the image and the Image Operands `mask`, and `extras` those after it;
    `offsets` holds the eight numbers of ConstOffsets, whose place in `extras` is left out. An atomic
    opcode takes the coordinate, the sample and the value, and OpAtomicCompareExchange the comparator
    after them. An instruction that needs a sampler has `filter` and `edge`.
  }];
  let arguments = (ins I32Attr:$opcode, AnyMemRef:$image, Texel_Spelled<"ViewType">:$view,
                       Variadic<AnyType>:$arguments, I32Attr:$mask, Variadic<AnyType>:$extras,
                       OptionalAttr<DenseI32ArrayAttr>:$offsets, OptionalAttr<Texel_Spelled<"Filter">>:$filter,
                       OptionalAttr<Texel_Spelled<"Edge">>:$edge, OptionalAttr<Texel_Spelled<"Compare">>:$compare);
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = [{
    $opcode $view $image `(` $arguments `)` `mask` $mask `(` $extras `)` attr-dict `:` type($image) `,`
    functional-type($arguments, $result) (`,` type($extras)^)?
  }];
}

def Texel_ProbeOp : Texel_Op<"probe", [MemoryEffects<[MemWrite]>]> {
  let summary = "Marks the value that the debugger shows";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Texel_DispatchOp : Texel_Op<"dispatch", [AttrSizedOperandSegments]> {
  let summary = "Host code runs a kernel";
  let description = [{
    `grid` is x, y and z in invocations; without it the kernel's own rule gives the grid. `workgroup` beats the
    kernel's own size. `formats` has a `#texel.image` for each argument, with the format of each that is an image.
  }];
  let arguments = (ins SymbolRefAttr:$kernel, Variadic<AnyType>:$arguments, Variadic<Index>:$grid,
                       OptionalAttr<DenseI64ArrayAttr>:$workgroup, OptionalAttr<ArrayAttr>:$formats);
  let builders = [OpBuilder<(ins "::mlir::SymbolRefAttr":$kernel, "::mlir::ValueRange":$arguments,
                                 "::mlir::ValueRange":$grid), [{
    build($_builder, $_state, kernel, arguments, grid, nullptr, nullptr);
  }]>];
  let assemblyFormat = [{
    $kernel `(` $arguments `)` (`grid` `(` $grid^ `)`)? (`workgroup` $workgroup^)? (`formats` $formats^)? attr-dict
    `:` `(` type($arguments) `)`
  }];
}

def Texel_SpanOp : Texel_Op<"span", [NoMemoryEffect]> {
  let summary = "In host code, the grid points that a workgroup covers in the launch whose size a buffer holds";
  let arguments = (ins AnyMemRef:$size);
  let results = (outs VectorOfLengthAndType<[3], [I32]>:$result);
  let assemblyFormat = "$size attr-dict `:` type($size) `to` type($result)";
}
