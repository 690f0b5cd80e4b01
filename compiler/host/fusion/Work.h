// Counts what a fused kernel does.
#pragma once

#include "compiler/host/fusion/Group.h"

namespace texel::fusion {

using Points = std::set<Offset>;
Points blockOf(Dim3 block);

/// The most operations of a fused kernel, for one point and for a block, which is what compiling costs.
constexpr double kMaxSize = 20'000;
constexpr double kMaxBlockSize = 80'000;

struct Work {
  void add(const Work &other, double times, double copies);

  /// In the time of one instruction.
  double operations = 0;
  double loads = 0;
  /// Loads and stores of workgroup memory.
  double shared = 0;
  double registers = 0;
  /// Of the code.
  double size = 0;
  double loops = 0;
  double allocations = 0;
  /// By launch: how often it is computed; and where, but for Far reads.
  std::map<size_t, double> evaluations;
  std::map<size_t, Points> needed;
};

/// How the way in which neighbouring invocations go through memory slows their loads.
struct LoadRates {
  /// Whether images of plain data will be buffers.
  bool buffers = true;
  double fromBuffer = 1;
  double fromImage = 1;
  /// The instructions for one element.
  double instructions = 1;
};

class Counter {
public:
  /// `atEdge` counts all that the edge rules may pick. The results of the launches in `tiled` are loaded from
  /// workgroup memory.
  Counter(const Group &group, bool atEdge, LoadRates rates = {}, std::set<size_t> tiled = {})
      : group_(group), chain_(*group.chain), atEdge_(atEdge), rates_(rates), tiled_(std::move(tiled)) {}

  /// What computing a launch at some points takes, with all that it reads. It gives up past `kMaxBlockSize`.
  Work count(size_t top, const Points &points);

private:
  using Loaded = std::map<const void *, Points>;

  void countPart(size_t index, Work &work, Loaded &loaded);
  void countProduced(const Use &use, size_t producer, const Points &points, Points &steps, Work &work);

  const Group &group_;
  const Chain &chain_;
  bool atEdge_;
  LoadRates rates_;
  std::set<size_t> tiled_;
  /// For one point.
  std::map<size_t, Work> alone_;
};

Type elementOf(const Use &use);
/// Of an element in memory.
double bytesOf(const Use &use);
/// Whether its elements need no decoding.
bool isPlainData(const Use &use);

} // namespace texel::fusion
