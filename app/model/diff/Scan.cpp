// The scanners of all but SPIR-V. In each of them, a name stands for its latest definition.
#include "app/model/diff/Scan.h"

#include <algorithm>
#include <unordered_map>

namespace texel {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// The texts of a line's words; empty beyond both ends.
struct Texts {
  std::string_view line;
  const std::vector<Word> &words;
  std::string_view operator[](size_t i) const { return i < words.size() ? textOf(words[i], line) : ""; }
};

bool isIdentifier(std::string_view text) {
  return !text.empty() && isWordByte(text.front()) && kDigits.find(text.front()) == std::string_view::npos;
}

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) != 0;
}

bool mentions(std::string_view line, std::initializer_list<std::string_view> pieces) {
  return std::ranges::any_of(
      pieces, [&](std::string_view piece) { return line.find(piece) != std::string_view::npos; });
}

class Scanner {
public:
  Scanned run(const std::vector<std::string> &lines, Syntax syntax) && {
    for (const std::string &line : lines) {
      Statement &statement = scanned_.statements.emplace_back(Statement{wordsOf(line, syntax)});
      Texts texts{line, statement.words};
      if (statement.words.empty())
        statement.role = Role::Remark;
      else if (syntax == Syntax::Shader)
        scanShader(statement, texts);
      else if (syntax == Syntax::Mlir)
        scanMlir(statement, texts);
      else
        scanMachine(statement, texts);
    }
    return std::move(scanned_);
  }

private:
  /// What the uses of a name become.
  struct Meaning {
    size_t key = 0;
    int32_t value = -1;
  };

  void define(Statement &statement, Word &word, std::string_view name) {
    word = {word.begin, word.end, 0, scanned_.valueCount++, true};
    names_[std::string(name)] = {0, word.value};
    statement.stem = statement.stem != 0 ? statement.stem : stemOf(name);
  }

  bool use(Word &word, std::string_view name) const {
    auto found = names_.find(std::string(name));
    if (found != names_.end())
      word = {word.begin, word.end, found->second.key, found->second.value};
    return found != names_.end();
  }

  /// A label, which may be used before the line that places it.
  void label(Word &word, std::string_view name, bool placed) {
    if (names_.try_emplace(std::string(name), Meaning{0, scanned_.valueCount}).second)
      ++scanned_.valueCount;
    use(word, name);
    word.defines = placed;
  }

  /// Locals are values. Resources, members and functions are known by their names.
  void scanShader(Statement &statement, const Texts &texts) {
    if (statement.words.front().begin == 0 && texts[0] != "{" && !texts[0].starts_with('#')) {
      size_t bracket = 0;
      while (!isAnyOf(texts[bracket], {"", "(", ":", "="}))
        ++bracket;
      inFunction_ = bracket >= 2 && texts[bracket] == "(" && isIdentifier(texts[0]);
    }
    bool declares = false;
    for (size_t i = 0; i < statement.words.size() && texts[i] != "//"; ++i) {
      if (!isIdentifier(texts[i]) || texts[i - 1] == ".")
        continue;
      bool local = inFunction_ && isIdentifier(texts[i - 1]) &&
                   isAnyOf(texts[i + 1], {"=", ";", ",", ")", "["}) &&
                   !isAnyOf(texts[i - 1], {"return", "else"});
      if (local || (!use(statement.words[i], texts[i]) && stemOf(texts[i]) == 0))
        define(statement, statement.words[i], texts[i]);
      declares = declares || local;
    }
    if (declares && texts.line.ends_with(';') && !mentions(texts.line, {"atomic", "Atomic", "Interlocked"}))
      statement.role = Role::Pure;
  }

