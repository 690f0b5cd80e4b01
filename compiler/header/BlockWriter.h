// A struct with the layout of one of a kernel's blocks, and the code that fills it.
#pragma once

#include "compiler/header/CppText.h"

namespace texel {

class BlockWriter {
public:
  /// `variable` is what the filling calls the struct.
  BlockWriter(const Signature &signature, std::vector<Field> fields, uint32_t bytes, std::string variable);

  std::string members;
  std::string filling;
  uint32_t size = 0;

private:
  void pad(uint32_t offset);
  std::string valueOf(const Field &field) const;
  void add(const Field &field);
  void addSpread(const Field &field);

  const Signature &signature_;
  std::vector<std::string> names_;
  std::string variable_;
  Identifiers identifiers_;
};

} // namespace texel
