#include "compiler/core/program/Signature.h"

namespace texel {

std::optional<uint32_t> findArgument(const Signature &signature, std::string_view name) {
  for (uint32_t i = 0; i < signature.arguments.size(); ++i)
    if (const Argument &argument = signature.arguments[i];
        argument.name == name || std::ranges::count(argument.aliases, name) != 0)
      return i;
  auto position = name.starts_with("arg") ? parseNumber<uint32_t>(name.substr(3)) : std::nullopt;
  return position && *position < signature.arguments.size() ? position : std::nullopt;
}

} // namespace texel
