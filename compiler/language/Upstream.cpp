#include "compiler/language/Upstream.h"

#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Parse.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/LSP/Transport.h"

#include <unistd.h>

namespace texel {
namespace {

namespace json = llvm::json;

constexpr int kQuestionId = 1;

/// Puts a nameless file in a descriptor's place. Unlike a pipe, it never makes its writer wait.
class Redirection {
public:
  explicit Redirection(int descriptor) : file_(std::tmpfile()) {
    if (!file_ || dup2(fileno(file_), descriptor) < 0)
      throw Error("cannot make a temporary file for MLIR's language server");
  }
  ~Redirection() { std::fclose(file_); }
  Redirection(const Redirection &) = delete;
  Redirection &operator=(const Redirection &) = delete;

  std::FILE *file() const { return file_; }

private:
  std::FILE *file_;
};

void writeSession(int descriptor, const UpstreamRequest &request, const std::string &uri) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  llvm::lsp::JSONTransport client(stdin, stream);
  json::Object symbols{{"documentSymbol", json::Object{{"hierarchicalDocumentSymbolSupport", true}}}};
  client.call("initialize",
              json::Object{{"capabilities", json::Object{{"textDocument", std::move(symbols)}}}}, 0);
  json::Object opened{{"uri", uri}, {"languageId", "mlir"}, {"version", 1}, {"text", request.source.text}};
  client.notify("textDocument/didOpen", json::Object{{"textDocument", std::move(opened)}});
  json::Value params = llvm::cantFail(json::parse(request.params));
  (*params.getAsObject())["textDocument"] = json::Object{{"uri", uri}};
  client.call(request.method, std::move(params), kQuestionId);
  client.call("shutdown", nullptr, kQuestionId + 1);
  client.notify("exit", nullptr);
}

void serve() {
  DialectRegistry registry;
  registerDialects(registry);
  std::string arguments[] = {"texel", "--log=error"};
  char *pointers[] = {arguments[0].data(), arguments[1].data()};
  std::ignore = MlirLspServerMain(std::size(pointers), pointers, registry);
}

json::Value readAnswer(std::FILE *file) {
  llvm::lsp::JSONTransportInputOverFile input(file);
  for (std::string body; succeeded(input.readMessage(body));) {
    std::optional<json::Value> reply = llvm::expectedToOptional(json::parse(body));
    json::Object *object = reply ? reply->getAsObject() : nullptr;
    if (object && object->getInteger("id") == kQuestionId && object->get("result"))
      return std::move(*object->get("result"));
  }
  return nullptr;
}

} // namespace

std::string askUpstream(const UpstreamRequest &request) {
  checkTextBudgets(request.source);
  // That server takes only files, and spells their names its own way; an unsaved buffer has another scheme.
  const std::string uri = "file:///document.mlir";
  Redirection questions(STDIN_FILENO);
  Redirection answers(STDOUT_FILENO);
  writeSession(STDIN_FILENO, request, uri);
  lseek(STDIN_FILENO, 0, SEEK_SET);
  serve();

  lseek(STDOUT_FILENO, 0, SEEK_SET);
  json::Value result = readAnswer(answers.file());
  if (json::Array *places = result.getAsArray())
    for (json::Value &place : *places)
      if (json::Object *object = place.getAsObject(); object && object->getString("uri") == uri)
        (*object)["uri"] = request.source.name;
  return llvm::formatv("{0}", result);
}

} // namespace texel
