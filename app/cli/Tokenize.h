// The one use of CLI11, which is slow to compile.
#pragma once

#include <string>
#include <vector>

namespace texel::cli {

struct KnownOption {
  std::string name;
  bool takesValue = false;
};

struct Tokens {
  std::vector<std::pair<std::string, std::string>> options;
  /// The words that are no known option: files and mistakes.
  std::vector<std::string> rest;
};

/// Throws Error for an option that lacks its value, or has one too many.
Tokens tokenize(std::vector<std::string> arguments, const std::vector<KnownOption> &known);

} // namespace texel::cli
