// The encodings that text files come in.
#pragma once

#include <string>
#include <string_view>

namespace texel {

/// A text file's bytes as UTF-8. UTF-16 with a byte-order mark, which Windows PowerShell writes, is
/// converted; all else stays as it is. `normalizeText` does this too.
std::string toUtf8(std::string_view bytes);

} // namespace texel
