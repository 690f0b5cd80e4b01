// This process holds only the documents. Whatever touches MLIR runs in a child of its own: Texel's
// diagnostics, hover and completion, and for every other request MLIR's language server, which is told of the
// one document.
#include "compiler/language/Server.h"

#include "compiler/core/support/JsonNesting.h"
#include "compiler/core/support/Wire.h"
#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Parse.h"
#include "compiler/language/Isolate.h"
#include "compiler/language/Protocol.h"
#include "compiler/language/Review.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

#include <poll.h>
#include <unistd.h>

namespace texel {
namespace {

using namespace language;

constexpr int kParseError = -32700;
constexpr int kMethodNotFound = -32601;

template <class Job> auto isolatedCall(Job job) -> std::optional<decltype(job())> {
  std::optional<std::string> bytes = isolated([&] { return wire::encode(job()); });
  if (!bytes)
    return std::nullopt;
  return wire::decode<decltype(job())>(*bytes);
}

std::string textOf(const json::Object *object, StringRef key) {
  return object ? object->getString(key).value_or("").str() : "";
}

void send(json::Object message) {
  std::string bytes = frame(std::move(message));
  for (std::string_view rest = bytes; !rest.empty();) {
    ssize_t count = write(STDOUT_FILENO, rest.data(), rest.size());
    if (count < 0 && errno != EINTR)
      return;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

json::Object notification(StringRef method, json::Object params) {
  return json::Object{{"method", method.str()}, {"params", std::move(params)}};
}

json::Object failure(json::Value id, int code, const std::string &message) {
  return json::Object{{"id", std::move(id)}, {"error", json::Object{{"code", code}, {"message", message}}}};
}

std::string serveUpstream() {
  DialectRegistry registry;
  registerDialects(registry);
  std::string arguments[] = {"texel", "--log=error"};
  char *pointers[] = {arguments[0].data(), arguments[1].data()};
  std::ignore = MlirLspServerMain(std::size(pointers), pointers, registry);
  return "";
}

/// The protocol's CompletionItemKind.
int kindNumber(CompletionKind kind) {
  constexpr int kNumbers[] = {6, 3, 7, 14, 3, 15};
  return kNumbers[static_cast<size_t>(kind)];
}

std::string snippetOf(const Completion &item) {
  std::string text;
  for (size_t i = 0; i < item.text.size(); ++i)
    text +=
        cat(i == item.cursor ? "$0" : "", StringRef("$}\\").contains(item.text[i]) ? "\\" : "", item.text[i]);
  return text;
}

class Server {
public:
  int run() {
    while (std::optional<std::string> body = nextMessage()) {
      if (jsonNestsTooDeep(*body)) {
        send(failure(nullptr, kParseError, cat("the message nests over ", kMaxJsonNesting, " deep")));
        continue;
      }
      llvm::Expected<json::Value> message = json::parse(*body);
      if (!message) {
        send(failure(nullptr, kParseError, llvm::toString(message.takeError())));
        continue;
      }
      const json::Object *object = message->getAsObject();
      if (textOf(object, "method") == "exit")
        break;
      if (object && object->getString("method"))
        handle(*object);
    }
    return shutDown_ ? 0 : 1;
  }

private:
  struct Document {
    std::string text;
    int64_t version = 0;
    bool reviewed = false;
  };

  /// Documents are reviewed when nothing else waits, so quick typing costs one compile.
  std::optional<std::string> nextMessage() {
    std::optional<std::string> body;
    while (!(body = takeFrame(input_))) {
      if (pollfd waiting = {STDIN_FILENO, POLLIN, 0}; poll(&waiting, 1, 0) == 0)
        publishDiagnostics();
      char bytes[1U << 16U];
      ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
      if (count == 0 || (count < 0 && errno != EINTR)) {
        publishDiagnostics();
        break;
      }
      input_.append(bytes, std::max<ssize_t>(count, 0));
    }
    return body;
  }

  void handle(const json::Object &message) {
    std::string method = textOf(&message, "method");
    const json::Object none;
    const json::Object &params = message.getObject("params") ? *message.getObject("params") : none;
    const json::Value *id = message.get("id");
    if (!id) {
      notice(method, params);
      return;
    }
    if (method != "textDocument/completion")
      publishDiagnostics();
    std::optional<json::Value> result = answer(method, params);
    send(result ? json::Object{{"id", *id}, {"result", std::move(*result)}}
                : failure(*id, kMethodNotFound, cat("texel lsp does not offer ", method)));
  }

  void notice(StringRef method, const json::Object &params) {
    const json::Object *about = params.getObject("textDocument");
    std::string uri = textOf(about, "uri");
    int64_t version = about ? about->getInteger("version").value_or(0) : 0;
    if (method == "textDocument/didOpen") {
      documents_[uri] = {textOf(about, "text"), version};
    } else if (method == "textDocument/didChange" && params.getArray("contentChanges")) {
      Document &document = documents_[uri];
      for (const json::Value &change : *params.getArray("contentChanges"))
        applyChange(document.text, change.getAsObject());
      document.version = version;
      document.reviewed = false;
    } else if (method == "textDocument/didClose") {
      documents_.erase(uri);
      send(notification("textDocument/publishDiagnostics",
                        json::Object{{"uri", uri}, {"diagnostics", json::Array{}}}));
    } else if (const json::Object *settings = params.getObject("settings");
               settings && settings->getObject("texel")) {
      choices_ = textOf(settings->getObject("texel"), "choices");
      for (auto &[name, document] : documents_)
        document.reviewed = false;
    }
  }

  static void applyChange(std::string &text, const json::Object *change) {
    const json::Object *range = change ? change->getObject("range") : nullptr;
    Positions positions(text);
    size_t start = range ? positions.offsetOf(range->getObject("start")) : 0;
    size_t end = range ? positions.offsetOf(range->getObject("end")) : text.size();
    text.replace(start, std::max(start, end) - start, textOf(change, "text"));
  }

  std::optional<json::Value> answer(StringRef method, const json::Object &params) {
    if (method == "initialize")
      return initialize(params);
    if (method == "shutdown") {
      shutDown_ = true;
      return json::Value(nullptr);
    }
    std::string uri = textOf(params.getObject("textDocument"), "uri");
    if (!method.consume_front("textDocument/") ||
        !llvm::is_contained({"hover", "completion", "definition", "references", "documentSymbol"}, method))
      return std::nullopt;
    auto document = documents_.find(uri);
    if (document == documents_.end())
      return json::Value(nullptr);

    std::string text = normalizeText(document->second.text);
    Positions positions(text);
    auto [line, column] = positions.placeOf(params.getObject("position"));
    AssistRequest request = {{uri, text}, line, column};
    std::optional<json::Value> ours = method == "hover"        ? hoverAt(request, positions)
                                      : method == "completion" ? completionsAt(request, positions)
                                                               : std::nullopt;
    return ours ? std::move(*ours) : askUpstream(request.source, cat("textDocument/", method), params);
  }

  json::Value initialize(const json::Object &params) {
    choices_ = textOf(params.getObject("initializationOptions"), "choices");
    const json::Object *support = &params;
    for (StringRef key : {"capabilities", "textDocument", "completion", "completionItem"})
      support = support ? support->getObject(key) : nullptr;
    snippets_ = support && support->getBoolean("snippetSupport").value_or(false);
    json::Object capabilities{
        {"textDocumentSync", json::Object{{"openClose", true}, {"change", 2}}},
        {"completionProvider", json::Object{{"triggerCharacters", {"%", "!", "#", "@", ".", ":", "<", "^"}}}},
        {"hoverProvider", true},
        {"definitionProvider", true},
        {"referencesProvider", true},
        {"documentSymbolProvider", true}};
    return json::Object{{"serverInfo", json::Object{{"name", "texel"}}},
                        {"capabilities", std::move(capabilities)}};
  }

  static std::optional<json::Value> hoverAt(const AssistRequest &request, const Positions &positions) {
    std::optional<Hover> found = isolatedCall([&] { return hover(request); }).value_or(std::nullopt);
    if (!found)
      return std::nullopt;
    auto [summary, example] = StringRef(found->text).split("\n\n");
    auto code = [](StringRef text) { return text.empty() ? "" : cat("```mlir\n", text, "\n```\n"); };
    json::Object contents{{"kind", "markdown"},
                          {"value", jsonText(cat(code(found->title), summary, "\n", code(example)))}};
    return json::Object{{"contents", std::move(contents)},
                        {"range", positions.range(request.line, found->column, found->endColumn)}};
  }

  std::optional<json::Value> completionsAt(const AssistRequest &request, const Positions &positions) const {
    json::Array items;
    for (const Completion &item :
         isolatedCall([&] { return complete(request); }).value_or(std::vector<Completion>())) {
      json::Object edit{{"range", positions.range(request.line, item.column, request.column)},
                        {"newText", jsonText(snippets_ ? snippetOf(item) : item.text)}};
      items.push_back(json::Object{{"label", jsonText(item.label)},
                                   {"kind", kindNumber(item.kind)},
                                   {"detail", jsonText(item.detail)},
                                   {"sortText", cat(1000 + items.size())},
                                   {"insertTextFormat", snippets_ ? 2 : 1},
                                   {"insertTextMode", 1},
                                   {"textEdit", std::move(edit)}});
    }
    if (items.empty())
      return std::nullopt;
    return json::Object{{"isIncomplete", true}, {"items", std::move(items)}};
  }

  static json::Value askUpstream(const Source &source, const std::string &method, json::Object params) {
    // MLIR's server takes only files, and an unsaved buffer has another scheme.
    std::string uri = source.name.starts_with("file:") ? source.name : "file:///unsaved.mlir";
    params["textDocument"] = json::Object{{"uri", uri}};
    json::Object symbols{{"documentSymbol", json::Object{{"hierarchicalDocumentSymbolSupport", true}}}};
    json::Object client{{"capabilities", json::Object{{"textDocument", std::move(symbols)}}}};
    json::Object opened{{"uri", uri}, {"languageId", "mlir"}, {"version", 1}, {"text", source.text}};
    std::string script =
        frame(json::Object{{"id", 0}, {"method", "initialize"}, {"params", std::move(client)}}) +
        frame(notification("textDocument/didOpen", json::Object{{"textDocument", std::move(opened)}})) +
        frame(json::Object{{"id", 1}, {"method", method}, {"params", std::move(params)}}) +
        frame(json::Object{{"id", 2}, {"method", "shutdown"}}) + frame(json::Object{{"method", "exit"}});
    auto serve = [&] {
      checkTextBudgets(source);
      return serveUpstream();
    };
    std::string output = isolated(serve, script).value_or("");
    while (std::optional<std::string> body = takeFrame(output)) {
      std::optional<json::Value> reply = llvm::expectedToOptional(json::parse(*body));
      json::Object *object = reply ? reply->getAsObject() : nullptr;
      if (!object || object->getInteger("id") != 1 || !object->get("result"))
        continue;
      if (json::Array *places = object->getArray("result"))
        for (json::Value &place : *places)
          if (textOf(place.getAsObject(), "uri") == uri)
            (*place.getAsObject())["uri"] = source.name;
      return std::move(*object->get("result"));
    }
    return nullptr;
  }

  void publishDiagnostics() {
    for (auto &[uri, document] : documents_)
      if (!std::exchange(document.reviewed, true))
        send(notification("textDocument/publishDiagnostics",
                          json::Object{{"uri", uri},
                                       {"version", document.version},
                                       {"diagnostics", diagnose({uri, normalizeText(document.text)})}}));
  }

  json::Array diagnose(const Source &source) const {
    std::vector<std::vector<Diagnostic>> crashed = {
        {{Severity::Error,
          {},
          "the compiler crashed or ran out of time or memory on this text; undo the last edit"}}};
    Positions positions(source.text);
    auto rangeOf = [&](const Diagnostic &one) {
      return positions.rangeAt(one.location.file == source.name ? one.location : SourceLocation{});
    };
    json::Array diagnostics;
    for (const std::vector<Diagnostic> &remark :
         isolatedCall([&] { return review(source, choices_); }).value_or(crashed)) {
      json::Array related;
      for (const Diagnostic &note : llvm::drop_begin(remark))
        related.push_back(
            json::Object{{"location", json::Object{{"uri", source.name}, {"range", rangeOf(note)}}},
                         {"message", jsonText(note.message)}});
      diagnostics.push_back(json::Object{{"range", rangeOf(remark[0])},
                                         {"severity", 3 - static_cast<int>(remark[0].severity)},
                                         {"source", "texel"},
                                         {"message", jsonText(remark[0].message)},
                                         {"relatedInformation", std::move(related)}});
    }
    return diagnostics;
  }

  std::string input_;
  std::map<std::string, Document> documents_;
  /// The flags that documents are lowered with.
  std::string choices_;
  bool snippets_ = false;
  bool shutDown_ = false;
};

} // namespace

int runLanguageServer() { return Server().run(); }

} // namespace texel
