#include "app/lsp/Connection.h"

#include "compiler/core/support/JsonNesting.h"
#include "compiler/core/support/Text.h"

#include <poll.h>
#include <unistd.h>

namespace texel::lsp {

Connection::Connection() : input_(stdin), output_(stdin, llvm::outs()) {
  // What lay in a buffer would be hidden from `isIdle`.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
}

bool Connection::isIdle() {
  pollfd waiting = {STDIN_FILENO, POLLIN, 0};
  return poll(&waiting, 1, 0) == 0;
}

std::optional<Message> Connection::receive() {
  while (!input_.isEndOfInput() && !input_.hasError())
    if (std::string body; succeeded(input_.readMessage(body)))
      if (std::optional<Message> message = parse(body))
        return message;
  return std::nullopt;
}

std::optional<Message> Connection::parse(const std::string &body) {
  if (jsonNestsTooDeep(body)) {
    refuse(nullptr, ErrorCode::ParseError, cat("the message nests over ", kMaxJsonNesting, " deep"));
    return std::nullopt;
  }
  llvm::Expected<json::Value> parsed = json::parse(body);
  if (!parsed) {
    refuse(nullptr, ErrorCode::ParseError, llvm::toString(parsed.takeError()));
    return std::nullopt;
  }
  json::Object *object = parsed->getAsObject();
  const json::Value *id = object ? object->get("id") : nullptr;
  if (!object || !object->getString("method")) {
    bool isResponse = id && (object->get("result") || object->get("error"));
    if (!isResponse)
      refuse(id ? *id : nullptr, ErrorCode::InvalidRequest, "a request is an object with a \"method\"");
    return std::nullopt;
  }
  Message message{textOf(object, "method")};
  if (json::Object *params = object->getObject("params"))
    message.params = std::move(*params);
  if (id)
    message.id = *id;
  return message;
}

void Connection::reply(json::Value id, json::Value result) {
  output_.reply(std::move(id), std::move(result));
}

void Connection::refuse(json::Value id, ErrorCode code, std::string message) {
  output_.reply(std::move(id), llvm::make_error<llvm::lsp::LSPError>(std::move(message), code));
}

void Connection::notify(llvm::StringRef method, json::Object params) {
  output_.notify(method, std::move(params));
}

std::string textOf(const json::Object *object, llvm::StringRef key) {
  return object ? object->getString(key).value_or("").str() : "";
}

} // namespace texel::lsp
