#include "app/model/jobs/Rewriter.h"

#include "app/model/editor/Changes.h"
#include "app/model/jobs/Assistant.h"

namespace texel {

void Rewriter::start(Work work) {
  const Document &document = session_.document;
  AssistRequest request = requestAt(document, document.editor.cursor(), session_.choices);
  errand_.follow(
      [this, work = std::move(work), request,
       revision = document.editor.buffer().revision()](Errand::Tools &tools) {
        tools.report([this, revision, changes = work(tools.compiler(), request)] {
          notices_.resolve(Cause::Edit);
          if (session_.document.editor.buffer().revision() != revision)
            return notices_.post(Severity::Warning, "The text changed meanwhile, so it was left as it is");
          session_.document.editor.apply(changes);
        });
      },
      [this](const std::vector<Diagnostic> &errors) {
        notices_.post(Severity::Error, errors.front().message, Cause::Edit);
      });
}

void Rewriter::expand() {
  start([](CompilerProcess &compiler, const AssistRequest &request) {
    return std::vector{replacingLine(request.source.text, request.line, compiler.expand(request))};
  });
}

void Rewriter::rename(const std::string &name) {
  start([name](CompilerProcess &compiler, const AssistRequest &request) {
    return compiler.rename(request, name);
  });
}

void Rewriter::format() {
  start([](CompilerProcess &compiler, const AssistRequest &request) {
    return changedLines(request.source.text, compiler.formatText(request.source));
  });
}

} // namespace texel
