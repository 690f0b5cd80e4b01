// Makes the names that a user gave safe in a language.
//
// No list of reserved words can hold every function and type that the emitted code uses, or the names that
// SPIRV-Cross derives. So the code is written with stand-ins, and a name then takes the place of its stand-in
// only if the text does not use that word for something else.
#pragma once

#include "compiler/emit/cross/Editor.h"
#include "compiler/emit/cross/Identifiers.h"

namespace texel {

class UserNames {
public:
  /// Replaces the module's names with stand-ins.
  explicit UserNames(Editor &module);

  struct Restored {
    std::string text;
    /// The words that a function sees.
    std::set<std::string, std::less<>> taken;
  };
  /// A name that cannot stay gets `_` or `arg_` before it.
  Restored restore(std::string_view text, const ReservedWords &kept) const;

private:
  struct Name {
    std::string given;
    /// The struct that it is a member of, or 0.
    Id scope = 0;
  };

  /// The identifier with each stand-in replaced, and the scope of its name.
  Name expand(std::string_view identifier) const;

  std::vector<Name> names_;
};

} // namespace texel
