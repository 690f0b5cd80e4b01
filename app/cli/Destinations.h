// Keeps a command from writing over what it reads, or over another of its own outputs.
#pragma once

#include "app/cli/Command.h"

namespace texel::cli {

class Destinations {
public:
  /// Protects the kernel, the project, the inputs and the target's profile.
  explicit Destinations(const Invocation &invocation);

  void protectProfile(const Choices &choices);
  /// Throws Error if `path` is taken, and else takes it. `flag` is as the user would spell it: `--out dst`.
  /// The input `updates` may be replaced: a key of InputSpec::files.
  void claim(const std::string &flag, const std::string &path, const std::set<std::string> &updates = {});

private:
  struct Use {
    std::string role;
    /// The input's key, if it is one.
    std::string input;
  };

  void add(const std::string &path, Use use);

  /// By `identityOf`.
  std::multimap<std::string, Use> uses_;
};

} // namespace texel::cli
