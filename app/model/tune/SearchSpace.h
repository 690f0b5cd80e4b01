// The choices that tuning may try, and which of them lie next to each other.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Program.h"

namespace texel {

class SearchSpace {
public:
  /// What `given` sets stays as it is. `program` is what `given` compiles to.
  SearchSpace(Choices given, const Program &program, const Target &target, const Inputs &inputs);

  /// Where to start: modes and blocks crossed, since the best of one depends on the other.
  std::vector<Choices> seeds() const;
  /// `choices`, which compiled to `program`, with one thing changed; the likelier gains come first.
  std::vector<Choices> neighbours(const Choices &choices, const Program &program) const;

private:
  /// An image of one kernel whose mode is free.
  struct FreeImage {
    /// As `--mode` names it.
    std::string name;
    ImageMode mode = ImageMode::Fetch;
    bool written = false;
    std::vector<ImageMode> legal;
  };

  std::vector<FreeImage> freeImagesOf(const Program &program) const;
  /// Other ways to fuse the program's launches, with all else as given.
  std::vector<Choices> groupings(const Program &program) const;
  /// A list for each kernel that is free to take another of the sizes.
  std::vector<std::vector<Choices>> resized(const Choices &from, const Program &program, bool blocks) const;
  /// `choices` with what the cost model decided spelled out, so that one change brings no others.
  Choices pinned(Choices choices, const Program &program) const;
  Choices withModes(Choices choices, ImageMode forInputs, ImageMode forOutputs) const;

  Choices given_;
  bool cpu_;
  Choices start_;
  /// Of the program as given.
  std::vector<FreeImage> images_;
  std::vector<Choices> groupings_;
  /// The memrefs whose sizes `--specialize` could still make constants.
  std::set<std::string> sizes_;
  std::vector<Dim3> workgroups_;
  std::vector<Dim3> blocks_;
};

/// `choices` with none of the transformations that tuning tries.
Choices plainChoices(Choices choices);

/// `32x4, block 1x8, src=fetch dst=buffer`, for each kernel.
std::string summarizeLowering(const Program &program);

} // namespace texel
