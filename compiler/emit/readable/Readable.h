// The readable layout. Texel shapes and writes the functions' bodies; SPIRV-Cross writes all around them, and
// the phrases for memory and images.
#pragma once

#include "compiler/emit/cross/LocalNames.h"
#include "compiler/emit/readable/Phrasebook.h"
#include "compiler/emit/readable/Steps.h"

namespace texel {

class ReadableCode {
public:
  /// Null if the module's control flow has no tree. Else its functions become lists of their instructions,
  /// which SPIRV-Cross can analyse but not write.
  static std::unique_ptr<ReadableCode> of(Editor &module, const ValueLabels &labels,
                                          const tree::Dialect &dialect, LocalNames &names);

  ReadableCode(Editor &module, const ValueLabels &labels, const tree::Dialect &dialect, LocalNames &names)
      : tree_(module, labels), dialect_(dialect), names_(names) {}

  const std::vector<tree::Function *> &functions() const { return functions_; }
  /// The lines between a function's braces, with `#line` directives.
  std::vector<std::string> bodyOf(const tree::Function &function, Phrasebook &phrases);

private:
  void shape();
  void list(const tree::Function &function, std::vector<Instruction> &code);
  const std::string &standInFor(const tree::Node &value, Id function);

  tree::Tree tree_;
  tree::Dialect dialect_;
  LocalNames &names_;
  std::vector<tree::Function *> functions_;
  std::unordered_map<const tree::Node *, std::string> standIns_;
};

} // namespace texel
