// SPIR-V's types as the kernel language's. A struct becomes its fields, and an array one more dimension of
// each; so `Light lights[6]` is the leaves `lights.position` and `lights.colour`. A matrix's rows are its
// columns.
#pragma once

#include "compiler/import/spirv/Module.h"

#include <set>

namespace texel::importer {

struct Leaf {
  /// `.light.colour`, or empty.
  std::string path;
  /// An array of no stated length is kDynamic.
  Type type;
  /// How many of its first dimensions are arrays'.
  size_t arrayRank = 0;
  /// In a block: its first byte, and the bytes between neighbours along each dimension.
  uint32_t offset = 0;
  std::vector<uint32_t> strides;

  /// Whether its last dimension is a vector's.
  bool hasLanes() const { return type.shape.size() > arrayRank; }
};

/// Where indices lead.
struct Part {
  Id type = 0;
  size_t firstLeaf = 0;
  /// Which of the indices are positions in the leaves; the others chose members.
  std::vector<size_t> positions;
  /// Whether the last one picks a lane.
  bool isLane = false;
};

class Types {
public:
  explicit Types(const Module &module);

  /// Throws a Refusal for a type that has no values in a kernel.
  const std::vector<Leaf> &leavesOf(Id type) const;
  bool hasLeaves(Id type) const;
  /// The only leaf's.
  Type operator[](Id type) const;
  /// In a block, without an array of no stated length.
  uint64_t bytesOf(Id type) const { return layouts_.at(type).bytes; }

  /// `member` gives the number in one of the `count` indices.
  template <class Member> Part descend(Id type, size_t count, const Member &member) const {
    Part part = {type};
    for (size_t i = 0; i < count; ++i) {
      const Instruction &whole = module_[part.type];
      part.isLane = whole.opcode == spv::OpTypeVector;
      if (whole.opcode == spv::OpTypeStruct) {
        size_t chosen = member(i);
        part.firstLeaf += layouts_.at(part.type).firstLeaves.at(chosen);
        part.type = whole[chosen];
      } else {
        part.positions.push_back(i);
        part.type = whole[0];
      }
    }
    return part;
  }
  Part partAt(const Pointer &pointer) const;

  /// An integer constant's value. The specialisation constants that it depends on become fixed.
  int64_t fix(Id constant);
  bool isFixed(uint32_t specialisationId) const { return fixed_.contains(specialisationId); }

private:
  struct Layout {
    std::vector<Leaf> leaves;
    std::vector<size_t> firstLeaves;
    uint64_t bytes = 0;
    /// Why it has no leaves.
    std::string refusal;
  };

  Layout layoutOf(const Instruction &type);
  Layout repeated(Id element, int64_t count, uint32_t stride, bool isArray) const;
  Layout structLayout(const Instruction &type) const;
  int64_t evaluate(const Instruction &operation);

  const Module &module_;
  std::unordered_map<Id, Layout> layouts_;
  std::unordered_map<Id, int64_t> numbers_;
  std::set<uint32_t> fixed_;
  size_t leafCount_ = 0;
  unsigned depth_ = 0;
};

/// Why values of this type, or pointers to them, are out of scope; empty if they are not.
std::string outOfScope(const Module &module, Id type);

} // namespace texel::importer
