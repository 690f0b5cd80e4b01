#include "compiler/frontend/lessons/Mistake.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

namespace texel::lessons {
namespace {

StringRef codeOf(StringRef line) { return line.split("//").first.rtrim(); }

} // namespace

SmallVector<StringRef, 4> match(StringRef pattern, StringRef text) {
  SmallVector<StringRef, 4> groups;
  llvm::Regex(pattern).match(text, &groups);
  return groups;
}

StringRef wordAt(StringRef text) {
  size_t sigil = !text.empty() && StringRef("%!#@").contains(text.front()) ? 1 : 0;
  auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; };
  return text.take_front(sigil + text.drop_front(sigil).take_while(isLetter).size());
}

Mistake::Mistake(Diagnostic &error, std::span<const std::string_view> lines, MLIRContext &context)
    : error_(error), lines_(lines), context_(context) {
  error_.location.column = std::max(error_.location.column, 1U);
}

StringRef Mistake::line() const { return codeOf(lines_[lineIndex()]); }

StringRef Mistake::operation() const {
  auto found = match("^[ \t]*(%[^=(]*= *)?([a-z_]+\\.[a-z0-9_.]+)", line());
  return found.empty() ? "" : found[2];
}

StringRef Mistake::types() const { return line().rsplit(": ").second.rtrim(" {"); }

StringRef Mistake::resolve(StringRef type) const {
  for (StringRef each : lines_.first(type.starts_with("!") ? lineIndex() : 0))
    if (auto [name, meaning] = codeOf(each).split('='); name.trim() == type)
      return meaning.trim();
  return type;
}

std::string Mistake::freshName(StringRef wanted) const {
  llvm::StringSet<> taken;
  for (StringRef each : lines_)
    for (size_t at = each.find(wanted); at != StringRef::npos; at = each.find(wanted, at + 1))
      taken.insert(wordAt(each.substr(at)));
  std::string name = wanted.str();
  for (int number = 1; taken.contains(name); ++number)
    name = cat(wanted, "_", number);
  return name;
}

void Mistake::moveToLineBefore() {
  if (!before().trim().empty())
    return;
  while (error_.location.line > 1) {
    --error_.location.line;
    if (!line().empty())
      break;
  }
  pointAt(line().ltrim());
}

void Mistake::moveToNextToken() {
  for (; rest().empty() && error_.location.line < lines_.size(); ++error_.location.line)
    error_.location.column = 1;
  pointAt(rest());
}

void Mistake::pointAt(StringRef part) { error_.location.column = changeOf(part, "").column; }

bool Mistake::add(const std::string &lesson) {
  error_.message += "; " + lesson;
  return true;
}

bool Mistake::restate(const std::string &message) {
  error_.message = message;
  return isRestated_ = true;
}

TextChange Mistake::changeOf(StringRef part, const std::string &text) const {
  auto column = static_cast<uint32_t>(part.begin() - line().begin() + 1);
  return {error_.location.line, column, column + static_cast<uint32_t>(part.size()), text};
}

bool Mistake::offer(StringRef part, const std::string &text, const std::string &title) {
  error_.fixes.push_back(
      {title.empty() ? cat("Write ", StringRef(text).trim()) : title, {changeOf(part, text)}});
  return true;
}

bool Mistake::offerValue(StringRef part, const std::string &name,
                         const std::vector<std::string> &definition) {
  // Only before a line that starts an operation is there room for another.
  if (operation().empty())
    return true;
  std::string above;
  for (const std::string &each : definition)
    above += cat(line().take_while(llvm::isSpace), each, "\n");
  error_.fixes.push_back(
      {cat("Define ", name), {changeOf(line().take_front(0), above), changeOf(part, name)}});
  return true;
}

std::vector<StringRef> valuesInScope(const Mistake &mistake) {
  std::vector<std::vector<StringRef>> regions(1);
  // Results count once their operation has ended, and arguments in the region that follows them.
  std::vector<std::vector<StringRef>> results(1);
  std::vector<StringRef> arguments;
  for (StringRef whole : mistake.lines().first(mistake.lineIndex())) {
    StringRef code = codeOf(whole).ltrim();
    if (code.starts_with("}") && regions.size() > 1) {
      regions.pop_back();
      results.pop_back();
    }
    size_t assignment = code.starts_with("%") && !code.split('=').first.contains('(') ? code.find('=') : 0;
    for (size_t at = code.find('%'); at != StringRef::npos; at = code.find('%', at + 1)) {
      StringRef name = wordAt(code.substr(at));
      StringRef after = code.substr(at + name.size());
      if (assignment != StringRef::npos && at < assignment)
        results.back().push_back(name);
      else if (after.starts_with(":") || after.ltrim().starts_with("="))
        (code.starts_with("^") ? regions.back() : arguments).push_back(name);
    }
    if (code.ends_with("{")) {
      regions.push_back(std::exchange(arguments, {}));
      results.emplace_back();
    } else {
      llvm::append_range(regions.back(), std::exchange(results.back(), {}));
    }
  }
  std::vector<StringRef> names;
  for (const std::vector<StringRef> &region : regions)
    llvm::append_range(names, region);
  return names;
}

} // namespace texel::lessons
