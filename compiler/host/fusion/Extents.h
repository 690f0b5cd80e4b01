// The sizes of host code's memrefs and grids, and when two are the same.
#pragma once

#include "compiler/passes/Emitter.h"

namespace texel::fusion {

/// A constant, an integer of host code, or a dimension of a memref that host code did not allocate.
struct Extent {
  /// Null for a constant.
  Value source;
  /// The constant, or the dimension.
  int64_t number = 0;

  /// As the host computes it.
  Value emit(Emitter &emitter) const;
  bool operator==(const Extent &) const = default;
};

/// Along x, y and z. The leading dimensions of a memref share z, as they do in an outlined loop nest.
using Domain = std::array<Extent, 3>;

/// Sizes that are equal in the coming run, or by default, but need not be. Host code checks them.
using Assumptions = SmallVector<std::pair<Extent, Extent>>;

class Extents {
public:
  explicit Extents(func::FuncOp host) : host_(host) {}

  Extent of(Value integer) const;
  Extent of(Value memref, int64_t dimension) const;
  /// Nothing for a rank over 3 where several leading dimensions count, and are not all constant.
  std::optional<Domain> domainOf(Value memref) const;

  /// Its value in the coming run.
  std::optional<int64_t> known(Extent extent) const;
  /// The same, or else a guess.
  double estimate(Extent extent) const;
  double estimate(const Domain &domain) const;

  /// Adds to `assumed` what a yes rests on.
  bool equal(Extent a, Extent b, Assumptions &assumed) const;
  bool equal(const Domain &a, const Domain &b, Assumptions &assumed) const;

private:
  std::optional<int64_t> constantOf(Value integer) const;
  /// What it may stand for, through the branches and loops that choose a memref.
  SmallVector<Extent> originsOf(Extent extent) const;
  std::optional<int64_t> valueOf(Extent extent, std::optional<int64_t> usual) const;

  func::FuncOp host_;
};

/// What cost models take a side of an image to be, where no run says.
constexpr int64_t kUsualExtent = 2048;

} // namespace texel::fusion
