// Pixel maths.
include "compiler/dialect/TexelBase.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"

def Texel_Floats : AnyTypeOf<[AnyFloat, FixedVectorOfNonZeroRankOf<[AnyFloat]>]>;
def Texel_FloatVector : FixedVectorOfNonZeroRankOf<[AnyFloat]>;
defvar Texel_FastMath = (ins DefaultValuedAttr<Arith_FastMathAttr, "::mlir::arith::FastMathFlags::none">:$fastmath);

class Texel_MathsOp<string mnemonic, dag inputs, string syntax, string types, list<Trait> traits>
    : Texel_Op<mnemonic, traits # [Pure]> {
  let arguments = !con(inputs, Texel_FastMath);
  let results = (outs Texel_Floats:$result);
  let assemblyFormat = syntax # " (`fastmath` `` $fastmath^)? attr-dict `:` " # types;
}

// The control operands have the result's type, or are scalars: `: vector<4xf32>, f32`.
class Texel_ControlledOp<string mnemonic, dag inputs, string syntax, string control, list<Trait> traits>
    : Texel_MathsOp<mnemonic, inputs, syntax, "custom<ControlTypes>(type($x), type($" # control # "))",
        traits # [PredOpTrait<"the second type is the first, or its element type",
                              CPred<"::texel::isControlType($" # control # ".getType(), $x.getType())">>]>;

def Texel_ResultIsLane : TypesMatchWith<"the result is one lane of the vector", "x", "result",
                                        "::mlir::getElementTypeOrSelf($_self)">;

def Texel_MixOp : Texel_ControlledOp<"mix", (ins Texel_Floats:$x, Texel_Floats:$y, Texel_Floats:$t),
    "$x `,` $y `,` $t", "t", [AllTypesMatch<["x", "y", "result"]>]> {
  let summary = "Linear blend: x * (1 - t) + y * t";
}

def Texel_ClampOp : Texel_ControlledOp<"clamp", (ins Texel_Floats:$x, Texel_Floats:$low, Texel_Floats:$high),
    "$x `,` $low `,` $high", "low", [AllTypesMatch<["x", "result"]>, AllTypesMatch<["low", "high"]>]> {
  let summary = "minnum(maxnum(x, low), high); NaN gives low";
}

def Texel_StepOp : Texel_ControlledOp<"step", (ins Texel_Floats:$edge, Texel_Floats:$x),
    "$edge `,` $x", "edge", [AllTypesMatch<["x", "result"]>]> {
  let summary = "0 where x < edge, else 1";
}

def Texel_SmoothstepOp : Texel_ControlledOp<"smoothstep",
    (ins Texel_Floats:$low, Texel_Floats:$high, Texel_Floats:$x),
    "$low `,` $high `,` $x", "low", [AllTypesMatch<["x", "result"]>, AllTypesMatch<["low", "high"]>]> {
  let summary = "t * t * (3 - 2 * t), where t = clamp((x - low) / (high - low), 0, 1)";
}

def Texel_FractOp : Texel_MathsOp<"fract", (ins Texel_Floats:$x), "$x", "type($x)",
    [AllTypesMatch<["x", "result"]>]> {
  let summary = "x - floor(x)";
}

def Texel_DotOp : Texel_MathsOp<"dot", (ins Texel_FloatVector:$x, Texel_FloatVector:$y), "$x `,` $y",
    "type($x)", [AllTypesMatch<["x", "y"]>, Texel_ResultIsLane]> {
  let summary = "The sum of the lanes' products, from lane 0 up";
}

def Texel_CrossOp : Texel_MathsOp<"cross",
    (ins FixedVectorOfLengthAndType<[3], [AnyFloat]>:$x, Texel_FloatVector:$y), "$x `,` $y", "type($x)",
    [AllTypesMatch<["x", "y", "result"]>]> {
  let summary = "The cross product of two vectors of 3";
}

def Texel_LengthOp : Texel_MathsOp<"length", (ins Texel_FloatVector:$x), "$x", "type($x)",
    [Texel_ResultIsLane]> {
  let summary = "sqrt(dot(x, x))";
}

def Texel_NormalizeOp : Texel_MathsOp<"normalize", (ins Texel_FloatVector:$x), "$x", "type($x)",
    [AllTypesMatch<["x", "result"]>]> {
  let summary = "x / length(x)";
}
