#include "app/model/editor/Highlight.h"

#include <algorithm>

namespace texel {
namespace {

bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }

/// Whether `word` is in a list that has a space before and after each entry.
bool isListed(std::string_view list, std::string_view word) {
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1))
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ')
      return true;
  return false;
}

TokenKind mlirWord(std::string_view word) {
  if (word.find('.') != std::string_view::npos)
    return TokenKind::Operation;
  size_t digits = word.find_first_of("0123456789");
  if (isListed(" memref vector tensor index none strided affine_map dense array ", word) ||
      (digits != std::string_view::npos && isListed(" i f bf si ui ", word.substr(0, digits))))
    return TokenKind::Type;
  if (isListed(" return call module private public to step iter_args else do attributes kernel ins outs in "
               "case default workgroup constant init ",
               word))
    return TokenKind::Keyword;
  return word == "true" || word == "false" ? TokenKind::Number : TokenKind::Plain;
}

TokenKind shaderWord(std::string_view word, bool called) {
  if (isListed(" if else for while do switch case default break continue return layout uniform buffer in out "
               "inout const struct readonly writeonly coherent volatile restrict shared precise highp static "
               "cbuffer register groupshared kernel device constant thread threadgroup using namespace "
               "template typename inline mediump lowp precision ",
               word))
    return TokenKind::Keyword;
  std::string_view stem = word.substr(0, word.find_first_of("0123456789"));
  if (isListed(" void bool int uint float double half short ushort char uchar long ulong vec ivec uvec bvec "
               "dvec mat dmat i u f image iimage uimage sampler isampler usampler texture Texture RWTexture "
               "SamplerState ByteAddressBuffer RWByteAddressBuffer ",
               stem) &&
      word.size() > 1)
    return TokenKind::Type;
  if (word.starts_with("gl_"))
    return TokenKind::Symbol;
  if (word == "true" || word == "false")
    return TokenKind::Number;
  return called ? TokenKind::Operation : word.starts_with('_') ? TokenKind::Value : TokenKind::Plain;
}

/// AMD's: `v_add_f32`, the registers `v1`, `s[0:3]` and `vcc`, and the label `BB2`.
TokenKind machineWord(std::string_view word, bool first) {
  std::string_view stem = word.substr(0, word.find_first_of("0123456789"));
  if (stem == "BB")
    return TokenKind::Symbol;
  if (first)
    return TokenKind::Operation;
  return isListed(" v s vcc vcc_lo exec exec_lo m ", stem) ? TokenKind::Value : TokenKind::Attribute;
}

class Scanner {
public:
  Scanner(std::string_view line, Syntax syntax, bool inComment)
      : line_(line), syntax_(syntax), inComment_(inComment) {}

  bool inComment() const { return inComment_; }

  std::vector<Token> run() {
    std::vector<Token> tokens;
    while ((at_ = line_.find_first_not_of(" \t", at_)) != std::string_view::npos) {
      size_t begin = at_;
      TokenKind kind = scan();
      tokens.push_back({kind, begin, at_});
    }
    return tokens;
  }

private:
  char peek(size_t ahead = 0) const { return at_ + ahead < line_.size() ? line_[at_ + ahead] : '\0'; }

  std::string_view word() {
    size_t begin = at_;
    while (isWordByte(peek()) || (syntax_ == Syntax::Mlir && (peek() == '.' || peek() == '$')))
      ++at_;
    return line_.substr(begin, at_ - begin);
  }

  TokenKind string() {
    for (++at_; at_ < line_.size() && peek() != '"';)
      at_ += peek() == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, line_.size());
    return TokenKind::String;
  }

  TokenKind number() {
    bool hex = peek() == '0' && peek(1) == 'x';
    for (++at_; (isWordByte(peek()) && (hex || peek() != 'x')) || peek() == '.' ||
                (!hex && (peek() == '-' || peek() == '+') && (line_[at_ - 1] | 0x20) == 'e');)
      ++at_;
    return TokenKind::Number;
  }

  TokenKind sigil(char first) {
    ++at_;
    word();
    // MLIR names a negative constant `%c-1_i32`.
    if (first == '%' && peek() == '-' && isDigit(peek(1))) {
      ++at_;
      word();
    }
    if (first == '%' && peek() == '#' && isDigit(peek(1)))
      for (++at_; isDigit(peek());)
        ++at_;
    return first == '%'   ? TokenKind::Value
           : first == '!' ? TokenKind::Type
           : first == '#' ? TokenKind::Attribute
                          : TokenKind::Symbol;
  }

  TokenKind scan() {
    char first = peek();
    bool mlir = syntax_ == Syntax::Mlir;
    bool spirv = syntax_ == Syntax::Spirv;
    bool machine = syntax_ == Syntax::Machine;
    if (inComment_ || (syntax_ == Syntax::Shader && first == '/' && peek(1) == '*')) {
      size_t end = line_.find("*/", at_ + (inComment_ ? 0 : 2));
      inComment_ = end == std::string_view::npos;
      at_ = inComment_ ? line_.size() : end + 2;
      return TokenKind::Comment;
    }
    if (spirv || machine ? first == ';' : first == '/' && peek(1) == '/') {
      at_ = line_.size();
      return TokenKind::Comment;
    }
    if (first == '"')
      return string();
    if (isDigit(first))
      return number();
    if (std::string_view(mlir ? "%!#@^" : spirv ? "%" : "#").find(first) != std::string_view::npos)
      return sigil(first);
    // The x between a shape's extents.
    bool inShape = mlir && first == 'x' && at_ > 0 && (line_[at_ - 1] == '?' || isDigit(line_[at_ - 1]));
    if (inShape || !isWordByte(first)) {
      ++at_;
      return mlir && first == '?' ? TokenKind::Number : TokenKind::Punctuation;
    }
    bool opensLine = at_ == line_.find_first_not_of(" \t");
    std::string_view text = word();
    if (machine)
      return machineWord(text, opensLine);
    if (spirv)
      return text.starts_with("OpType") ? TokenKind::Type
             : text.starts_with("Op")   ? TokenKind::Operation
                                        : TokenKind::Plain;
    if (!mlir)
      return shaderWord(text, peek() == '(');
    return peek() == ' ' && peek(1) == '=' ? TokenKind::Attribute : mlirWord(text);
  }

  std::string_view line_;
  Syntax syntax_;
  bool inComment_;
  size_t at_ = 0;
};

} // namespace

bool isWordByte(char byte) {
  auto code = static_cast<uint8_t>(byte);
  return code >= 0x80 || byte == '_' || isDigit(byte) || ((code | 0x20U) >= 'a' && (code | 0x20U) <= 'z');
}

std::vector<Token> tokenize(std::string_view line, Syntax syntax, bool inComment) {
  return Scanner(line, syntax, inComment).run();
}

bool endsInComment(std::string_view line, bool inComment) {
  if (line.find(inComment ? "*/" : "/*") == std::string_view::npos)
    return inComment;
  Scanner scanner(line, Syntax::Shader, inComment);
  scanner.run();
  return scanner.inComment();
}

std::optional<Token> tokenAt(std::string_view line, size_t byte, Syntax syntax) {
  for (const Token &token : tokenize(line, syntax))
    if (token.begin <= byte && byte < token.end)
      return token;
  return std::nullopt;
}

} // namespace texel
