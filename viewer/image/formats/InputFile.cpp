#include "viewer/image/formats/Formats.h"

#include <algorithm>

namespace texel {

void InputFile::fail(std::string_view cause) const { throw Error(cat("cannot load '", name, "': ", cause)); }

void InputFile::damaged(std::string_view how) const {
  fail(cat("this ", kind, " file is damaged (", how, "); save or copy it again"));
}

void InputFile::cutShort() const {
  fail(cat("this ", kind, " file is truncated: its header promises more than its ", bytes.size(),
           " bytes hold; save or copy it again"));
}

void InputFile::unsupported(std::string_view what) const {
  fail(cat("Texel does not read ", kind, " files with ", what, "; convert it to another format"));
}

std::string_view InputFile::slice(uint64_t offset, uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset)
    cutShort();
  return bytes.substr(offset, size);
}

void InputFile::checkSize(Format format, ImageKind imageKind, const Shape &shape, uint32_t levels) const {
  std::string size = join(Shape(shape.rbegin(), shape.rend()), "x");
  if (std::ranges::min(shape) < 1)
    damaged(cat("its size is ", size));
  if (std::ranges::max(shape) > limits.maxExtent)
    fail(cat("it is ", size, ", over the limit of ", limits.maxExtent, " on a side; use a smaller picture"));
  if (levels > fullLevelCount(shape, imageKind))
    damaged(cat(levels, " mip levels are too many for ", size));
  if (size_t needed = levelOffset(format, shape, imageKind, levels); needed > limits.maxBytes)
    fail(cat("at ", size, " it takes ", needed >> 20U, " MiB, over the limit of ", limits.maxBytes >> 20U,
             " MiB; use a smaller picture"));
}

void InputFile::checkHolds(uint64_t leastBytes) const { slice(0, leastBytes); }

} // namespace texel
