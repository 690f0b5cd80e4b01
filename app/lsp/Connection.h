// JSON-RPC on standard input and output, over LLVM's transport. LLVM's own loop is not used: it answers no
// malformed message, ends at one that is no object, and cannot tell when the client is idle.
#pragma once

#include <llvm/Support/LSP/Transport.h>

namespace texel::lsp {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;

struct Message {
  std::string method;
  json::Object params;
  /// None for a notification.
  std::optional<json::Value> id;
};

class Connection {
public:
  Connection();

  /// Whether `receive` would have to wait.
  static bool isIdle();
  /// The next request or notification; none at the end of the input. It answers what is malformed itself.
  std::optional<Message> receive();

  void reply(json::Value id, json::Value result);
  void refuse(json::Value id, ErrorCode code, std::string message);
  void notify(llvm::StringRef method, json::Object params);

private:
  std::optional<Message> parse(const std::string &body);

  llvm::lsp::JSONTransportInputOverFile input_;
  llvm::lsp::JSONTransport output_;
};

/// Empty unless the object has a string under that key.
std::string textOf(const json::Object *object, llvm::StringRef key);

} // namespace texel::lsp
