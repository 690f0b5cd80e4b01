// What the printer leaves to SPIRV-Cross: types, constants, memory, images and the library's functions.
#pragma once

#include "compiler/emit/cross/Editor.h"

namespace texel {

class Phrasebook {
public:
  struct Phrase {
    /// To be written first.
    std::vector<std::string> statements;
    /// Empty if the instruction gives no plain value.
    std::string expression;
  };

  virtual ~Phrasebook() = default;

  virtual std::string typeName(Id type) = 0;
  /// Of a constant or a parameter.
  virtual std::string spelling(Id value) = 0;
  /// A new id, which stands for this text.
  virtual Id bind(Id type, const std::string &text) = 0;
  /// If the result takes a variable, that is called `name`.
  virtual Phrase translate(const Instruction &instruction, const std::string &name) = 0;
};

} // namespace texel
