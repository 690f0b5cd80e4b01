// What the compiler's process says of one document, in the protocol's terms.
#pragma once

#include "app/lsp/Positions.h"
#include "app/model/process/CompilerProcess.h"

namespace texel::lsp {

class Answers {
public:
  /// `text` is as the client has it, and `flags` are the choices that it is lowered with.
  Answers(CompilerProcess &compiler, std::string uri, std::string_view text, std::string flags);
  Answers(const Answers &) = delete;
  Answers &operator=(const Answers &) = delete;
  ~Answers() = default;

  /// Each remark is a message and its notes.
  using Remarks = std::vector<std::vector<Diagnostic>>;
  Remarks review() const;
  json::Array diagnostics(const Remarks &remarks) const;
  /// For the errors on the lines of a Range: their fixes, and the expansion of a GLSL expression.
  json::Array codeActions(const Remarks &remarks, const json::Object *range) const;
  /// The Range of the name at a place, or null. These three throw Error.
  json::Value prepareRename(const json::Object *position) const;
  json::Value rename(const json::Object *position, const std::string &name) const;
  json::Value formatting() const;
  /// These two give nothing if Texel has nothing to say there.
  std::optional<json::Value> hover(const json::Object *position) const;
  std::optional<json::Value> completions(const json::Object *position, bool asSnippets) const;
  /// What MLIR's own language server answers; null if it fails.
  json::Value fromUpstream(const std::string &method, json::Object params) const;

private:
  AssistRequest requestAt(const json::Object *position) const;
  json::Array editsOf(const std::vector<TextChange> &changes) const;
  json::Object workspaceEdit(const std::vector<TextChange> &changes) const;
  void countInUtf16(json::Value &value) const;

  CompilerProcess &compiler_;
  std::string uri_;
  std::string flags_;
  /// Its name is a path where it can be, so that `#include` finds the files beside it.
  Source source_;
  Positions positions_;
};

} // namespace texel::lsp
