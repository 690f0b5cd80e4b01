// Reading and writing whole files. Failures throw Error, naming the file, the cause and the way out.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <cstddef>
#include <span>

namespace texel {

/// The bytes of a file or a pipe. One of over `maxBytes` is refused.
std::string readFile(const std::string &path, size_t maxBytes = size_t{1} << 30U);

/// A file that appears under its name whole or not at all. It is written under a temporary name, and
/// keeps the permissions of the file that it replaces; a symbolic link is followed. What cannot be
/// replaced (/dev/stdout, a pipe, a device) is written in place.
class OutputFile {
public:
  explicit OutputFile(std::string path);
  /// Without `commit`, the old file stays as it was.
  ~OutputFile();
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  void write(std::string_view bytes);
  void commit();

private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::string destination_;
  std::string temporary_;
  int descriptor_ = -1;
};

/// Writes through an OutputFile.
void writeFile(const std::string &path, std::string_view contents);

/// Makes a folder and its parents, unless they exist.
void makeFolders(const std::string &path);

/// In lower case and without the dot; empty if there is none.
std::string extensionOf(std::string_view path);

/// The bytes of a vector or a span, as `write` takes them.
template <class Range> std::string_view asText(const Range &range) {
  return {reinterpret_cast<const char *>(range.data()), range.size() * sizeof(*range.data())};
}

} // namespace texel
