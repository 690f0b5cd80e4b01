// What must be known of an entry point and its helpers before any of it is raised.
#pragma once

#include "compiler/import/spirv/Types.h"

namespace texel::importer {

class Survey {
public:
  /// Refuses what is out of scope, at its first use.
  Survey(const Module &module, const Types &types, Id entry);

  /// The variables and pointer parameters that an instruction may write, through calls too.
  std::vector<Id> writtenBy(const Instruction &instruction) const;
  bool writes(Id function, Id variable) const { return written_.at(function).contains(variable); }

  bool isUsed(Id global) const { return used_.contains(global); }
  /// Whether a value is needed outside its own block.
  bool escapes(Id value) const { return escaping_.contains(value); }
  /// The constant that a variable holds, if nothing else is ever stored to it; or 0.
  Id constantIn(Id variable) const;
  /// Whether a store or an atomic touches one lane of a vector in it.
  bool hasLaneWrites(Id variable) const { return laneWrites_.contains(variable); }
  /// Whether a barrier orders accesses to buffers or images.
  bool ordersResources() const { return ordersResources_; }
  bool hasAtomics() const { return hasAtomics_; }

private:
  void visit(Id function, unsigned depth);
  void visit(const Instruction &instruction, std::set<Id> &written);
  void findEscapes(const Function &function);
  void escape(Id value, unsigned depth = 0);

  const Module &module_;
  const Types &types_;
  std::map<Id, std::set<Id>> written_;
  std::set<Id> open_;
  std::set<Id> used_;
  std::set<Id> escaping_;
  /// 0 once a variable has had anything but one constant.
  std::map<Id, Id> constants_;
  std::set<Id> laneWrites_;
  bool ordersResources_ = false;
  bool hasAtomics_ = false;
};

bool isAtomic(spv::Op opcode);
/// Whether a barrier's semantics cover buffers or images.
bool coversResources(const Module &module, const Instruction &barrier);
/// Whether it is an image, a sampler or both, or an array of those, or a pointer to one.
bool isHandleType(const Module &module, Id type);

} // namespace texel::importer
