// What the listings are told about a module's values. The column of an OpLine picks the label of the
// instructions that follow, so labels pass through the optimiser as lines do.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace texel {

/// A function that the text has, and the module does not.
struct Helper {
  /// It ends in `_` if the results are the two words of a number, named `..._low` and `..._high`.
  std::string name;
  /// One line.
  std::string comment;
  /// Their names between spaces, as HelperText has them.
  std::string parameters{};

  bool takesCoordinates() const { return parameters == "index" || parameters.starts_with("x y"); }
};

struct ValueLabel {
  std::string name;
  bool fromSource = false;
  /// The helpers that it is shown in, from the outermost in.
  std::vector<uint32_t> helpers;
  /// Bit n says that it is what the nth of those returns.
  uint32_t returnedBy = 0;
};

struct ValueLabels {
  struct Line {
    uint32_t number = 0;
    uint32_t column = 0;
  };

  std::vector<Helper> helpers;
  /// By column.
  std::vector<ValueLabel> labels;
  /// The serialiser writes no OpLine for these, so here are theirs, in order.
  std::vector<Line> calls;
  std::vector<Line> phis;
};

} // namespace texel
