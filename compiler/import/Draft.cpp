#include "compiler/import/Draft.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace texel::importer {
namespace {

constexpr size_t kMaxOperations = 400'000;
constexpr size_t kMaxValues = 2'000'000;
constexpr size_t kMaxNameLength = 200;
constexpr std::string_view kDigits = "0123456789ABCDEF";

std::string dimensionsText(const Shape &shape) {
  std::string text;
  for (int64_t extent : shape)
    text += extent == kDynamic ? "?x" : cat(extent, "x");
  return text;
}

std::string nestedText(const Type &type, size_t dimension, std::span<const int64_t> lanes) {
  if (dimension == type.shape.size())
    return laneText(type, lanes[0]);
  size_t each = lanes.size() / type.shape[dimension];
  std::string text = "[";
  for (size_t first = 0; first < lanes.size(); first += each)
    text += cat(first == 0 ? "" : ", ", nestedText(type, dimension + 1, lanes.subspan(first, each)));
  return text + "]";
}

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

Refusal tooLarge() { return Refusal("this shader is too large to import; split it, or shorten its arrays"); }

} // namespace

Type Type::inner(size_t count) const {
  if (count > shape.size())
    throw Refusal("this has more indices than its operand has dimensions");
  return shaped({shape.begin() + static_cast<ptrdiff_t>(count), shape.end()});
}

Type Type::memory(Shape sizes, std::string where) const {
  return {kind, bits, shape, true, std::move(sizes), std::move(where)};
}

std::string Type::text() const {
  if (space.starts_with('!'))
    return space;
  if (isMemory)
    return cat("memref<", dimensionsText(extents), element().text(), space.empty() ? "" : ", ", space, ">");
  if (!shape.empty())
    return cat("vector<", dimensionsText(shape), scalar().text(), ">");
  return kind == ScalarKind::Index ? "index" : cat(isFloat() ? "f" : "i", bits);
}

Value *Draft::newValue(Type type, Block *block, std::string name) {
  if (values_.size() == kMaxValues)
    throw tooLarge();
  return &values_.emplace_back(Value{std::move(type), nullptr, block, std::move(name)});
}

Op *Draft::newOp() {
  if (ops_.size() == kMaxOperations)
    throw tooLarge();
  return &ops_.emplace_back();
}

int64_t signExtend(int64_t bits, uint32_t width) {
  return static_cast<int64_t>(static_cast<uint64_t>(bits) << (64 - width)) >> (64 - width);
}

std::optional<int64_t> integerIn(const Value *value) {
  if (!isConstant(value) || value->type.isFloat())
    return std::nullopt;
  const std::vector<int64_t> &lanes = value->op->numbers;
  return std::ranges::count(lanes, lanes[0]) == std::ssize(lanes) ? std::optional(lanes[0]) : std::nullopt;
}

size_t positionIn(const Values &values, const Value *value) {
  return std::ranges::find(values, value) - values.begin();
}

void moveOps(Block &from, Block &to, std::vector<Op *> &ops) {
  for (Op *op : from.ops) {
    ops.push_back(op);
    for (Value *result : op->results)
      result->block = &to;
  }
  from.ops.clear();
}

std::string laneText(const Type &type, int64_t bits) {
  if (!type.isFloat())
    return type.isBoolean() ? (bits != 0 ? "true" : "false") : cat(bits);
  ElementType element = {type.kind, static_cast<uint8_t>(type.bits)};
  uint64_t pattern = static_cast<uint64_t>(bits) & (~uint64_t{0} >> (64 - type.bits));
  double number = toNumber(element, pattern);
  if (!std::isfinite(number)) {
    std::string text = "0x";
    for (uint32_t shift = type.bits; shift != 0; shift -= 4)
      text += kDigits[(pattern >> (shift - 4)) & 15U];
    return text;
  }
  // MLIR reads a double first, which could round the shortest form a second time.
  std::string text = cat(static_cast<float>(number));
  if (type.bits == 64 || fromNumber(element, parseNumber<double>(text).value_or(0)) != pattern)
    text = cat(number);
  if (text.find('.') == std::string::npos)
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string literalOf(const Type &type, std::span<const int64_t> lanes) {
  if (type.shape.empty())
    return laneText(type, lanes[0]);
  bool same = std::ranges::count(lanes, lanes[0]) == std::ssize(lanes);
  return cat("dense<", same ? laneText(type, lanes[0]) : nestedText(type, 0, lanes), ">");
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (char c : text) {
    auto byte = static_cast<unsigned char>(c);
    bool plain = byte >= ' ' && byte < 127 && c != '"' && c != '\\' && c != '%';
    result += plain ? std::string(1, c) : cat('\\', kDigits[byte >> 4U], kDigits[byte & 15U]);
  }
  return result + '"';
}

std::string identifierFrom(std::string_view name) {
  std::string identifier;
  for (char c : name.substr(0, kMaxNameLength))
    identifier += isLetter(c) || isDigit(c) || c == '.' ? c : '_';
  return identifier.empty() || isLetter(identifier[0]) ? identifier : "_" + identifier;
}

} // namespace texel::importer
