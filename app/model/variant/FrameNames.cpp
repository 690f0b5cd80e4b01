#include "app/model/variant/FrameNames.h"

#include "compiler/core/support/Text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <filesystem>

namespace texel {
namespace {

struct Form {
  /// What may stand before the place, the place, and what may follow it. Of several places, the last counts.
  std::string_view before, place, after;
};

/// The surest first, since `#` and `%` also stand in ordinary names: `take#2`, `100%done`, `a%20dog`.
constexpr std::string_view kNoEscape = "(.*[^%])?(%%)*";
constexpr Form kForms[] = {{kNoEscape, "%0[0-9]{1,2}d", ".*"},
                           {"(.*[^#])?", "##+", ".*"},
                           {kNoEscape, "%[0-9]{0,2}d", "[^A-Za-z].*"},
                           {".*", "#", "\\.[^.]*"}};

std::string unescaped(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> pieces;
  text.split(pieces, "%%");
  return join(pieces, "%");
}

} // namespace

std::optional<FrameNames> FrameNames::in(const std::string &path) {
  size_t start = path.rfind('/') + 1;
  for (const Form &form : kForms) {
    llvm::SmallVector<llvm::StringRef> groups;
    if (!llvm::Regex(cat("^(", form.before, ")(", form.place, ")(", form.after, ")$"))
             .match(llvm::StringRef(path).substr(start), &groups))
      continue;
    llvm::StringRef place = groups.end()[-2];
    FrameNames names;
    names.before_ = path.substr(0, start) + unescaped(groups[1]);
    names.digits_ =
        place.front() == '#' ? place.size() : parseNumber<size_t>(place.drop_front().drop_back()).value_or(0);
    names.after_ = unescaped(groups.back());
    return names;
  }
  return std::nullopt;
}

std::string FrameNames::of(uint32_t frame) const {
  std::string number = cat(frame);
  return cat(before_, std::string(digits_ - std::min(digits_, number.size()), '0'), number, after_);
}

std::vector<uint32_t> FrameNames::present() const {
  std::string folder = before_.substr(0, before_.rfind('/') + 1);
  std::vector<uint32_t> numbers;
  std::error_code failed;
  for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, failed), end; entry != end;
       entry.increment(failed)) {
    std::string path = folder + entry->path().filename().string();
    if (llvm::StringRef digits = path; digits.consume_front(before_) && digits.consume_back(after_))
      if (std::optional<uint32_t> number = parseNumber<uint32_t>(digits); number && of(*number) == path)
        numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

} // namespace texel
