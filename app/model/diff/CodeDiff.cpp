// Lines are paired by what they compute, the source line that they come from and their shape. That pairs some
// values; equal operations on paired values pair the rest, which finds those downstream of a change. A second
// round pairs the lines by those values. Two lines are the same if their shapes are, and each value stands
// for its partner.
#include "app/model/diff/CodeDiff.h"

#include "app/model/diff/Align.h"
#include "app/model/diff/Listings.h"
#include "app/model/diff/Scan.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

namespace texel {
namespace {

/// What pairing looks at in a line.
struct Features {
  Role role = Role::Effect;
  /// A hash of the words, whatever their values.
  size_t shape = 0;
  /// A bit for each word that is no value or punctuation.
  uint64_t vocabulary = 0;
  /// The first of those words: an opcode, or a type.
  size_t head = 0;
  size_t stem = 0;
  uint32_t sourceLine = 0;
  /// The line of the other side that alone computes the same, or -1.
  int32_t twin = -1;
};

struct Side {
  Side(const std::vector<std::string> &lines, Syntax syntax, std::span<const uint32_t> sourceLines) {
    Scanned scanned = scan(lines, syntax);
    statements = std::move(scanned.statements);
    partners.resize(scanned.valueCount, -1);
    meanings.resize(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      Features &line =
          features.emplace_back(Features{.role = statements[i].role, .stem = statements[i].stem});
      line.sourceLine = i < sourceLines.size() ? sourceLines[i] : 0;
      for (const Word &word : statements[i].words) {
        char first = lines[i][word.begin];
        line.shape = mix(line.shape, word.key + (word.value < 0 ? 0 : word.defines ? 1 : 2));
        if (word.value >= 0 || word.key == 0 || (!isWordByte(first) && first != '%'))
          continue;
        line.head = line.vocabulary == 0 ? word.key : line.head;
        line.vocabulary |= uint64_t{1} << (word.key % 64);
      }
    }
  }

  /// Hashes each line with the values that it uses. A value that `known` gives no hash takes its line's.
  void findMeanings(const std::function<size_t(int32_t value)> &known) {
    std::vector<size_t> values(partners.size());
    for (int32_t value = 0; value < std::ssize(values); ++value)
      values[value] = known(value);
    for (size_t i = 0; i < statements.size(); ++i) {
      meanings[i] = features[i].shape;
      for (const Word &word : statements[i].words)
        if (word.value >= 0 && !word.defines)
          meanings[i] = mix(meanings[i], values[word.value]);
      size_t result = meanings[i];
      for (const Word &word : statements[i].words)
        if (word.defines && values[word.value] == 0)
          values[word.value] = result = mix(result, 1);
    }
  }

  /// A hash of a line's shape and of the values that it uses, each as `rename` numbers it.
  template <class Rename> size_t operationOf(int32_t line, Rename rename) const {
    size_t hash = features[line].shape;
    for (const Word &word : statements[line].words)
      if (word.value >= 0 && !word.defines)
        hash = mix(hash, rename(word.value) + 2);
    return hash;
  }

  /// The line of each such hash; -1 where several have it.
  std::unordered_map<size_t, int32_t> operations() const {
    std::unordered_map<size_t, int32_t> lines;
    for (int32_t line = 0; line < std::ssize(statements); ++line)
      if (auto [place, fresh] = lines.emplace(operationOf(line, std::identity()), line); !fresh)
        place->second = -1;
    return lines;
  }

  /// Equal for a line and what it may have become by a move. `stretch` counts the effects before it.
  size_t keyOfMove(int32_t line, size_t stretch) const {
    const Features &own = features[line];
    if (own.role == Role::Declaration && own.stem != 0)
      return own.stem;
    return mix(meanings[line], own.role == Role::Pure ? stretch : 0);
  }

  /// Whether a line says nothing that the value which it is about does not.
  bool isMute(int32_t line) const {
    const Statement &statement = statements[line];
    return statement.role == Role::Remark ||
           (statement.role == Role::Annotation && partners[statement.words[1].value] < 0);
  }

  std::vector<Statement> statements;
  std::vector<Features> features;
  std::vector<size_t> meanings;
  /// For each value, the other side's, or -1.
  std::vector<int32_t> partners;
};

bool isAside(Role role) { return role == Role::Annotation || role == Role::Remark; }

class Matcher {
public:
  Matcher(Side a, Side b) : a_(std::move(a)), b_(std::move(b)) {}

