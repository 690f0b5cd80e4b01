// How texel.sample, texel.gather and texel.fetch are written: operands, then clauses in any order.
// The image's type implies every other type.
#include "compiler/dialect/Texel.h"

namespace texel {
namespace {

using Operand = OpAsmParser::UnresolvedOperand;

struct Clauses {
  std::optional<Operand> layer, reference, offset, lod, gradX, gradY, bias, minLod, level;
};

ParseResult parseCompare(OpAsmParser &parser, OperationState &state, Clauses &clauses) {
  SMLoc at = parser.getCurrentLocation();
  StringRef name;
  if (failed(parser.parseOptionalKeyword(&name)) || !fromName<Compare>(name))
    return parser.emitError(at) << "expected a comparison: " << join(spellings(Compare{}), ", ");
  state.addAttribute("compare", parser.getBuilder().getStringAttr(name));
  return parser.parseOperand(clauses.reference.emplace());
}

/// `[[x, y], [x, y], [x, y], [x, y]]`
ParseResult parseOffsets(OpAsmParser &parser, OperationState &state) {
  SmallVector<int32_t> numbers;
  auto parsePair = [&] {
    return failure(parser.parseLSquare() || parser.parseInteger(numbers.emplace_back()) ||
                   parser.parseComma() || parser.parseInteger(numbers.emplace_back()) ||
                   parser.parseRSquare());
  };
  if (parser.parseCommaSeparatedList(OpAsmParser::Delimiter::Square, parsePair))
    return failure();
  state.addAttribute("offsets", parser.getBuilder().getDenseI32ArrayAttr(numbers));
  return success();
}

ParseResult parseClause(OpAsmParser &parser, OperationState &state, StringRef word, Clauses &clauses) {
  if (word == "compare")
    return parseCompare(parser, state, clauses);
  if (word == "offsets")
    return parseOffsets(parser, state);
  if (word == "grad")
    return failure(parser.parseOperand(clauses.gradX.emplace()) || parser.parseComma() ||
                   parser.parseOperand(clauses.gradY.emplace()));
  if (word == "component") {
    int32_t component = 0;
    if (parser.parseInteger(component))
      return failure();
    state.addAttribute(word, parser.getBuilder().getI32IntegerAttr(component));
    return success();
  }
  if (word == "sign_extend" || word == "zero_extend") {
    state.addAttribute(word == "sign_extend" ? "signExtend" : "zeroExtend",
                       parser.getBuilder().getUnitAttr());
    return success();
  }
  auto *operand = llvm::StringSwitch<std::optional<Operand> *>(word)
                      .Case("layer", &clauses.layer)
                      .Case("offset", &clauses.offset)
                      .Case("lod", &clauses.lod)
                      .Case("bias", &clauses.bias)
                      .Case("min_lod", &clauses.minLod)
                      .Default(&clauses.level);
  return parser.parseOperand(operand->emplace());
}

/// Parses the clauses, the attributes and the image's type, and resolves the image.
ParseResult parseTail(OpAsmParser &parser, OperationState &state, const Operand &image,
                      ArrayRef<StringRef> allowed, Clauses &clauses, MemRefType &type) {
  std::set<StringRef> seen;
  StringRef word;
  for (SMLoc at = parser.getCurrentLocation(); succeeded(parser.parseOptionalKeyword(&word));
       at = parser.getCurrentLocation()) {
    if (!llvm::is_contained(allowed, word))
      return parser.emitError(at) << "takes no '" << word << "'; it takes " << join(allowed, ", ");
    if (!seen.insert(word).second)
      return parser.emitError(at) << "is given '" << word << "' twice";
    if (parseClause(parser, state, word, clauses))
      return failure();
  }
  if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  if (!isImage(type) || type.getRank() == 0)
    return parser.emitError(image.location) << "needs an image: a memref of rank 1 to 3 in #texel.image";
  return parser.resolveOperand(image, type, state.operands);
}

/// Resolves optional operands in order, adding to the segment sizes so far.
ParseResult resolveOptional(OpAsmParser &parser, OperationState &state, SmallVector<int32_t> sizes,
                            ArrayRef<std::pair<std::optional<Operand>, Type>> operands) {
  for (const auto &[operand, type] : operands) {
    sizes.push_back(operand ? 1 : 0);
    if (operand && parser.resolveOperand(*operand, type, state.operands))
      return failure();
  }
  state.addAttribute("operandSegmentSizes", parser.getBuilder().getDenseI32ArrayAttr(sizes));
  return success();
}

ParseResult parseLookup(OpAsmParser &parser, OperationState &state, bool gathers) {
  static constexpr StringRef sampleClauses[] = {"layer", "compare", "offset", "lod",
                                                "grad",  "bias",    "min_lod"};
  static constexpr StringRef gatherClauses[] = {"layer", "compare", "offset", "offsets", "component"};
  Operand image;
  Operand coordinate;
  Clauses clauses;
  MemRefType type;
  if (parser.parseOperand(image) || parser.parseComma() || parser.parseOperand(coordinate) ||
      parseTail(parser, state, image, gathers ? ArrayRef(gatherClauses) : ArrayRef(sampleClauses), clauses,
                type))
    return failure();

  Builder &builder = parser.getBuilder();
  Type f32 = builder.getF32Type();
  Type point = withLanes(f32, coordinateLanes(type));
  SmallVector<std::pair<std::optional<Operand>, Type>> operands = {
      {coordinate, point},
      {clauses.layer, builder.getIndexType()},
      {clauses.reference, f32},
      {clauses.offset, withLanes(builder.getI32Type(), spatialRank(type))}};
  if (!gathers)
    operands.append({{clauses.lod, f32},
                     {clauses.gradX, point},
                     {clauses.gradY, point},
                     {clauses.bias, f32},
                     {clauses.minLod, f32}});
  Type value = clauses.reference ? f32 : type.getElementType();
  state.addTypes(gathers ? withLanes(getElementTypeOrSelf(value), 4) : value);
  return resolveOptional(parser, state, {1}, operands);
}

void printClause(OpAsmPrinter &printer, StringRef word, Value value) {
  if (value)
    printer << " " << word << " " << value;
}

template <class Op> void printLookup(OpAsmPrinter &printer, Op op) {
  printer << " " << op.getImage() << ", " << op.getCoordinate();
  printClause(printer, "layer", op.getLayer());
  if (op.getCompare())
    printClause(printer, cat("compare ", *op.getCompare()), op.getReference());
  printClause(printer, "offset", op.getOffset());
}

void printTail(OpAsmPrinter &printer, Operation *op) {
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  printer << " : " << op->getOperand(0).getType();
}

} // namespace

ParseResult SampleOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseLookup(parser, result, false);
}

