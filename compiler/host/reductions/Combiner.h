// How the results of two sets of a nest's turns make the result of both.
#pragma once

#include "compiler/host/reductions/Contests.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

/// A partial result is a value for each that the nest carries. After these, each contest has a word for each
/// loop: the turn that won, counted from 1, by which ties are broken as the source's order would.
class Combiner {
public:
  /// For the innermost of `depth` loops; nothing unless all that it carries are chains and contests.
  static std::optional<Combiner> of(scf::ForOp loop, unsigned depth);

  ArrayRef<Type> types() const { return types_; }
  /// The chain of each value; empty if there is a contest.
  SmallVector<Chain> onlyChains() const;
  /// What a partial result takes in workgroup memory.
  uint32_t bytes() const;
  bool rounds() const;
  /// A chain that must keep its order, if there is one.
  std::optional<Chain> orderedChain() const;

  /// The result of no turns.
  Terms identity(Formula &emit) const;
  /// `partial` may lack the contests' words, as the nest's initial values do.
  Terms join(ArrayRef<Term> partial, ArrayRef<Term> other) const;
  /// After the body has been copied by `copies` for one turn, brings the contests' words up to date.
  void recordWinners(MutableArrayRef<Term> partial, const IRMapping &copies, ArrayRef<Term> turn) const;

private:
  unsigned firstWordOf(unsigned contest) const {
    return types_.size() - ((contests_.size() - contest) * depth_);
  }

  SmallVector<Type> types_;
  unsigned depth_ = 1;
  std::map<unsigned, Chain> chains_;
  SmallVector<Contest, 1> contests_;
};

/// A value as memory holds it on any target: `index` and narrow types take a word for each lane.
Type storedType(Type type);
Term toStored(Term value);
Term fromStored(Term stored, Type type);

} // namespace texel