  std::vector<DiffRow> rows() && {
    for (int round = 0; round < 2; ++round) {
      findMeanings();
      findTwins();
      pairs_ = align(a_.meanings, b_.meanings, [this](int32_t a, int32_t b) { return affinity(a, b); });
      pairValues();
    }
    findMeanings();
    joinMoves();
    return judge();
  }

private:
  void findMeanings() {
    a_.findMeanings([&](int32_t value) { return a_.partners[value] < 0 ? 0 : mix(1, value + 2); });
    b_.findMeanings(
        [&](int32_t value) { return b_.partners[value] < 0 ? 0 : mix(1, b_.partners[value] + 2); });
  }

  void findTwins() {
    for (Side *side : {&a_, &b_})
      for (Features &line : side->features)
        line.twin = -1;
    for (auto [a, b] : uniquePairs(a_.meanings, b_.meanings)) {
      const Statement &statement = a_.statements[a];
      if (statement.role == Role::Declaration || std::ranges::any_of(statement.words, &Word::defines)) {
        a_.features[a].twin = b;
        b_.features[b].twin = a;
      }
    }
  }

  int affinity(int32_t lineA, int32_t lineB) const {
    constexpr int kTwin = 26, kShape = 8, kMeaning = 6, kSourceLine = 4, kStem = 3, kHead = 2, kLikest = 6;
    const Features &a = a_.features[lineA];
    const Features &b = b_.features[lineB];
    bool equal = a_.meanings[lineA] == b_.meanings[lineB];
    if (a.twin >= 0 || b.twin >= 0)
      return a.twin == lineB ? kTwin : 0;
    if (isAside(a.role) || isAside(b.role))
      return equal ? 1 : 0;
    if ((a.role == Role::Declaration) != (b.role == Role::Declaration))
      return 0;
    int hints = (a.sourceLine != 0 && a.sourceLine == b.sourceLine ? kSourceLine : 0) +
                (a.stem != 0 && a.stem == b.stem ? kStem : 0);
    if (a.shape == b.shape)
      return kShape + hints + (equal ? kMeaning : 0);
    int likeness = kLikest * std::popcount(a.vocabulary & b.vocabulary) /
                   std::max(std::popcount(a.vocabulary | b.vocabulary), 1);
    hints += a.head == b.head ? kHead : 0;
    return likeness >= (hints > 0 ? 1 : kLikest / 2) ? likeness + hints : 0;
  }

  /// Makes partners of the values that two lines define, or else use, where both are still free.
  void pairValuesOf(Pairing lines, bool defined) {
    const std::vector<Word> &wordsB = b_.statements[lines.b].words;
    auto wanted = [&](const Word &word) { return word.value >= 0 && word.defines == defined; };
    auto other = wordsB.begin();
    for (const Word &word : a_.statements[lines.a].words) {
      other = std::find_if(other, wordsB.end(), wanted);
      if (!wanted(word) || other == wordsB.end())
        continue;
      if (a_.partners[word.value] < 0 && b_.partners[other->value] < 0) {
        a_.partners[word.value] = other->value;
        b_.partners[other->value] = word.value;
      }
      ++other;
    }
  }

  /// Frees what a line of B defines from partners that were only a guess.
  void release(int32_t line) {
    for (const Word &word : b_.statements[line].words)
      if (word.defines && b_.partners[word.value] >= 0)
        a_.partners[std::exchange(b_.partners[word.value], -1)] = -1;
  }

  void pairValues() {
    std::ranges::fill(a_.partners, -1);
    std::ranges::fill(b_.partners, -1);
    std::unordered_map<size_t, int32_t> inA = a_.operations();
    std::unordered_map<size_t, int32_t> inB = b_.operations();
    for (auto [a, b] : pairs_) {
      if (a < 0)
        continue;
      auto same = inB.find(a_.operationOf(a, [&](int32_t value) { return a_.partners[value]; }));
      if (same != inB.end() && same->second >= 0 && inA[a_.operationOf(a, std::identity())] == a) {
        b = same->second;
        release(b);
      }
      if (b >= 0 || a_.features[a].twin >= 0)
        pairValuesOf({a, b >= 0 ? b : a_.features[a].twin}, true);
    }
    // A value that is made in quite another way still leaves its users as they were.
    for (Pairing pair : pairs_)
      if (pair.both() && !isAside(a_.features[pair.a].role) &&
          a_.features[pair.a].shape == b_.features[pair.b].shape)
        pairValuesOf(pair, false);
  }

  bool agree(const Word &a, const Word &b) const {
    return a.key == b.key && (a.value < 0 ? b.value < 0 : b.value >= 0 && a_.partners[a.value] == b.value);
  }

  bool agree(Pairing lines) const {
    return std::ranges::equal(a_.statements[lines.a].words, b_.statements[lines.b].words,
                              [this](const Word &a, const Word &b) { return agree(a, b); });
  }

