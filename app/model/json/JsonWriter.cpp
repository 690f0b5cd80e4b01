#include "app/model/json/JsonWriter.h"

#include <llvm/Support/JSON.h>

namespace texel {
namespace {

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string numberToken(const std::string &text) {
  if (text.find("nan") != std::string::npos)
    return "\"nan\"";
  return text.find("inf") == std::string::npos ? text : cat('"', text, '"');
}

void appendValues(std::string &text, const Array &array, std::span<const int64_t> shape, size_t &lane) {
  if (shape.empty()) {
    text += numberToken(laneToString(array.element, laneBits(array, lane++)));
    return;
  }
  text += '[';
  for (int64_t i = 0; i < shape.front(); ++i) {
    text += i == 0 ? "" : ", ";
    appendValues(text, array, shape.subspan(1), lane);
  }
  text += ']';
}

} // namespace

struct JsonWriter::Stream {
  std::string text;
  llvm::raw_string_ostream out{text};
  llvm::json::OStream json{out, 2};
};

JsonWriter::JsonWriter() : stream_(std::make_unique<Stream>()) {}
JsonWriter::~JsonWriter() = default;

void JsonWriter::values(std::string_view key, const Array &array) {
  Shape shape = array.shape;
  if (array.element.lanes > 1)
    shape.push_back(array.element.lanes);
  std::string text;
  size_t lane = 0;
  appendValues(text, array, shape, lane);
  beginField(key);
  raw(text);
  endField();
}

std::string JsonWriter::finish() { return std::move(stream_->text) + "\n"; }

void JsonWriter::beginObject() { stream_->json.objectBegin(); }
void JsonWriter::endObject() { stream_->json.objectEnd(); }
void JsonWriter::beginList() { stream_->json.arrayBegin(); }
void JsonWriter::endList() { stream_->json.arrayEnd(); }
void JsonWriter::beginField(std::string_view key) { stream_->json.attributeBegin(validUtf8(key)); }
void JsonWriter::endField() { stream_->json.attributeEnd(); }
void JsonWriter::raw(std::string_view text) { stream_->json.rawValue(text); }
void JsonWriter::number(const std::string &text) { raw(numberToken(text)); }
void JsonWriter::string(std::string_view text) { stream_->json.value(validUtf8(text)); }

void JsonWriter::place(const SourceLocation &location) {
  value([&] {
    field("file", location.file);
    field("line", location.line);
    field("column", location.column);
  });
}

} // namespace texel
