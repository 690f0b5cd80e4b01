// Numbered files, one for each frame.
#pragma once

#include "app/model/variant/FrameNames.h"
#include "viewer/image/Load.h"

namespace texel {

struct Sequence {
  FrameNames names;
  /// The lowest number that has a file, which is frame 0's.
  uint32_t first = 0;
  /// How many files follow one another from there, and how many more lie after a gap.
  uint32_t count = 0;
  uint32_t stranded = 0;

  /// Nothing if `path` has no place for a number, is itself a file, or matches none.
  static std::optional<Sequence> at(const std::string &path);

  /// Throws Error for a frame past the end.
  std::string fileOf(uint32_t frame) const;
  /// Which files the frames take.
  std::string describe() const;
};

/// A sequence that is a memref's input.
struct InputSequence {
  Sequence files;
  uint32_t argument = 0;
  Argument memref;
  /// Of frame 0, and so of all.
  Shape shape;
  LoadLimits limits;

  /// Throws Error.
  Contents load(uint32_t frame) const;
};

/// The frames that all of them have; nothing if there are none.
std::optional<uint32_t> frameCountOf(std::span<const InputSequence> sequences);

} // namespace texel
