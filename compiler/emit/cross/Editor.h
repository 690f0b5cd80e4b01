// Changes a module on its way to SPIRV-Cross. What is added goes at the end of the declarations or of the
// functions, in no order that spirv-val would accept.
#pragma once

#include "compiler/emit/Binary.h"
#include "compiler/emit/Emit.h"

#include <functional>
#include <unordered_map>

namespace texel {

using Id = uint32_t;

/// The operands that follow an image instruction's mask.
class ImageOperands {
public:
  /// None unless the instruction reads, writes or samples an image.
  static std::optional<ImageOperands> of(const Instruction &instruction);

  bool has(spv::ImageOperandsShift operand) const { return ids_.contains(operand); }
  /// 0 if it is absent.
  Id get(spv::ImageOperandsShift operand, size_t which = 0) const;
  /// ConstOffset or Offset, or 0.
  Id offset() const;
  void set(spv::ImageOperandsShift operand, Id id) { ids_[operand] = {id}; }
  void erase(spv::ImageOperandsShift operand) { ids_.erase(operand); }
  void writeTo(Instruction &instruction) const;

private:
  size_t maskAt_ = 0;
  std::map<uint32_t, Words> ids_;
};

class Editor {
public:
  explicit Editor(const Words &module);
  Words words() const;

  std::vector<Instruction> &declarations() { return module_.instructions; }
  /// The functions' instructions, helpers first.
  std::vector<const Instruction *> code() const;
  void replaceCode(std::vector<Instruction> code);
  /// Visits each instruction of each function. The visitor may change it; what it emits goes before it.
  void forEach(const std::function<void(Instruction &)> &visit);

  const Instruction &definitionOf(Id id) const { return definitions_.at(id); }
  Id typeOf(Id value) const { return definitionOf(value).operands[0]; }
  /// Whether the module came with this id.
  bool isOriginal(Id id) const { return id < originalIds_; }
  /// All ids are less.
  Id bound() const { return module_.header[3]; }
  /// Empty if it has none.
  std::string_view nameOf(Id id) const;
  std::string_view nameOfMember(Id type, uint32_t member) const;
  /// What `emitCall` was told of the functions that it made.
  const std::map<Id, Helper> &helpers() const { return helperTexts_; }
  /// The variable that a pointer or an image comes from.
  Id variableOf(Id value) const;
  /// The OpTypeImage of an image, a sampled image, or a variable of either.
  const Instruction &imageTypeOf(Id value) const;
  /// The lanes of a constant of 32-bit lanes; none for any other value.
  std::optional<std::vector<int32_t>> constantLanes(Id value) const;
  /// Whether the module has an OpTypeInt or OpTypeFloat of this width.
  bool hasType(spv::Op kind, uint32_t width) const;

  /// The type of a vector's lanes, or else the type itself.
  const Instruction &scalarOf(Id type) const;
  uint32_t lanesOf(Id type) const;
  /// Of a lane; 0 unless it is a number.
  uint32_t widthOf(Id type) const;

  /// These declare what the module lacks.
  Id type(spv::Op kind, const Words &operands = {});
  Id wordType(bool isSigned, uint32_t lanes = 1);
  /// A constant of another integer type with the same bits.
  Id retyped(Id constant, Id type);
  /// Every lane holds `bits`.
  Id constant(Id type, uint32_t bits);
  void name(Id id, std::string_view text);
  void decorate(Id id, spv::Decoration decoration);

  Id newId() { return module_.newId(); }
  void emit(Instruction instruction);
  Id emit(spv::Op opcode, Id type, Words operands);
  /// An instruction of GLSL.std.450.
  Id emitMaths(uint32_t number, Id type, Words operands);
  /// Calls the helper of this name and these types. If it is new, `body` emits what follows its first label,
  /// which it is given with the parameters, and gives the result.
  Id emitCall(const Helper &text, Id type, const Words &arguments,
              const std::function<Id(Id entry, const Words &parameters)> &body);

private:
  void record(const Instruction &instruction);
  /// `operands` are without the result.
  Id declare(spv::Op opcode, Words operands);

  /// The header and the declarations.
  Binary module_;
  std::vector<Instruction> code_;
  std::vector<Instruction> helpers_;
  std::vector<Instruction> *output_ = &code_;
  std::unordered_map<Id, Instruction> definitions_;
  std::map<std::pair<std::string, Words>, Id> helperIds_;
  std::map<Id, Helper> helperTexts_;
  /// By the id, and for a member its place plus one.
  std::map<std::pair<Id, uint32_t>, std::string> names_;
  /// What `declare` could be asked for, by its words less the result; filled on first use.
  std::map<std::pair<spv::Op, Words>, Id> declared_;
  Id originalIds_;
};

/// Makes an instruction give `value`, which has its type.
void replaceResult(Instruction &instruction, Id value);

} // namespace texel
