// A SPIR-V module, parsed and indexed. Bad input throws a Refusal.
#pragma once

#include "compiler/import/Draft.h"

#include <spirv/unified1/spirv.hpp>

#include <map>
#include <unordered_map>

namespace texel::importer {

using Id = uint32_t;

struct Instruction {
  spv::Op opcode = spv::OpNop;
  Id type = 0;
  Id result = 0;
  /// The words after the result.
  std::vector<uint32_t> operands;
  /// Those that are ids.
  std::vector<Id> uses;
  Place place;
  /// Where the operands start in the module.
  size_t position = 0;

  uint32_t operator[](size_t operand) const;
  std::span<const uint32_t> from(size_t operand) const;
  std::string textAt(size_t operand) const;
  /// `OpIAdd`
  std::string name() const;
};

struct BasicBlock {
  Id label = 0;
  /// With the terminator, but not the merge instruction.
  std::vector<const Instruction *> code;
  const Instruction *merge = nullptr;

  const Instruction &end() const { return *code.back(); }
};

struct Function {
  const Instruction *head = nullptr;
  std::vector<Id> parameters;
  std::map<Id, BasicBlock> blocks;
  Id firstBlock = 0;
};

/// A variable, or a function's parameter, and the indices of a part of it.
struct Pointer {
  Id variable = 0;
  std::vector<Id> indices;
};

/// A file's bytes as words that this release of SPIRV-Tools has found valid.
std::vector<uint32_t> validWordsOf(std::string_view bytes);

class Module {
public:
  explicit Module(std::vector<uint32_t> words);
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;

  const std::vector<uint32_t> &words() const { return words_; }
  const std::deque<Instruction> &instructions() const { return instructions_; }
  const std::vector<const Instruction *> &globals() const { return globals_; }

  const Instruction &operator[](Id id) const;
  const Function &function(Id id) const;
  const Instruction &typeOf(Id value) const { return (*this)[(*this)[value].type]; }
  /// The type that a pointer points to.
  Id pointee(Id pointer) const { return typeOf(pointer)[1]; }
  spv::StorageClass storageOf(Id pointer) const { return static_cast<spv::StorageClass>(typeOf(pointer)[0]); }
  Pointer pointerOf(Id id) const;

  static constexpr uint32_t kWhole = UINT32_MAX;
  /// As an identifier; empty if there is none.
  std::string nameOf(Id id, uint32_t member = kWhole) const;
  /// Its first operand, or 0 if it takes none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = kWhole) const;

  // These change the words too.
  void redecorate(Id id, spv::Decoration which, uint32_t value);
  void setDefault(Id specialisation, uint64_t bits);

private:
  void index(Instruction &instruction);
  void addToFunction(Instruction &instruction);

  std::vector<uint32_t> words_;
  std::deque<Instruction> instructions_;
  std::unordered_map<Id, Instruction *> definitions_;
  std::vector<const Instruction *> globals_;
  std::map<Id, Function> functions_;
  std::map<std::pair<Id, uint32_t>, std::string> names_;
  std::map<std::tuple<Id, uint32_t, uint32_t>, Instruction *> decorations_;
  Function *openFunction_ = nullptr;
  BasicBlock *openBlock_ = nullptr;
  Place place_;
};

/// Where a function starts.
Place placeOf(const Function &function);

/// The bits of an OpConstant, or of a boolean; or a specialisation constant's default.
std::optional<uint64_t> bitsOf(const Instruction &constant);

} // namespace texel::importer
