// Launches that follow one another in host code, and the values that pass between them.
#pragma once

#include "compiler/host/fusion/Part.h"

namespace texel::fusion {

/// What fusion knows of the whole program.
class Context {
public:
  explicit Context(func::FuncOp host);

  /// Code for a portable target will run on one.
  bool isForGpu() const { return target.processor != Processor::Cpu; }
  Part &partOf(DispatchOp launch);
  /// To be called before the launches in `root` change or go.
  void forget(Operation *root);
  /// Whether anything can still see what `memory` holds after `op`.
  bool isLiveAfter(Value memory, Operation *op);

  func::FuncOp host;
  const Choices choices;
  const Target &target;
  const RunFacts &run;
  Extents extents;

private:
  DenseMap<Operation *, std::unique_ptr<Part>> parts_;
};

/// An argument of one of a chain's launches. Where it is written, it also names the contents that this
/// leaves.
struct Slot {
  size_t part;
  size_t position;
  auto operator<=>(const Slot &) const = default;
};

/// Where contents lie once the chain is rewritten. Those that a later launch replaces get memory of their
/// own, so that a fused kernel need not write what it reads.
struct Place {
  Value memory;
  /// 0 for `memory` itself; else the number of a temporary like it.
  size_t temporary = 0;
  bool operator==(const Place &) const = default;
};

struct Flow {
  Place place;
  /// The last launch of the chain to write the memory before this one.
  std::optional<Slot> writer;
  /// For a written argument: the last launch that needs these contents; past the last, if later code does.
  size_t lastNeed = 0;
};

class Chain {
public:
  /// The block's longest runs of launches between which the host only computes and allocates, and in which
  /// two memrefs are never one. A launch that must stay alone is in none.
  static std::vector<Chain> allIn(Block &block, Context &context);

  size_t size() const { return parts_.size(); }
  const Part &part(size_t index) const { return *parts_[index]; }
  const Use &use(Slot slot) const { return parts_[slot.part]->uses[slot.position]; }
  const Flow &flow(Slot slot) const { return flows_[slot.part][slot.position]; }
  /// The memref arguments of the launches from `first` to `last`.
  SmallVector<Slot> slots(size_t first, size_t last) const;
  /// As the host, or else the kernel, calls it.
  std::string nameOf(Slot slot) const;

private:
  bool admits(const Part &part) const;
  void trace(Context &context);

  std::vector<const Part *> parts_;
  SetVector<Value> memories_;
  std::vector<std::vector<Flow>> flows_;
};

} // namespace texel::fusion
