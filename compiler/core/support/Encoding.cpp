#include "compiler/core/support/Encoding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace texel {

std::string toUtf8(std::string_view bytes) {
  // A copy is aligned for units of 16 bits.
  std::string text(bytes);
  llvm::ArrayRef<char> units(text.data(), text.size());
  std::string converted;
  return llvm::hasUTF16ByteOrderMark(units) && llvm::convertUTF16ToUTF8String(units, converted) ? converted
                                                                                                : text;
}

} // namespace texel
