#include "app/lsp/Answers.h"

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

Answers::Answers(CompilerProcess &compiler, std::string uri, std::string_view text)
    : compiler_(compiler), source_{std::move(uri), withSamePositions(text)}, positions_(source_.text) {
  compiler_.setCaps(kCaps);
}

json::Array Answers::diagnostics(const std::string &flags) const {
  std::vector<std::vector<Diagnostic>> remarks;
  try {
    remarks = compiler_.review(source_, flags);
  } catch (const Error &error) {
    remarks = {error.diagnostics()};
  }
  auto rangeOf = [&](const Diagnostic &one) {
    return positions_.rangeAt(one.location.file == source_.name ? one.location : SourceLocation{});
  };
  json::Array diagnostics;
  for (const std::vector<Diagnostic> &remark : remarks) {
    json::Array related;
    for (const Diagnostic &note : llvm::drop_begin(remark))
      related.push_back(
          json::Object{{"location", json::Object{{"uri", source_.name}, {"range", rangeOf(note)}}},
                       {"message", jsonText(note.message)}});
    diagnostics.push_back(json::Object{{"range", rangeOf(remark[0])},
                                       {"severity", 3 - static_cast<int>(remark[0].severity)},
                                       {"source", "texel"},
                                       {"message", jsonText(remark[0].message)},
                                       {"relatedInformation", std::move(related)}});
  }
  return diagnostics;
}

AssistRequest Answers::requestAt(const json::Object *position) const {
  auto [line, column] = positions_.placeOf(position);
  return {source_, line, column};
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
  // MLIR's server counts bytes, whatever the protocol says.
  if (const json::Object *position = params.getObject("position")) {
    auto [line, column] = positions_.placeOf(position);
    params["position"] = json::Object{{"line", line - 1}, {"character", column - 1}};
  }
  UpstreamRequest request{source_, method};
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
  if (!object || object->getString("uri").value_or(source_.name) != source_.name)
    return;
  std::optional<int64_t> line = object->getInteger("line");
  std::optional<int64_t> bytes = object->getInteger("character");
  if (line && bytes)
    *object = positions_.positionOf(*line + 1, *bytes + 1);
  for (auto &[key, inner] : *object)
    countInUtf16(inner);
}

} // namespace texel::lsp
