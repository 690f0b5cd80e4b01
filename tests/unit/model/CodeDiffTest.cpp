#include "app/model/compare/DiffPage.h"

#include <gmock/gmock.h>

namespace texel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> changes(std::string_view a, std::string_view b,
                                 Language language = Language::SpirvAssembly) {
  CodeDiff diff = diffCode(a, b, language);
  std::vector<std::string> lines;
  for (const DiffRow &row : diff.rows)
    if (row.kind != DiffKind::Same)
      lines.push_back(cat(row.a < 0 ? "" : diff.linesA[row.a], "|", row.b < 0 ? "" : diff.linesB[row.b]));
  return lines;
}

TEST(CodeDiff, RenumberedIdsAreNoDifference) {
  EXPECT_THAT(changes("; Bound: 10\n %8 = OpLoad %float %_ptr_Input_3\n %9 = OpFAdd %float %8 %8\n",
                      "; Bound: 22\n%20 = OpLoad %float %_ptr_Input_7\n%21 = OpFAdd %float %20 %20\n"),
              IsEmpty());
  EXPECT_THAT(changes("float _8 = a;\nb = _8 * _8;\n", "float _31 = a;\nb = _31 * _31;\n", Language::Glsl),
              IsEmpty());
}

TEST(CodeDiff, SwappedOperandsAreADifference) {
  EXPECT_THAT(changes("%1 = OpLoad %float %a\n%2 = OpLoad %float %b\n%3 = OpFSub %float %1 %2\n",
                      "%4 = OpLoad %float %a\n%5 = OpLoad %float %b\n%6 = OpFSub %float %5 %4\n"),
              ElementsAre("%3 = OpFSub %float %1 %2|%6 = OpFSub %float %5 %4"));
}

TEST(CodeDiff, ConstantsKeepTheirNumbers) {
  EXPECT_EQ(changes("%1 = OpIAdd %uint %x %uint_1\n", "%1 = OpIAdd %uint %x %uint_2\n").size(), 1);
  EXPECT_EQ(changes("%1 = OpVariable %_arr_float_uint_4\n", "%1 = OpVariable %_arr_float_uint_8\n").size(),
            1);
  EXPECT_EQ(changes("_1 = x + 1;\n", "_1 = x + 2;\n", Language::Glsl).size(), 1);
}

TEST(CodeDiff, AChangeDoesNotSpreadToItsUsers) {
  EXPECT_THAT(
      changes("%1 = OpLoad %t %src\n%2 = OpImage %i %1\n%3 = OpImageFetch %v %2\n%4 = OpFNegate %v %3\n",
              "%1 = OpLoad %t %src\n%2 = OpImageRead %v %1\n%3 = OpFNegate %v %2\n"),
      ElementsAre("%2 = OpImage %i %1|%2 = OpImageRead %v %1", "%3 = OpImageFetch %v %2|"));
}

TEST(CodeDiff, AMovedDeclarationIsNoDifference) {
  EXPECT_THAT(changes("%int = OpTypeInt 32 1\n%bool = OpTypeBool\n%void = OpTypeVoid\n",
                      "%bool = OpTypeBool\n%void = OpTypeVoid\n%int = OpTypeInt 32 1\n"),
              IsEmpty());
}

TEST(CodeDiff, HunksJoinWhereTheirContextsMeet) {
  CodeDiff diff = diffCode("a\nb\nc\nd\ne\nf\ng\n", "A\nb\nc\nD\ne\nf\ng\n", Language::Glsl);
  EXPECT_EQ(diff.removed, 2);
  EXPECT_EQ(diff.added, 2);
  EXPECT_EQ(hunksOf(diff, 0).size(), 2);
  ASSERT_EQ(hunksOf(diff, 1).size(), 1);
  EXPECT_EQ(hunksOf(diff, 1).front().size(), 5);
  EXPECT_EQ(diffCode("", "a\n", Language::Glsl).added, 1);
}

} // namespace
} // namespace texel
