// Tells whether two paths name one file.
#pragma once

#include <optional>
#include <string>

namespace texel {

/// Equal for all the names of a file, through links of both kinds, also for one that is yet to be written.
/// None for what keeps no contents, such as a pipe or /dev/null.
std::optional<std::string> identityOf(const std::string &path);

inline bool isSameFile(const std::string &a, const std::string &b) {
  std::optional<std::string> identity = identityOf(a);
  return identity && identity == identityOf(b);
}

} // namespace texel
