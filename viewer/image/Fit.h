// The two halves of `fitToArgument`.
#pragma once

#include "viewer/image/Load.h"

namespace texel {

/// A file on its way to an argument.
struct Fitting {
  const std::string &file;
  const Argument &argument;
  std::vector<std::string> &notes;

  [[noreturn]] void fail(std::string_view cause) const;
  void note(std::string_view what) const;

  /// `4x?xvector<4xf32>`
  std::string memrefType() const;
  bool shapeFits(const Shape &shape) const;
  /// Fails unless an image of the argument's kind can have this shape.
  void checkKind(const Shape &shape) const;
  /// `image` in the argument's format, with a note if that changes its values.
  Image inArgumentFormat(Image image) const;
};

Contents fitArray(const Fitting &fitting, Array array, ArraySign sign);
Contents fitPicture(const Fitting &fitting, LoadedFile file);

} // namespace texel
