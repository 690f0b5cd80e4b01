#include "compiler/core/program/Report.h"

#include "compiler/core/support/Bits.h"

#include <algorithm>
#include <cstdio>

namespace texel {
namespace {

/// Stands for the invocation of a failure whose record did not fit.
constexpr Dim3 kUnrecorded = {UINT32_MAX, UINT32_MAX, UINT32_MAX};

/// `%[flags][width][.precision][length]letter`
struct Conversion {
  /// Up to the length, with numbers held to two digits.
  std::string prefix = "%";
  char letter = 0;
  size_t size = 1;
};

/// `text` starts at a `%`.
Conversion parseConversion(std::string_view text) {
  Conversion conversion;
  auto take = [&](std::string_view among) {
    size_t end = std::min(text.find_first_not_of(among, conversion.size), text.size());
    std::string_view taken = text.substr(conversion.size, end - conversion.size);
    conversion.size = end;
    return taken;
  };
  auto number = [&] {
    std::string_view digits = take("0123456789");
    return digits.size() > 2 ? "99" : digits;
  };
  conversion.prefix += take("-+ #0");
  conversion.prefix += number();
  if (!take(".").empty())
    conversion.prefix += cat(".", number());
  take("hlLjzt");
  if (conversion.size < text.size())
    conversion.letter = text[conversion.size++];
  return conversion;
}

template <class Value> std::string printed(const std::string &format, Value value) {
  // The longest is 1e308 with 99 decimals.
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(), format.c_str(), value);
  return text.data();
}

std::string convert(const Conversion &conversion, ElementType type, uint64_t bits) {
  auto among = [&](std::string_view letters) { return letters.find(conversion.letter) != letters.npos; };
  if (type.isFloat())
    return among("fFeEgGaA") ? printed(conversion.prefix + conversion.letter, toNumber(type, bits))
                             : laneToString(type, bits);
  unsigned long long asUnsigned = lowBits(bits, type.bits);
  long long asSigned = type.bits == 1 ? static_cast<int64_t>(asUnsigned) : signExtend(bits, type.bits);
  if (among("di"))
    return printed(conversion.prefix + "lld", asSigned);
  if (among("uxXo"))
    return printed(cat(conversion.prefix, "ll", conversion.letter), asUnsigned);
  if (among("c") && asUnsigned >= ' ' && asUnsigned <= '~')
    return cat(static_cast<char>(asUnsigned));
  return cat(asSigned);
}

KernelMessage messageOf(const ReportSite &site, Dim3 invocation, std::span<const uint64_t> values) {
  KernelMessage message{site.kind, site.location, invocation, site.text};
  if (site.kind == ReportKind::Print)
    message.text = formatPrint(site.text, site.values, values);
  else if (site.kind == ReportKind::LoopBudget && site.text.empty())
    message.text =
        "this loop ran past the loop budget and was stopped; check that it ends, or raise the budget";
  else if (site.kind == ReportKind::LoopCut && site.text.empty())
    message.text = "lavapipe cut this loop short, as it does after 65,535 iterations in all, so the result "
                   "would be wrong; check that the loop ends, and run long loops on a GPU or with --device "
                   "reference";
  return message;
}

} // namespace

std::string formatPrint(std::string_view format, std::span<const ElementType> types,
                        std::span<const uint64_t> values) {
  std::string text;
  size_t next = 0;
  for (size_t at = format.find('%'); at != format.npos; at = format.find('%')) {
    text += format.substr(0, at);
    format.remove_prefix(at);
    Conversion conversion = parseConversion(format);
    if (conversion.letter == '%') {
      text += '%';
    } else if (conversion.letter == 0 || next >= std::min(types.size(), values.size())) {
      text += format.substr(0, conversion.size);
    } else {
      text += convert(conversion, types[next], values[next]);
      ++next;
    }
    format.remove_prefix(conversion.size);
  }
  return text += format;
}

KernelMessages decodeReport(std::span<const uint32_t> words, std::span<const ReportSite> sites) {
  using namespace report;
  KernelMessages result;
  if (words.size() < kFirstRecord)
    return result;
  size_t count = std::min<size_t>({words[kCount], kMaxRecords, (words.size() - kFirstRecord) / kRecordWords});
  result.dropped = words[kCount] - count;
  // By z, y and x; one invocation's records stay in the order written.
  std::multimap<Dim3, KernelMessage> ordered;
  for (size_t i = 0; i < count; ++i) {
    std::span<const uint32_t> record = words.subspan(kFirstRecord + (i * kRecordWords), kRecordWords);
    if (record[0] >= sites.size())
      continue;
    std::array<uint64_t, kMaxValues> values{};
    for (size_t v = 0; v < kMaxValues; ++v)
      values[v] = record[4 + (2 * v)] | (uint64_t{record[5 + (2 * v)]} << 32U);
    ordered.emplace(Dim3{record[3], record[2], record[1]},
                    messageOf(sites[record[0]], {record[1], record[2], record[3]}, values));
  }
  for (auto &[place, message] : ordered)
    result.messages.push_back(std::move(message));
  uint32_t failed = words[kFailedSite];
  if (failed == 0 || failed > sites.size())
    return result;
  if (sites[failed - 1].kind == ReportKind::LoopCut)
    return {{messageOf(sites[failed - 1], kUnrecorded, {})}};
  if (!failureOf(result)) {
    result.messages.push_back(messageOf(sites[failed - 1], kUnrecorded, {}));
    result.dropped -= std::min<uint64_t>(result.dropped, 1);
  }
  return result;
}

bool wasCut(const KernelMessages &messages) {
  return std::ranges::count(messages.messages, ReportKind::LoopCut, &KernelMessage::kind) != 0;
}

std::optional<Diagnostic> failureOf(const KernelMessages &messages) {
  for (const KernelMessage &message : messages.messages) {
    if (message.kind == ReportKind::Print)
      continue;
    std::string text =
        message.kind == ReportKind::Assert ? "assertion failed: " + message.text : message.text;
    if (message.invocation != kUnrecorded)
      text += cat(" (invocation ", join(message.invocation, ", "), ")");
    return Diagnostic{Severity::Error, message.location, text};
  }
  return std::nullopt;
}

} // namespace texel
