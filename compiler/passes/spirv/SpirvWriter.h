// Builds one `spirv.module`, and keeps count of what it requires.
#pragma once

#include "compiler/passes/Lowering.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"

#include <spirv/unified1/spirv.hpp11>

namespace texel {

/// An operand of a marked call: an id, or a literal word.
using Word = std::variant<Value, uint32_t>;

/// Operations are made by name, which spares the converter the dialect's 4 MB header.
class SpirvWriter : public ImplicitLocOpBuilder {
public:
  /// Starts a module before `kernel`, and inserts into its entry point.
  SpirvWriter(func::FuncOp kernel, Lowering &lowering);

  Lowering &lowering() { return lowering_; }

  /// Goes on at a location's place and in its helpers; one with no place in a file changes nothing.
  void moveTo(Location location);

  /// `spirv.NAME`; its result, if `type` is not null.
  Value op(StringRef name, Type type, ValueRange operands, ArrayRef<NamedAttribute> attributes = {});
  Operation *opWithRegion(StringRef name, TypeRange types, ArrayRef<NamedAttribute> attributes);
  void branch(Block *target, ValueRange arguments = {});
  void branchIf(Value condition, Block *ifTrue, Block *ifFalse, ValueRange falseArguments = {});

  /// What the dialect cannot say: a call that the finishing step turns into the instruction.
  Value instruction(spv::Op opcode, Type type, ArrayRef<Word> operands);
  Value glslInstruction(uint32_t number, Type type, ValueRange operands);

  Value constant(Type type, Attribute value) { return op("Constant", type, {}, {{"value", value}}); }
  Value word(uint32_t value) {
    return constant(getI32Type(), getI32IntegerAttr(static_cast<int32_t>(value)));
  }
  /// The integer or float `value` in every lane.
  Value splat(Type type, int64_t value);
  Value bitcast(Value value, Type type) {
    return value.getType() == type ? value : op("Bitcast", type, value);
  }

  struct Variable {
    FlatSymbolRefAttr symbol;
    Type type;
    Operation *declaration = nullptr;
  };
  Variable declare(const std::string &name, Type pointee, spirv::StorageClass storage,
                   ArrayRef<NamedAttribute> attributes = {});
  /// A specialisation constant, whose `type` is its value's.
  Variable declareConstant(const std::string &name, uint32_t id, Attribute value);
  Value addressOf(const Variable &variable) {
    return op("mlir.addressof", variable.type, {}, {{"variable", variable.symbol}});
  }
  /// A variable of the entry point, with its first value if `contents` is not null.
  Value local(Type pointee, Attribute contents = {});
  Value builtin(spirv::BuiltIn which, Type type);

  /// Blames the current location, if it is the first to need this.
  void require(Capability capability);
  void requireVersion(Version version) { version_ = std::max(version_, version); }
  /// Notes a value's type. `computes` is false where 8 and 16-bit storage capabilities would do.
  void use(Type type, bool computes);
  bool usesMemoryModel() const { return has(Capability::VulkanMemoryModel); }

  /// Ends the entry point and fills in the shader's requirements; fails if the target lacks one.
  LogicalResult finish();

private:
  bool has(Capability capability) const;
  Value call(const std::string &marker, Type type, ValueRange arguments);
  std::string uniqueName(const std::string &name);
  void settleNarrowTypes();
  void setFloatControls();
  void setMode(spirv::ExecutionMode mode, ArrayRef<int32_t> values);

  Lowering &lowering_;
  Requirements &requirements_;
  Operation *module_ = nullptr;
  Operation *main_ = nullptr;
  Version version_;
  std::set<std::string> names_ = {"main"};
  SmallVector<Variable> variables_;
  std::map<spirv::BuiltIn, Variable> builtins_;
  DenseMap<std::pair<Attribute, Type>, FlatSymbolRefAttr> markers_;
  SmallVector<std::pair<Capability, Location>> capabilities_;
  /// Narrow types that are only converted, by the capability for their arithmetic.
  std::map<Capability, Location> converted_;
  std::set<uint32_t> floatWidths_;
};

} // namespace texel
