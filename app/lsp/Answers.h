// What the compiler's process says of one document, in the protocol's terms.
#pragma once

#include "app/lsp/Positions.h"
#include "app/model/process/CompilerProcess.h"

namespace texel::lsp {

class Answers {
public:
  /// `text` is as the client has it.
  Answers(CompilerProcess &compiler, std::string uri, std::string_view text);
  Answers(const Answers &) = delete;
  Answers &operator=(const Answers &) = delete;
  ~Answers() = default;

  /// Of lowering it with the choices in `flags`.
  json::Array diagnostics(const std::string &flags) const;
  /// These two give nothing if Texel has nothing to say there.
  std::optional<json::Value> hover(const json::Object *position) const;
  std::optional<json::Value> completions(const json::Object *position, bool asSnippets) const;
  /// What MLIR's own language server answers; null if it fails.
  json::Value fromUpstream(const std::string &method, json::Object params) const;

private:
  AssistRequest requestAt(const json::Object *position) const;
  void countInUtf16(json::Value &value) const;

  CompilerProcess &compiler_;
  Source source_;
  Positions positions_;
};

} // namespace texel::lsp