  void scanMlir(Statement &statement, const Texts &texts) {
    std::vector<Word> &words = statement.words;
    size_t equals = 0;
    while (texts[0].starts_with('%') && !isAnyOf(texts[equals], {"", "="}))
      ++equals;
    if (equals == 1 && isAnyOf(texts[2], {"arith.constant", "spirv.Constant"})) {
      statement.role = Role::Declaration;
      words[0].key = 0;
      names_[std::string(texts[0])] = {hashOf(texts.line.substr(words[2].begin))};
      return;
    }
    for (size_t i = 0; i < words.size(); ++i) {
      if (texts[i].starts_with('^'))
        label(words[i], texts[i], i == 0);
      // The functions of marked calls are numbered.
      if (texts[i].starts_with("\"texel."))
        words[i].key = hashOf(texts[i].substr(0, texts[i].rfind('#')));
      if (!texts[i].starts_with('%'))
        continue;
      // An argument has its colon straight after it, and a use a space first.
      bool introduced = i < equals || texts[i + 1] == "=" || texts.line.substr(words[i].end).starts_with(':');
      std::string_view name = texts[i].substr(0, texts[i].find('#'));
      size_t result = hashOf(texts[i].substr(name.size()));
      if (introduced || !use(words[i], name))
        define(statement, words[i], name);
      else if (words[i].value >= 0)
        words[i].key = result;
    }
    if (equals != 0 && !texts.line.ends_with('{') &&
        !mentions(texts.line, {"atomic", "Atomic", "call", "Call"}))
      statement.role = Role::Pure;
  }

  /// Joins the words of `v[4:7]` into one.
  static void joinRanges(std::vector<Word> &words, const Texts &texts) {
    for (size_t i = 0; i + 5 < words.size(); ++i)
      if (isAnyOf(texts[i], {"v", "s"}) && texts[i + 1] == "[" && texts[i + 5] == "]") {
        words[i].end = words[i + 5].end;
        words.erase(words.begin() + static_cast<ptrdiff_t>(i) + 1,
                    words.begin() + static_cast<ptrdiff_t>(i) + 6);
      }
  }

  /// The first register and the count of `s3` or `v[4:7]`; a count of 0 for any other word.
  static std::pair<uint32_t, uint32_t> registersOf(std::string_view text) {
    if (text.size() < 2 || (text.front() != 'v' && text.front() != 's'))
      return {};
    std::vector<std::string_view> ends =
        split(text[1] == '[' ? text.substr(2, text.size() - 3) : text.substr(1), ':');
    auto first = parseNumber<uint8_t>(ends.front());
    auto last = parseNumber<uint8_t>(ends.back());
    return first && last && *last >= *first ? std::pair<uint32_t, uint32_t>(*first, *last - *first + 1)
                                            : std::pair<uint32_t, uint32_t>();
  }

  /// A write to AMD's registers makes a value, so that another allocation is no difference.
  void scanMachine(Statement &statement, const Texts &texts) {
    std::vector<Word> &words = statement.words;
    joinRanges(words, texts);
    bool writes =
        !mentions(texts[0], {"_store", "_write", "s_cmp", "s_bitcmp", "v_cmpx", "_atomic", "ds_add"});
    // Backwards, since an instruction reads before it writes.
    for (size_t i = texts[0] == ";" ? 0 : words.size(); i-- > 0;) {
      if (texts[i].starts_with("BB"))
        label(words[i], texts[i], i == 0);
      auto [first, count] = registersOf(texts[i]);
      if (count == 0)
        continue;
      char bank = texts[i].front();
      if ((i == 1 && writes) || !use(words[i], cat(bank, first))) {
        words[i] = {words[i].begin, words[i].end, 0, scanned_.valueCount++, i == 1 && writes};
        for (uint32_t lane = 0; lane < count; ++lane)
          names_[cat(bank, first + lane)] = {lane, words[i].value};
      }
      words[i].key = mix(mix(words[i].key, bank), count);
    }
  }

  Scanned scanned_;
  std::unordered_map<std::string, Meaning> names_;
  bool inFunction_ = false;
};

} // namespace

std::vector<Word> wordsOf(std::string_view line, Syntax syntax) {
  std::vector<Word> words;
  for (const Token &token : tokenize(line, syntax))
    for (size_t begin = token.begin; begin < token.end;
         begin = line.find_first_not_of(' ', words.back().end)) {
      size_t end = token.kind == TokenKind::Comment ? std::min(line.find(' ', begin), token.end) : token.end;
      words.push_back({begin, end, hashOf(line.substr(begin, end - begin))});
    }
  return words;
}

size_t stemOf(std::string_view name) {
  size_t last = name.find_last_not_of("0123456789_%");
  return last == std::string_view::npos ? 0 : hashOf(name.substr(0, name.find('_', last)));
}

Scanned scan(const std::vector<std::string> &lines, Syntax syntax) {
  return syntax == Syntax::Spirv ? scanSpirv(lines) : Scanner().run(lines, syntax);
}

} // namespace texel
