// What `texel export` writes: the code in every language, the interface, a header and a program.
#pragma once

#include "app/model/variant/InputSpec.h"

namespace texel {

struct ExportRequest {
  const Program &program;
  const CompileRequest &compiled;
  const InputSpec &spec;
  /// Names the header, its namespace and the program.
  std::string name;
  /// The loaded `spec.files`, which become the program's default inputs.
  std::optional<Inputs> inputs;
};

struct ExportedFile {
  /// Within the export's folder.
  std::string path;
  std::string contents;
};

struct Exported {
  std::vector<ExportedFile> files;
  std::vector<Diagnostic> warnings;
};

/// The program must have its GLSL, HLSL and MSL listings.
Exported exportAll(const ExportRequest &request);
/// The header alone, as `NAME.hpp`.
ExportedFile exportHeader(const ExportRequest &request);

} // namespace texel
