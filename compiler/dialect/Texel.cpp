#include "compiler/dialect/Texel.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace {

ParseResult parseControlTypes(OpAsmParser &parser, Type &value, Type &control) {
  if (parser.parseType(value))
    return failure();
  control = value;
  return succeeded(parser.parseOptionalComma()) ? parser.parseType(control) : ParseResult(success());
}

void printControlTypes(OpAsmPrinter &printer, Operation *, Type value, Type control) {
  printer << value;
  if (control != value)
    printer << ", " << control;
}

ParseResult parseWord(OpAsmParser &parser, StringAttr &word) {
  std::string text;
  if (parser.parseKeywordOrString(&text))
    return failure();
  word = parser.getBuilder().getStringAttr(text);
  return success();
}

void printWord(OpAsmPrinter &printer, Operation *, StringAttr word) {
  printer.printKeywordOrString(word.getValue());
}

/// A ballot has only one type, which may be left out.
ParseResult parseMask(OpAsmParser &parser, Type &mask) {
  mask = VectorType::get({4}, parser.getBuilder().getI32Type());
  return succeeded(parser.parseOptionalColon()) ? parser.parseType(mask) : ParseResult(success());
}

void printMask(OpAsmPrinter &, Operation *, Type) {}

} // namespace

#include "compiler/dialect/TexelDialect.cpp.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/TexelOps.cpp.inc"

namespace texel {

void TexelDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/TexelOps.cpp.inc"
      >();
}

void ImageInstructionOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  auto opcode = static_cast<uint32_t>(getOpcode());
  // OpImageWrite has no result; atomics are opcodes 227 to 242.
  bool atomic = opcode >= 227 && opcode <= 242;
  // Queries, 103 to 107, touch no texel.
  if (getResult() && (opcode < 103 || opcode > 107))
    effects.emplace_back(MemoryEffects::Read::get(), &getImageMutable());
  if (!getResult() || atomic)
    effects.emplace_back(MemoryEffects::Write::get(), &getImageMutable());
}

} // namespace texel
