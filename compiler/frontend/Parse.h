// From text to verified IR, within budgets.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/dialect/Texel.h"

namespace mlir {
class AsmParserState;
} // namespace mlir

namespace texel {

/// The dialects that a source may use.
void registerDialects(DialectRegistry &registry);

/// The place in the source that a location stands for; inlined code stands where it was written.
SourceLocation locate(Location location);

/// A context that knows those dialects, and collects its diagnostics.
class Workspace {
public:
  Workspace();

  MLIRContext *context() { return &context_; }

  /// Parses and verifies, names each function argument with `texel.name`, and throws Error for bad input.
  /// The text that `state` points into lives as long as the workspace.
  OwningOpRef<ModuleOp> parse(const Source &source, AsmParserState *state = nullptr);

  /// The names typed for the values of the last parse, without `%`; `sum#1` is a second result.
  const DenseMap<Value, std::string> &names() const { return names_; }
  DenseMap<Value, std::string> &names() { return names_; }

  /// The line and the column of a place in the text of the last parse.
  std::pair<uint32_t, uint32_t> placeOf(SMLoc place) const;

  /// Throws the errors so far, if `result` is a failure.
  void check(LogicalResult result);
  template <class T> T take(FailureOr<T> result) {
    check(result);
    return std::move(*result);
  }
  std::vector<Diagnostic> takeWarnings() { return std::exchange(diagnostics_, {}); }

private:
  MLIRContext context_;
  std::vector<Diagnostic> diagnostics_;
  std::shared_ptr<llvm::SourceMgr> text_;
  /// Stands for errors that have no place of their own.
  SourceLocation start_;
  DenseMap<Value, std::string> names_;
};

/// Runs `--passes` on a module. Throws Error.
void runUpstreamPasses(Workspace &workspace, ModuleOp module, const std::string &pipeline);

} // namespace texel
