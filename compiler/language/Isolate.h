// Runs a job that half-typed text could crash or hang.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace texel::language {

/// Runs `job` in a forked child, with caps on time and memory and `input` as its standard input. Gives what
/// it wrote to standard output, followed by its result; nothing if it did not finish.
std::optional<std::string> isolated(const std::function<std::string()> &job, const std::string &input = {});

} // namespace texel::language
