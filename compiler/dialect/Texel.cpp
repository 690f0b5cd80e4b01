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
  if (getResult())
    effects.emplace_back(MemoryEffects::Read::get(), &getImageMutable());
  if (!getResult() || atomic)
    effects.emplace_back(MemoryEffects::Write::get(), &getImageMutable());
}

} // namespace texel
