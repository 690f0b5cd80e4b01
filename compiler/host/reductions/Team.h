// The invocations of a workgroup, as they share the reductions of its points.
#pragma once

#include "compiler/host/reductions/Sharing.h"

namespace texel {

/// An invocation has two parts to play. As a lane it helps with some point of its workgroup, which is picked
/// so that neighbours read neighbouring memory. If it lies in the grid, it then finishes its own point.
class Team {
public:
  struct Point {
    std::array<Term, 3> ids;
    /// Its place among the workgroup's.
    Term place;
    Term inGrid;
  };

  /// Emits the ids. With one lane for each point, the kernel does not come to observe its workgroup.
  Team(Formula &emit, const Layout &layout, const Target &target);

  Point own;
  Point helped;
  Term lane;

  /// Where the lanes' results meet.
  struct Meeting {
    SmallVector<Value> memories;
    SmallVector<Type> types;
    /// From one point's total to the next one's.
    uint32_t pitch = 1;
  };
  /// Joins the partial results of each point's lanes, in a fixed order. All invocations must come here.
  Meeting join(Terms partial, const Combiner &combiner);
  /// The total of the invocation's own point.
  Terms totalOf(const Meeting &meeting);

private:
  /// How many neighbouring lanes a subgroup can join by itself.
  uint32_t subgroupSpan(const Combiner &combiner) const;

  Formula &emit_;
  Layout layout_;
  const Target &target_;
};

} // namespace texel
