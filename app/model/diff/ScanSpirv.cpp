// Types and constants are known by what they are; variables, functions, structs and members by their names.
// All other ids are values.
#include "app/model/diff/Scan.h"

#include <algorithm>
#include <unordered_map>

namespace texel {
namespace {

class SpirvScanner {
public:
  explicit SpirvScanner(const std::vector<std::string> &lines) : lines_(lines) {}

  Scanned run() && {
    for (const std::string &line : lines_) {
      std::vector<Word> words = wordsOf(line, Syntax::Spirv);
      // What follows an instruction as a comment says nothing new.
      if (auto comment = std::ranges::find(words, hashOf(";"), &Word::key); comment != words.begin())
        words.erase(comment, words.end());
      scanned_.statements.push_back({std::move(words)});
    }
    // Names, decorations, branches and phis refer ahead.
    for (line_ = 0; line_ < lines_.size(); ++line_)
      learn();
    for (line_ = 0; line_ < lines_.size(); ++line_)
      resolve();
    return std::move(scanned_);
  }

private:
  struct Id {
    size_t key = 0;
    int32_t value = -1;
    /// The struct that it is, or that it points to.
    std::string_view block;
    /// An integer constant's.
    std::string_view literal;
  };

  Statement &statement() { return scanned_.statements[line_]; }
  std::string_view text(size_t word) {
    return word < statement().words.size() ? textOf(statement().words[word], lines_[line_]) : "";
  }

  size_t hashOfOperands() {
    size_t hash = 0;
    for (size_t i = 2; i < statement().words.size(); ++i) {
      auto id = ids_.find(text(i));
      hash = mix(hash, id != ids_.end() ? id->second.key : statement().words[i].key);
    }
    return hash;
  }

  void learn() {
    std::string_view opcode = opcodeOf(lines_[line_]);
    if (opcode == "OpMemberName")
      members_[{text(1), text(2)}] = hashOf(text(3));
    if (opcode == "OpName")
      named_.insert(text(1));
    inFunction_ = inFunction_ || opcode == "OpFunction";
    statement().role = inFunction_ ? Role::Effect : Role::Declaration;
    if (text(1) != "=")
      return;
    Id id;
    bool global =
        opcode == "OpFunction" || (!inFunction_ && (opcode == "OpVariable" || opcode == "OpTypeStruct"));
    if (global && named_.contains(text(0)))
      id.key = hashOf(text(0));
    else if (inFunction_ || opcode == "OpVariable")
      id.value = scanned_.valueCount++;
    else
      id.key = hashOfOperands();
    id.block = opcode == "OpTypeStruct"    ? text(0)
               : opcode == "OpTypePointer" ? blockOf(text(4))
               : opcode == "OpVariable"    ? blockOf(text(3))
                                           : "";
    id.literal = opcode == "OpConstant" ? text(4) : "";
    ids_[text(0)] = id;
    // The names of types and constants are made from their ids and values.
    statement().stem = id.value >= 0 ? stemOf(text(0)) : global && named_.contains(text(0)) ? id.key : 0;
    if (inFunction_ && !opcode.starts_with("OpAtomic") && !opcode.starts_with("OpFunction") &&
        opcode != "OpLabel")
      statement().role = Role::Pure;
  }

  std::string_view blockOf(std::string_view id) const {
    auto found = ids_.find(id);
    return found != ids_.end() ? found->second.block : "";
  }

  /// Makes a word that is a member's number stand for its name, so that a new member moves no other.
  bool nameMember(size_t word, std::string_view block, std::string_view number) {
    auto member = members_.find({block, number});
    if (member != members_.end())
      statement().words[word].key = member->second;
    return member != members_.end();
  }

  void resolve() {
    std::vector<Word> &words = statement().words;
    for (size_t i = 0; i < words.size(); ++i)
      if (auto id = ids_.find(text(i)); id != ids_.end())
        words[i] = {words[i].begin, words[i].end, id->second.key, id->second.value,
                    i == 0 && id->second.value >= 0};
    std::string_view opcode = opcodeOf(lines_[line_]);
    if (opcode == "OpName" || (opcode.empty() && text(1) != "Version:"))
      statement().role = Role::Remark;
    else if (opcode == "OpDecorate" && words.size() > 1 && words[1].value >= 0)
      statement().role = Role::Annotation;
    if (statement().role == Role::Declaration && statement().stem == 0 && text(1) == "=")
      words.front().key = 0;
    if (opcode == "OpName")
      words.back().key = 0;
    if (opcode.starts_with("OpMember") && nameMember(2, text(1), text(2)) && text(3) == "Offset")
      words.back().key = 0;
    if (auto index = ids_.find(text(5)); opcode == "OpAccessChain" && index != ids_.end())
      nameMember(5, blockOf(text(4)), index->second.literal);
  }

  const std::vector<std::string> &lines_;
  size_t line_ = 0;
  bool inFunction_ = false;
  Scanned scanned_;
  std::unordered_map<std::string_view, Id> ids_;
  std::set<std::string_view> named_;
  /// The hash of each name, by the struct and the member's number.
  std::map<std::pair<std::string_view, std::string_view>, size_t> members_;
};

} // namespace

std::string_view opcodeOf(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (size_t assignment = line.find(" = "); line.starts_with('%') && assignment != std::string_view::npos)
    line.remove_prefix(std::min(line.find_first_not_of(' ', assignment + 3), line.size()));
  return line.starts_with("Op") ? line.substr(0, line.find(' ')) : "";
}

Scanned scanSpirv(const std::vector<std::string> &lines) { return SpirvScanner(lines).run(); }

} // namespace texel
