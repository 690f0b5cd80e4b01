// Matrices, bit fields, packing, and the subgroup operations that `gpu` lacks.
include "compiler/dialect/TexelMaths.td"

def Texel_Matrix : FixedVectorOfRankAndType<[2], [AnyFloat]>;
def Texel_Integers : AnyTypeOf<[AnySignlessInteger, FixedVectorOfRankAndType<[1], [AnySignlessInteger]>]>;

def Texel_MatmulOp : Texel_Op<"matmul", [Pure, DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let summary = "The product of two matrices, or of a matrix and a vector";
  let arguments = !con((ins FixedVectorOfRankAndType<[1, 2], [AnyFloat]>:$x,
                            FixedVectorOfRankAndType<[1, 2], [AnyFloat]>:$y), Texel_FastMath);
  let results = (outs Texel_FloatVector:$result);
  let assemblyFormat = "$x `,` $y (`fastmath` `` $fastmath^)? attr-dict `:` type($x) `,` type($y)";
}

class Texel_SquareOp<string mnemonic, Trait resultType> : Texel_Op<mnemonic, [Pure, resultType]> {
  let arguments = !con((ins Texel_Matrix:$x), Texel_FastMath);
  let results = (outs Texel_Floats:$result);
  let assemblyFormat = "$x (`fastmath` `` $fastmath^)? attr-dict `:` type($x)";
  let hasVerifier = 1;
}

def Texel_DeterminantOp : Texel_SquareOp<"determinant", Texel_ResultIsLane> {
  let summary = "The determinant of a matrix of 2x2 to 4x4";
}

def Texel_InverseOp : Texel_SquareOp<"inverse", AllTypesMatch<["x", "result"]>> {
  let summary = "The inverse of a matrix of 2x2 to 4x4: its adjugate over its determinant";
}

def Texel_ExtractBitsOp : Texel_Op<"extract_bits", [Pure, AllTypesMatch<["x", "result"]>]> {
  let summary = "`count` bits of x from bit `offset` up, extended by zeros or by their sign";
  let arguments = (ins UnitAttr:$isSigned, Texel_Integers:$x, I32:$offset, I32:$count);
  let results = (outs Texel_Integers:$result);
  let assemblyFormat = "(`signed` $isSigned^)? $x `,` $offset `,` $count attr-dict `:` type($x)";
}

def Texel_InsertBitsOp : Texel_Op<"insert_bits", [Pure, AllTypesMatch<["x", "bits", "result"]>]> {
  let summary = "x with the lowest `count` of `bits` in place of its own, from bit `offset` up";
  let arguments = (ins Texel_Integers:$x, Texel_Integers:$bits, I32:$offset, I32:$count);
  let results = (outs Texel_Integers:$result);
  let assemblyFormat = "$x `,` $bits `,` $offset `,` $count attr-dict `:` type($x)";
}

def Texel_ReverseBitsOp : Texel_Op<"reverse_bits", [Pure, AllTypesMatch<["x", "result"]>]> {
  let summary = "An integer's bits in the opposite order";
  let arguments = (ins Texel_Integers:$x);
  let results = (outs Texel_Integers:$result);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}

def Texel_PackOp : Texel_Op<"pack", [Pure]> {
  let summary = "The word that a texel of a 32-bit format holds for a value";
  let arguments = (ins AnyType:$value, Texel_Spelled<"Format">:$format);
  let results = (outs I32:$result);
  let assemblyFormat = "$value `to` custom<Word>($format) attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Texel_UnpackOp : Texel_Op<"unpack", [Pure]> {
  let summary = "The value that a word stands for, as a texel of a 32-bit format";
  let arguments = (ins I32:$word, Texel_Spelled<"Format">:$format);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$word `from` custom<Word>($format) attr-dict `:` type($result)";
  let hasVerifier = 1;
}

// Like upstream's, these have unknown effects, so that nothing moves or merges them.

def Texel_SubgroupScanOp : Texel_Op<"subgroup_scan", [AllTypesMatch<["value", "result"]>]> {
  let summary = "Combines the values of the subgroup's active lanes up to this one, or with `exclusive` before it";
  let arguments = (ins StrAttr:$kind, AnyType:$value, UnitAttr:$exclusive);
  let results = (outs AnyType:$result);
  let assemblyFormat = "custom<Word>($kind) $value (`exclusive` $exclusive^)? attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Texel_SubgroupBallotOp : Texel_Op<"subgroup_ballot"> {
  let summary = "A mask of four words, with a bit for each active lane where the condition holds";
  let arguments = (ins I1:$condition);
  let results = (outs Type<FixedVectorOfLengthAndType<[4], [I32]>.predicate, "vector<4xi32>", "::mlir::VectorType">:$result);
  let assemblyFormat = "$condition attr-dict `` custom<Mask>(type($result))";
}

def Texel_SubgroupVoteOp : Texel_Op<"subgroup_vote"> {
  let summary = "Whether a condition holds in `all` or `any` active lanes, or a value is `equal` in them all";
  let arguments = (ins StrAttr:$kind, AnyType:$value);
  let results = (outs I1:$result);
  let assemblyFormat = "custom<Word>($kind) $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Texel_SubgroupElectOp : Texel_Op<"subgroup_elect"> {
  let summary = "True in the subgroup's first active lane alone";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Texel_QuadSwapOp : Texel_Op<"quad_swap", [AllTypesMatch<["value", "result"]>]> {
  let summary = "The value of the `horizontal`, `vertical` or `diagonal` neighbour among four lanes";
  let arguments = (ins StrAttr:$direction, AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "custom<Word>($direction) $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}
