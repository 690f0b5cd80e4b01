#include "tests/unit/runtime/Programs.h"

#include <bit>

namespace texel::test {
namespace {

std::string print(std::string_view format, ElementType type, uint64_t bits) {
  return formatPrint(format, {&type, 1}, {&bits, 1});
}

TEST(Report, PrintsAsC) {
  constexpr ElementType kByte{ScalarKind::Integer, 8};
  EXPECT_EQ(print("[%5d] 100%%", kByte, 0xFF), "[   -1] 100%");
  EXPECT_EQ(print("%#lx", kByte, ~uint64_t{0}), "0xff");
  EXPECT_EQ(print("%d", {ScalarKind::Integer, 1}, 1), "1");
  EXPECT_EQ(print("%.2f", {}, std::bit_cast<uint32_t>(1.5F)), "1.50");
}

TEST(Report, AFormatThatDoesNotSuitStaysText) {
  EXPECT_EQ(print("%s %n %", kI32, 7), "7 %n %");
  EXPECT_EQ(print("%d", {}, std::bit_cast<uint32_t>(1.5F)), "1.5");
  EXPECT_EQ(print("%999999999d", kI32, 7).size(), 99U);
}

TEST(Report, AFullBufferHidesNoFailure) {
  using namespace report;
  std::vector<ReportSite> sites = {{ReportKind::Print, {}, "hello"},
                                   {ReportKind::Assert, {"k", 4, 2}, "too dark"}};
  std::vector<uint32_t> words(kWords);
  words[kCount] = 1000;
  words[kFailedSite] = 2;
  for (uint32_t i = 0; i < kMaxRecords; ++i)
    words[kFirstRecord + (i * kRecordWords) + 1] = kMaxRecords - i;
  KernelMessages messages = decodeReport(words, sites);
  EXPECT_EQ(messages.messages.size() + messages.dropped, 1000U);
  EXPECT_EQ(messages.messages.front().invocation[0], 1U);
  EXPECT_EQ(failureOf(messages), (Diagnostic{Severity::Error, {"k", 4, 2}, "assertion failed: too dark"}));
}

} // namespace
} // namespace texel::test
