#include "app/model/variant/Sequence.h"

#include "compiler/core/support/SizeText.h"

#include <filesystem>

namespace texel {

std::optional<Sequence> Sequence::at(const std::string &path) {
  std::error_code unknown;
  std::optional<FrameNames> names =
      std::filesystem::exists(path, unknown) ? std::nullopt : FrameNames::in(path);
  std::vector<uint32_t> numbers = names ? names->present() : std::vector<uint32_t>();
  if (numbers.empty())
    return std::nullopt;
  uint32_t count = 1;
  while (count < numbers.size() && numbers[count] == numbers[0] + count)
    ++count;
  return Sequence{*names, numbers[0], count, static_cast<uint32_t>(numbers.size()) - count};
}

std::string Sequence::fileOf(uint32_t frame) const {
  if (frame >= count)
    throw Error(cat("frame ", count, " needs '", names.of(first + count),
                    "', which is missing; pass --frames ", count, " or fewer"));
  return names.of(first + frame);
}

std::string Sequence::describe() const {
  std::string text =
      count == 1 ? cat("its only frame is '", fileOf(0), "'")
                 : cat("frames 0 to ", count - 1, " are '", fileOf(0), "' to '", fileOf(count - 1), "'");
  return stranded == 0
             ? text
             : cat(text, "; '", names.of(first + count), "' is missing, so what follows it is left out");
}

Contents InputSequence::load(uint32_t frame) const {
  std::string file = files.fileOf(frame);
  Contents contents = fitToArgument(loadFile(file, limits), memref).contents;
  if (shapeOf(contents) != shape)
    throw Error(memref.location,
                cat("'", file, "' is ", sizeText(shapeOf(contents)), ", and the first frame of '",
                    memref.name, "' is ", sizeText(shape), "; give all frames one size"));
  return contents;
}

std::optional<uint32_t> frameCountOf(std::span<const InputSequence> sequences) {
  std::optional<uint32_t> count;
  for (const InputSequence &sequence : sequences)
    count = std::min(count.value_or(UINT32_MAX), sequence.files.count);
  return count;
}

} // namespace texel