  /// Pairs each line that only B has with one that only A has, if they are one line whose move means nothing.
  void joinMoves() {
    auto isEffect = [](const Side &side, int32_t line) {
      return line >= 0 && side.features[line].role == Role::Effect;
    };
    auto forEachLone = [&](const Side &side, int32_t Pairing::*own, auto visit) {
      size_t stretch = 0;
      for (Pairing &pair : pairs_)
        if (isEffect(a_, pair.a) || isEffect(b_, pair.b))
          ++stretch;
        else if (pair.*own >= 0 && !pair.both())
          visit(pair, side.keyOfMove(pair.*own, stretch));
    };
    std::multimap<size_t, Pairing *> lone;
    forEachLone(a_, &Pairing::a, [&](Pairing &pair, size_t key) { lone.emplace(key, &pair); });
    forEachLone(b_, &Pairing::b, [&](Pairing &pair, size_t key) {
      auto twin = lone.lower_bound(key);
      if (twin == lone.end() || twin->first != key)
        return;
      pair.a = std::exchange(twin->second->a, -1);
      lone.erase(twin);
      pairValuesOf(pair, true);
    });
    std::erase_if(pairs_, [](Pairing pair) { return pair.a < 0 && pair.b < 0; });
  }

  void markWords(DiffRow &row) const {
    const std::vector<Word> &a = a_.statements[row.a].words;
    const std::vector<Word> &b = b_.statements[row.b].words;
    auto keysOf = [](const std::vector<Word> &words) {
      std::vector<size_t> keys(words.size());
      std::ranges::transform(words, keys.begin(), &Word::key);
      return keys;
    };
    auto mark = [](std::vector<Span> &marks, const std::vector<Word> &words, int32_t word) {
      if (marks.empty() || marks.back().end != words[word - 1].end)
        marks.push_back({words[word].begin});
      marks.back().end = words[word].end;
    };
    for (Pairing pair :
         align(keysOf(a), keysOf(b), [&](int32_t i, int32_t j) { return agree(a[i], b[j]) ? 4 : 0; }))
      if (pair.b < 0)
        mark(row.marksA, a, pair.a);
      else if (pair.a < 0)
        mark(row.marksB, b, pair.b);
  }

  std::vector<DiffRow> judge() const {
    std::vector<DiffRow> rows;
    for (Pairing pair : pairs_) {
      DiffRow &row = rows.emplace_back(DiffRow{DiffKind::Same, pair.a, pair.b});
      row.sourceLine = pair.b >= 0 ? b_.features[pair.b].sourceLine : 0;
      if (row.sourceLine == 0 && pair.a >= 0)
        row.sourceLine = a_.features[pair.a].sourceLine;
      bool mute = (pair.a < 0 || a_.isMute(pair.a)) && (pair.b < 0 || b_.isMute(pair.b));
      if (mute || (pair.both() && agree(pair)))
        continue;
      row.kind = pair.both() ? DiffKind::Changed : pair.a >= 0 ? DiffKind::Removed : DiffKind::Added;
      if (pair.both())
        markWords(row);
    }
    return rows;
  }

  Side a_;
  Side b_;
  std::vector<Pairing> pairs_;
};

/// Puts a run of added lines beside the removed ones before it.
std::vector<DiffRow> sideBySide(std::vector<DiffRow> rows) {
  std::vector<DiffRow> joined;
  size_t open = 0;
  for (DiffRow &row : rows) {
    if (row.kind == DiffKind::Added && open < joined.size()) {
      DiffRow &beside = joined[open++];
      beside = {DiffKind::Changed, beside.a, row.b, row.sourceLine != 0 ? row.sourceLine : beside.sourceLine};
      continue;
    }
    joined.push_back(std::move(row));
    if (joined.back().kind != DiffKind::Removed)
      open = joined.size();
  }
  return joined;
}

} // namespace

CodeDiff diffCode(const Listing &a, const Listing &b, Syntax syntax, const SourceMap &sources) {
  CodeDiff diff{linesOf(a.text), linesOf(b.text)};
  if (a.text == b.text) {
    for (int32_t i = 0; i < std::ssize(diff.linesB); ++i)
      diff.rows.push_back({DiffKind::Same, i, i, i < std::ssize(b.sourceLines) ? b.sourceLines[i] : 0});
    return diff;
  }
  std::vector<uint32_t> moved = a.sourceLines;
  for (uint32_t &line : moved)
    line = sources.inB(line);
  diff.rows = sideBySide(Matcher({diff.linesA, syntax, moved}, {diff.linesB, syntax, b.sourceLines}).rows());
  for (const DiffRow &row : diff.rows) {
    diff.removed += row.kind != DiffKind::Same && row.a >= 0 ? 1 : 0;
    diff.added += row.kind != DiffKind::Same && row.b >= 0 ? 1 : 0;
  }
  return diff;
}

} // namespace texel
