// The place for a frame's number in a file's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace texel {

class FrameNames {
public:
  /// None if the name has no such place. The folders of `path` are taken as they are.
  static std::optional<FrameNames> in(const std::string &path);

  std::string of(uint32_t frame) const;
  /// The numbers for which there is a file, in order.
  std::vector<uint32_t> present() const;

private:
  std::string before_;
  size_t digits_ = 0;
  std::string after_;
};

} // namespace texel
