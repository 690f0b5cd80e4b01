#include "compiler/core/program/Printing.h"

#include "compiler/core/support/Bits.h"

#include <algorithm>
#include <map>

namespace texel {
namespace {

using namespace print_log;

/// As C's `%g`.
std::string generalForm(double number) {
  constexpr int kDigits = 6;
  std::array<char, 32> text{};
  return {text.begin(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::general, kDigits).ptr};
}

class LogReader {
public:
  LogReader(const Signature &signature, const std::function<Contents(uint32_t)> &contentsOf)
      : sites_(signature.prints) {
    for (uint32_t i = 0; i < signature.arguments.size(); ++i)
      if (signature.arguments[i].role == ArgumentRole::Log)
        logs_[signature.arguments[i].name] = std::get<Array>(contentsOf(i));
  }

  Printout read() {
    uint64_t wanted = take(kWords);
    uint64_t filled = take(kWords);
    while (next_ < kFirstRecord + filled)
      readRecord();
    return {std::move(text_), wanted > filled};
  }

private:
  /// An unchecked store out of range can leave anything in a log.
  [[noreturn]] void refuse() const {
    throw Error(sites_.front().location,
                "the program wrote over what it printed; run it without --unchecked");
  }

  uint64_t take(std::string_view name) {
    const Array &log = logs_.find(name)->second;
    if (next_ >= log.bytes.size() / log.element.bytes())
      refuse();
    return laneBits(log, next_++);
  }

  Shape takeNumbers(size_t count) {
    Shape numbers(count);
    std::ranges::generate(numbers, [&] { return signExtend(take(kWords), 32); });
    return numbers;
  }

  void readScalar(const PrintSite &site) {
    std::string_view log = logFor(site.element);
    uint64_t bits = take(log);
    if (site.element.isFloat()) {
      text_ += generalForm(toNumber(logs_.find(log)->second.element, bits));
      return;
    }
    if (positionsFor(site.element) == 2)
      bits |= take(log) << 32U;
    int64_t number = signExtend(bits, site.element.bits);
    if (asCharacters_) {
      text_ += static_cast<char>(number);
      return;
    }
    // Upstream's index is an unsigned number of 64 bits.
    text_ += site.element.kind == ScalarKind::Index      ? cat(static_cast<uint64_t>(number))
             : site.isUnsigned || site.element.bits == 1 ? cat(lowBits(bits, site.element.bits))
                                                         : cat(number);
  }

  void readVector(const PrintSite &site, size_t dimension) {
    if (dimension == site.shape.size())
      return readScalar(site);
    text_ += "( ";
    for (int64_t i = 0; i < site.shape[dimension]; ++i) {
      text_ += i == 0 ? "" : ", ";
      readVector(site, dimension + 1);
    }
    text_ += " )";
  }

  void readElements(const PrintSite &site, const Shape &sizes, size_t dimension) {
    if (dimension == sizes.size())
      return readScalar(site);
    text_ += "[";
    for (int64_t i = 0; i < sizes[dimension]; ++i) {
      if (i != 0)
        text_ += cat(dimension + 1 == sizes.size() ? ", " : ", \n", std::string(dimension + 1, ' '));
      readElements(site, sizes, dimension + 1);
    }
    text_ += "]";
  }

  /// Upstream prints bytes as they are, which only text bears.
  bool isText(int64_t count) {
    size_t start = next_;
    bool printable = true;
    for (int64_t i = 0; printable && i < count; ++i) {
      uint64_t byte = take(kWords);
      printable = byte >= ' ' && byte <= '~';
    }
    next_ = start;
    return printable;
  }

  void readMemref(const PrintSite &site) {
    int64_t offset = takeNumbers(1)[0];
    Shape sizes = takeNumbers(site.shape.size());
    Shape strides = takeNumbers(site.shape.size());
    text_ += cat(site.text, "base@ = 0x0 rank = ", sizes.size(), " offset = ", offset, " sizes = [",
                 join(sizes, ", "), "] strides = [", join(strides, ", "), "]");
    if (site.kind == PrintKind::Memref) {
      text_ += " data = \n";
      asCharacters_ = site.element == ElementType{ScalarKind::Integer, 8} && isText(elementCount(sizes));
      readElements(site, sizes.empty() || elementCount(sizes) == 0 ? Shape{elementCount(sizes)} : sizes, 0);
      asCharacters_ = false;
    }
    text_ += "\n";
  }

  void readRecord() {
    uint64_t number = take(kWords);
    if (number >= sites_.size())
      refuse();
    const PrintSite &site = sites_[number];
    if (site.kind == PrintKind::Memref || site.kind == PrintKind::MemrefShape)
      return readMemref(site);
    if (site.kind == PrintKind::Value)
      readVector(site, 0);
    text_ += site.text;
  }

  const std::vector<PrintSite> &sites_;
  std::map<std::string, Array, std::less<>> logs_;
  size_t next_ = 0;
  bool asCharacters_ = false;
  std::string text_;
};

} // namespace

Printout readPrintout(const Signature &signature, const std::function<Contents(uint32_t)> &contentsOf) {
  return signature.prints.empty() ? Printout{} : LogReader(signature, contentsOf).read();
}

} // namespace texel
