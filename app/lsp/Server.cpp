// This process holds only the documents. Whatever touches MLIR runs in the compiler's process.
#include "app/lsp/Server.h"

#include "app/lsp/Answers.h"
#include "app/lsp/Connection.h"

namespace texel::lsp {
namespace {

void applyChange(std::string &text, const json::Object *change) {
  const json::Object *range = change ? change->getObject("range") : nullptr;
  Positions positions(text);
  size_t start = range ? positions.offsetOf(range->getObject("start")) : 0;
  size_t end = range ? positions.offsetOf(range->getObject("end")) : text.size();
  text.replace(start, std::max(start, end) - start, textOf(change, "text"));
}

class Server {
public:
  int run() {
    for (;;) {
      // Documents are reviewed when nothing else waits, so quick typing costs one compile.
      if (Connection::isIdle())
        publishDiagnostics();
      std::optional<Message> message = connection_.receive();
      if (!message || message->method == "exit")
        break;
      if (message->id)
        respond(*message->id, message->method, message->params);
      else if (phase_ == Phase::Serving)
        notice(message->method, message->params);
    }
    publishDiagnostics();
    return phase_ == Phase::ShutDown ? 0 : 1;
  }

private:
  enum class Phase : uint8_t { Starting, Serving, ShutDown };

  struct Document {
    std::string text;
    int64_t version = 0;
    bool reviewed = false;
    Answers::Remarks remarks;
  };

  void respond(const json::Value &id, const std::string &method, const json::Object &params) {
    if (phase_ == Phase::ShutDown)
      return connection_.refuse(id, ErrorCode::InvalidRequest,
                                "the server has shut down; only exit may follow");
    if (method == "initialize" && phase_ == Phase::Serving)
      return connection_.refuse(id, ErrorCode::InvalidRequest, "initialize may be sent only once");
    if (method == "initialize")
      return connection_.reply(id, initialize(params));
    if (phase_ == Phase::Starting)
      return connection_.refuse(id, ErrorCode::ServerNotInitialized, "the first request must be initialize");

    if (method != "textDocument/completion")
      publishDiagnostics();
    if (method == "shutdown") {
      phase_ = Phase::ShutDown;
      return connection_.reply(id, nullptr);
    }
    llvm::StringRef topic = method;
    if (!topic.consume_front("textDocument/") ||
        !llvm::is_contained({"hover", "completion", "definition", "references", "documentSymbol",
                             "codeAction", "prepareRename", "rename", "formatting"},
                            topic))
      return connection_.refuse(id, ErrorCode::MethodNotFound, cat("texel lsp does not offer ", method));
    bool isOfWhole = topic == "documentSymbol" || topic == "formatting";
    if (!params.getObject("textDocument") ||
        (!isOfWhole && !params.getObject(topic == "codeAction" ? "range" : "position")))
      return connection_.refuse(id, ErrorCode::InvalidParams,
                                cat(method, " lacks its document or its position"));
    try {
      connection_.reply(id, answer(topic, params));
    } catch (const Error &error) {
      connection_.refuse(id, ErrorCode::RequestFailed, json::fixUTF8(error.diagnostics().front().message));
    }
  }

  json::Value answer(llvm::StringRef topic, const json::Object &params) {
    auto document = documents_.find(textOf(params.getObject("textDocument"), "uri"));
    if (document == documents_.end())
      return nullptr;
    Answers answers(compiler_, document->first, document->second.text, choices_);
    const json::Object *position = params.getObject("position");
    if (topic == "codeAction")
      return answers.codeActions(document->second.remarks, params.getObject("range"));
    if (topic == "prepareRename")
      return answers.prepareRename(position);
    if (topic == "rename")
      return answers.rename(position, textOf(&params, "newName"));
    if (topic == "formatting")
      return answers.formatting();
    std::optional<json::Value> ours = topic == "hover"        ? answers.hover(position)
                                      : topic == "completion" ? answers.completions(position, snippets_)
                                                              : std::nullopt;
    return ours ? std::move(*ours) : answers.fromUpstream(cat("textDocument/", topic), params);
  }

  void notice(llvm::StringRef method, const json::Object &params) {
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
      connection_.notify("textDocument/publishDiagnostics",
                         json::Object{{"uri", uri}, {"diagnostics", json::Array{}}});
    } else if (const json::Object *settings = params.getObject("settings");
               settings && settings->getObject("texel")) {
      choices_ = textOf(settings->getObject("texel"), "choices");
      for (auto &[name, document] : documents_)
        document.reviewed = false;
    }
  }

  json::Value initialize(const json::Object &params) {
    phase_ = Phase::Serving;
    choices_ = textOf(params.getObject("initializationOptions"), "choices");
    const json::Object *support = &params;
    for (llvm::StringRef key : {"capabilities", "textDocument", "completion", "completionItem"})
      support = support ? support->getObject(key) : nullptr;
    snippets_ = support && support->getBoolean("snippetSupport").value_or(false);
    json::Object capabilities{
        {"positionEncoding", "utf-16"},
        {"textDocumentSync", json::Object{{"openClose", true}, {"change", 2}}},
        {"completionProvider", json::Object{{"triggerCharacters", {"%", "!", "#", "@", ".", ":", "<", "^"}}}},
        {"hoverProvider", true},
        {"codeActionProvider", true},
        {"renameProvider", json::Object{{"prepareProvider", true}}},
        {"documentFormattingProvider", true},
        {"definitionProvider", true},
        {"referencesProvider", true},
        {"documentSymbolProvider", true}};
    return json::Object{{"serverInfo", json::Object{{"name", "texel"}}},
                        {"capabilities", std::move(capabilities)}};
  }

  void publishDiagnostics() {
    for (auto &[uri, document] : documents_) {
      if (std::exchange(document.reviewed, true))
        continue;
      Answers answers(compiler_, uri, document.text, choices_);
      document.remarks = answers.review();
      connection_.notify("textDocument/publishDiagnostics",
                         json::Object{{"uri", uri},
                                      {"version", document.version},
                                      {"diagnostics", answers.diagnostics(document.remarks)}});
    }
  }

  Connection connection_;
  CompilerProcess compiler_;
  Phase phase_ = Phase::Starting;
  std::map<std::string, Document> documents_;
  /// The flags that documents are lowered with.
  std::string choices_;
  bool snippets_ = false;
};

} // namespace
} // namespace texel::lsp

int texel::runLanguageServer() { return lsp::Server().run(); }
