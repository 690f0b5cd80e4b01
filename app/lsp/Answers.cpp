#include "app/lsp/Answers.h"

#include "app/model/editor/Changes.h"
#include "compiler/core/program/SourceLanguage.h"

#include <llvm/Support/LSP/Protocol.h>

namespace texel::lsp {
namespace {

/// An editor must not wait as long as a command may.
constexpr Caps kCaps = {.seconds = 10};

/// Text that JSON can hold, whatever bytes it had.
json::Value jsonText(std::string_view text) {
  return json::isUTF8(text) ? std::string(text) : json::fixUTF8(text);
}

/// A client counts a byte-order mark as one unit, so a space takes its place.
std::string withSamePositions(std::string_view text) {
  return cat(text.starts_with("\xEF\xBB\xBF") ? " " : "", normalizeText(text));
}

std::string pathOf(const std::string &uri) {
  std::optional<llvm::lsp::URIForFile> file = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  return file ? file->file().str() : uri;
}

/// Half-typed text may crash the compiler's process, which then has nothing to say.
template <class Call> std::invoke_result_t<Call> orNothing(Call call) {
  try {
    return call();
  } catch (const Error &) {
    return {};
  }
}

/// The protocol's CompletionItemKind.
int kindNumber(CompletionKind kind) {
  constexpr int kNumbers[] = {6, 3, 7, 14, 3, 15};
  return kNumbers[static_cast<size_t>(kind)];
}

std::string snippetOf(const Completion &item) {
  std::string text;
  for (size_t i = 0; i < item.text.size(); ++i)
    text += cat(i == item.cursor ? "$0" : "", llvm::StringRef("$}\\").contains(item.text[i]) ? "\\" : "",
                item.text[i]);
  return text;
}

} // namespace

Answers::Answers(CompilerProcess &compiler, std::string uri, std::string_view text, std::string flags)
    : compiler_(compiler), uri_(std::move(uri)), flags_(std::move(flags)),
      source_{pathOf(uri_), withSamePositions(text)}, positions_(source_.text) {
  compiler_.setCaps(kCaps);
}

Answers::Remarks Answers::review() const {
  try {
    return compiler_.review(source_, flags_);
  } catch (const Error &error) {
    return {error.diagnostics()};
  }
}

json::Array Answers::diagnostics(const Remarks &remarks) const {
  auto messageOf = [&](const Diagnostic &one) {
    const SourceLocation &at = one.location;
    return jsonText(
        cat(at.line == 0 || at.file == source_.name ? "" : cat(at.file, ':', at.line, ": "), one.message));
  };
  auto rangeOf = [&](const Diagnostic &one) {
    return positions_.rangeAt(one.location.file == source_.name ? one.location : SourceLocation{});
  };
  json::Array diagnostics;
  for (const std::vector<Diagnostic> &remark : remarks) {
    json::Array related;
    for (const Diagnostic &note : llvm::drop_begin(remark))
      related.push_back(json::Object{{"location", json::Object{{"uri", uri_}, {"range", rangeOf(note)}}},
                                     {"message", messageOf(note)}});
    diagnostics.push_back(json::Object{{"range", rangeOf(remark[0])},
                                       {"severity", 3 - static_cast<int>(remark[0].severity)},
                                       {"source", "texel"},
                                       {"message", messageOf(remark[0])},
                                       {"relatedInformation", std::move(related)}});
  }
  return diagnostics;
}

json::Array Answers::editsOf(const std::vector<TextChange> &changes) const {
  json::Array edits;
  for (const TextChange &change : changes)
    edits.push_back(json::Object{{"range", positions_.range(change.line, change.column, change.endColumn)},
                                 {"newText", jsonText(change.text)}});
  return edits;
}

json::Object Answers::workspaceEdit(const std::vector<TextChange> &changes) const {
  return json::Object{{"changes", json::Object{{uri_, editsOf(changes)}}}};
}

json::Array Answers::codeActions(const Remarks &remarks, const json::Object *range) const {
  uint32_t first = positions_.placeOf(range->getObject("start")).first;
  uint32_t last = positions_.placeOf(range->getObject("end")).first;
  json::Array actions;
  for (const std::vector<Diagnostic> &remark : remarks)
    if (const SourceLocation &at = remark[0].location;
        at.file == source_.name && first <= at.line && at.line <= last)
      for (const Fix &fix : remark[0].fixes)
        actions.push_back(json::Object{{"title", jsonText(fix.title)},
                                       {"kind", "quickfix"},
                                       {"isPreferred", true},
                                       {"diagnostics", diagnostics({remark})},
                                       {"edit", workspaceEdit(fix.changes)}});
  // An expression is no MLIR, so a text that has one has an error.
  bool isBroken = llvm::any_of(
      remarks, [](const std::vector<Diagnostic> &remark) { return remark[0].severity == Severity::Error; });
  if (std::string lines = isBroken ? orNothing([&] { return compiler_.expand({source_, first}); }) : "";
      !lines.empty())
    actions.push_back(json::Object{{"title", "Expand the GLSL expression"},
                                   {"kind", "refactor.rewrite"},
                                   {"edit", workspaceEdit({replacingLine(source_.text, first, lines)})}});
  return actions;
}

json::Value Answers::prepareRename(const json::Object *position) const {
  AssistRequest request = requestAt(position);
  for (const TextChange &mention : compiler_.mentions(request))
    if (mention.line == request.line && request.column <= mention.endColumn)
      return positions_.range(mention.line, mention.column, mention.endColumn);
  return nullptr;
}

json::Value Answers::rename(const json::Object *position, const std::string &name) const {
  return workspaceEdit(compiler_.rename(requestAt(position), name));
}

json::Value Answers::formatting() const {
  return editsOf(changedLines(source_.text, compiler_.formatText(source_)));
}

AssistRequest Answers::requestAt(const json::Object *position) const {
  auto [line, column] = positions_.placeOf(position);
  return {source_, line, column, flags_};
}

std::optional<json::Value> Answers::hover(const json::Object *position) const {
  AssistRequest request = requestAt(position);
  std::optional<Hover> found = orNothing([&] { return compiler_.hover(request); });
  if (!found)
    return std::nullopt;
  auto [summary, example] = llvm::StringRef(found->text).split("\n\n");
  auto code = [](llvm::StringRef text) { return text.empty() ? "" : cat("```mlir\n", text, "\n```\n"); };
  json::Object contents{{"kind", "markdown"},
                        {"value", jsonText(cat(code(found->title), summary, "\n", code(example)))}};
  return json::Object{{"contents", std::move(contents)},
                      {"range", positions_.range(request.line, found->column, found->endColumn)}};
}

std::optional<json::Value> Answers::completions(const json::Object *position, bool asSnippets) const {
  AssistRequest request = requestAt(position);
  json::Array items;
  for (const Completion &item : orNothing([&] { return compiler_.complete(request); })) {
    json::Object edit{{"range", positions_.range(request.line, item.column, request.column)},
                      {"newText", jsonText(asSnippets ? snippetOf(item) : item.text)}};
    items.push_back(json::Object{{"label", jsonText(item.label)},
                                 {"kind", kindNumber(item.kind)},
                                 {"detail", jsonText(item.detail)},
                                 {"sortText", cat(1000 + items.size())},
                                 {"insertTextFormat", asSnippets ? 2 : 1},
                                 {"insertTextMode", 1},
                                 {"textEdit", std::move(edit)}});
  }
  if (items.empty())
    return std::nullopt;
  return json::Object{{"isIncomplete", true}, {"items", std::move(items)}};
}

json::Value Answers::fromUpstream(const std::string &method, json::Object params) const {
  if (isShader(source_))
    return nullptr;
  // MLIR's server counts bytes, whatever the protocol says.
  if (const json::Object *position = params.getObject("position")) {
    auto [line, column] = positions_.placeOf(position);
    params["position"] = json::Object{{"line", line - 1}, {"character", column - 1}};
  }
  UpstreamRequest request{{uri_, source_.text}, method};
  llvm::raw_string_ostream(request.params) << json::Value(std::move(params));
  std::string answer = orNothing([&] {
    CompilerProcess once;
    once.setCaps(kCaps);
    return once.askUpstream(request);
  });
  json::Value result = llvm::expectedToOptional(json::parse(answer)).value_or(nullptr);
  countInUtf16(result);
  return result;
}

void Answers::countInUtf16(json::Value &value) const {
  if (json::Array *items = value.getAsArray())
    for (json::Value &item : *items)
      countInUtf16(item);
  json::Object *object = value.getAsObject();
  if (!object || object->getString("uri").value_or(uri_) != uri_)
    return;
  std::optional<int64_t> line = object->getInteger("line");
  std::optional<int64_t> bytes = object->getInteger("character");
  if (line && bytes)
    *object = positions_.positionOf(*line + 1, *bytes + 1);
  for (auto &[key, inner] : *object)
    countInUtf16(inner);
}

} // namespace texel::lsp