void SampleOp::print(OpAsmPrinter &p) {
  printLookup(p, *this);
  printClause(p, "lod", getLod());
  if (getGradX())
    p << " grad " << getGradX() << ", " << getGradY();
  printClause(p, "bias", getBias());
  printClause(p, "min_lod", getMinLod());
  printTail(p, *this);
}

ParseResult GatherOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseLookup(parser, result, true);
}

void GatherOp::print(OpAsmPrinter &p) {
  printLookup(p, *this);
  if (std::optional<ArrayRef<int32_t>> offsets = getOffsets()) {
    p << " offsets [";
    for (size_t i = 0; i + 1 < offsets->size(); i += 2)
      p << (i == 0 ? "[" : ", [") << (*offsets)[i] << ", " << (*offsets)[i + 1] << "]";
    p << "]";
  }
  if (getComponent() != 0)
    p << " component " << getComponent();
  printTail(p, *this);
}

ParseResult FetchOp::parse(OpAsmParser &parser, OperationState &result) {
  Operand image;
  SmallVector<Operand> indices;
  Clauses clauses;
  MemRefType type;
  Builder &builder = parser.getBuilder();
  if (parser.parseOperand(image) || parser.parseOperandList(indices, OpAsmParser::Delimiter::Square) ||
      parseTail(parser, result, image, {"level", "offset", "sign_extend", "zero_extend"}, clauses, type) ||
      parser.resolveOperands(indices, builder.getIndexType(), result.operands))
    return failure();
  result.addTypes(type.getElementType());
  return resolveOptional(parser, result, {1, static_cast<int32_t>(indices.size())},
                         {{clauses.level, builder.getIndexType()},
                          {clauses.offset, withLanes(builder.getI32Type(), spatialRank(type))}});
}

void FetchOp::print(OpAsmPrinter &p) {
  p << " " << getImage() << "[" << getIndices() << "]";
  printClause(p, "level", getLevel());
  printClause(p, "offset", getOffset());
  p << (getSignExtend() ? " sign_extend" : "") << (getZeroExtend() ? " zero_extend" : "");
  printTail(p, *this);
}

} // namespace texel
