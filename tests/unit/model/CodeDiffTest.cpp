#include "app/model/diff/Align.h"
#include "app/model/diff/DiffLayout.h"
#include "app/model/diff/ProgramDiff.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace texel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// With its marks in brackets.
std::string shown(const std::vector<std::string> &lines, int32_t line, const std::vector<Span> &marks) {
  std::string text = line < 0 ? "" : lines[line];
  for (auto mark = marks.rbegin(); mark != marks.rend(); ++mark)
    text.insert(mark->end, "]").insert(mark->begin, "[");
  return text;
}

std::vector<std::string> changes(const CodeDiff &diff) {
  std::vector<std::string> lines;
  for (const DiffRow &row : diff.rows)
    if (row.kind != DiffKind::Same)
      lines.push_back(cat(shown(diff.linesA, row.a, row.marksA), "|", shown(diff.linesB, row.b, row.marksB)));
  return lines;
}

std::vector<std::string> changes(const std::string &a, const std::string &b, Syntax syntax) {
  return changes(diffCode({a}, {b}, syntax));
}

std::vector<std::string> inFunctions(const std::string &a, const std::string &b) {
  const std::string head = "%main = OpFunction\n";
  return changes(head + a, head + b, Syntax::Spirv);
}

std::vector<std::string> inMains(const std::string &a, const std::string &b) {
  const std::string head = "void main()\n{\n";
  return changes(head + a, head + b, Syntax::Shader);
}

TEST(CodeDiff, NamesAndNumbersAreNoDifference) {
  EXPECT_THAT(inFunctions("; Bound: 10\n %8 = OpLoad %float %in\n %9 = OpFAdd %float %8 %8\n",
                          "; Bound: 22\n%luma_2 = OpLoad %float %in\n%21 = OpFAdd %float %luma_2 %luma_2\n"),
              IsEmpty());
  EXPECT_THAT(inMains(" float luma = a;\n b = luma * luma;\n", " float luma_1 = a;\n b = luma_1 * luma_1;\n"),
              IsEmpty());
  EXPECT_THAT(changes("%c-1 = arith.constant -1 : i32\n%0:2 = f %c-1\ng %0#1\n",
                      "%cst = arith.constant -1 : i32\n%7:2 = f %cst\ng %7#1\n", Syntax::Mlir),
              IsEmpty());
  EXPECT_THAT(changes(" s_branch BB2\nBB2:\n load v[4:5], s0\n v_add v1, v4, v5\n",
                      " s_branch BB7\nBB7:\n load v[8:9], s3\n v_add v8, v8, v9\n", Syntax::Machine),
              IsEmpty());
}

TEST(CodeDiff, SwappedOperandsAreADifference) {
  EXPECT_EQ(inFunctions("%1 = OpLoad %float %a\n%2 = OpLoad %float %b\n%3 = OpFSub %float %1 %2\n",
                        "%4 = OpLoad %float %a\n%5 = OpLoad %float %b\n%6 = OpFSub %float %5 %4\n")
                .size(),
            1);
  EXPECT_EQ(
      inMains(" float p = a;\n float q = b;\n c = p - q;\n", " float q = a;\n float p = b;\n c = p - q;\n")
          .size(),
      1);
  EXPECT_EQ(changes("%0:2 = f\ng %0#0\n", "%0:2 = f\ng %0#1\n", Syntax::Mlir).size(), 1);
  EXPECT_EQ(changes(" load v[4:5], s0\n v_sub v1, v4, v5\n", " load v[4:5], s0\n v_sub v1, v5, v4\n",
                    Syntax::Machine)
                .size(),
            1);
}

TEST(CodeDiff, OnlyTheWordsThatDifferAreMarked) {
  EXPECT_THAT(inMains(" vec4 p = texelFetch(src, at, 0);\n", " vec4 p_1 = imageLoad(src, at);\n"),
              ElementsAre(" vec4 p = [texelFetch](src, at[, 0]);| vec4 p_1 = [imageLoad](src, at);"));
}

TEST(CodeDiff, TypesAndConstantsAreKnownByWhatTheyAre) {
  const std::string use = "%main = OpFunction\n%9 = OpFAdd %float %x %5\n";
  EXPECT_THAT(changes("%5 = OpConstant %float 1\n%6 = OpTypeBool\n" + use,
                      "%4 = OpTypeBool\n%5 = OpConstant %float 1\n" + use, Syntax::Spirv),
              IsEmpty());
  EXPECT_THAT(
      changes("%5 = OpConstant %float 1\n" + use, "%5 = OpConstant %float 2\n" + use, Syntax::Spirv),
      ElementsAre(testing::HasSubstr("[2]"), "%9 = OpFAdd %float %x [%5]|%9 = OpFAdd %float %x [%5]"));
}

TEST(CodeDiff, ANewMemberMovesNoOther) {
  auto module = [](const std::string &members, int gain) {
    return cat(
        "OpName %block \"block\"\nOpName %push \"push\"\n", members, "OpMemberName %block ", gain,
        " \"gain\"\nOpMemberDecorate %block ", gain, " Offset ", 4 * gain,
        "\n%block = OpTypeStruct\n%pointer = OpTypePointer PushConstant %block\n"
        "%push = OpVariable %pointer PushConstant\n%zero = OpConstant %uint 0\n%one = OpConstant %uint 1\n"
        "%main = OpFunction\n%1 = OpAccessChain %p %push ",
        gain == 0 ? "%zero" : "%one", "\n");
  };
  EXPECT_THAT(changes(module("", 0), module("OpMemberName %block 0 \"width\"\n", 1), Syntax::Spirv),
              ElementsAre("|OpMemberName %block 0 \"width\""));
}

TEST(CodeDiff, AChangeDoesNotSpreadToItsUsers) {
  EXPECT_THAT(
      inFunctions("%1 = OpLoad %t %src\n%2 = OpImage %i %1\n%3 = OpImageFetch %v %2\n%4 = OpFNegate %v %3\n",
                  "%1 = OpLoad %t %src\n%2 = OpImageRead %v %1\n%3 = OpFNegate %v %2\n"),
      ElementsAre(testing::HasSubstr("OpImage "), testing::HasSubstr("OpImageFetch")));
}

TEST(CodeDiff, AMoveCountsOnlyAcrossAnEffect) {
  const std::string load = "%1 = OpLoad %t %a\n";
  const std::string other = "%2 = OpLoad %t %b\n%3 = OpFNegate %t %2\n";
  const std::string store = "OpStore %a %3\n";
  EXPECT_THAT(inFunctions(load + other + store, other + load + store), IsEmpty());
  EXPECT_THAT(inFunctions(load + other + store, other + store + load),
              ElementsAre("%1 = OpLoad %t %a|", "|%1 = OpLoad %t %a"));
}

TEST(CodeDiff, ADecorationCountsUnlessItsValueIsNew) {
  const std::string body = "%main = OpFunction\n%1 = OpFMul %t %a %a\n";
  EXPECT_THAT(changes("OpDecorate %1 NoContraction\n" + body, body, Syntax::Spirv),
              ElementsAre("OpDecorate %1 NoContraction|"));
  EXPECT_THAT(changes(body, "OpDecorate %2 NoContraction\n" + body + "%2 = OpFAdd %t %1 %1\n", Syntax::Spirv),
              ElementsAre("|%2 = OpFAdd %t %1 %1"));
}

TEST(CodeDiff, SourceLinesDecideBetweenEqualLinesEvenAfterAnEdit) {
  SourceMap sources("one\ntwo\n", "// new\none\ntwo\n");
  EXPECT_THAT(sources.edited(), ElementsAre(1));
  CodeDiff diff =
      diffCode({"barrier();\n", {2}}, {"barrier();\nbarrier();\n", {2, 3}}, Syntax::Shader, sources);
  ASSERT_EQ(diff.rows.size(), 2);
  EXPECT_EQ(diff.rows[0].kind, DiffKind::Added);
  EXPECT_EQ(diff.rows[0].sourceLine, 2);
  EXPECT_EQ(diff.rows[1].a, 0);
}

struct Operation {
  size_t opcode = 0;
  std::array<size_t, 2> operands{};
};

std::string spell(const std::vector<Operation> &operations, std::mt19937 &random) {
  std::vector<size_t> ids(operations.size() + 1);
  std::iota(ids.begin(), ids.end(), 1);
  std::ranges::shuffle(ids, random);
  std::string text = cat('%', ids[0], " = OpLoad %t %in\n");
  for (size_t i = 0; i < operations.size(); ++i)
    text += cat('%', ids[i + 1], " = OpKind", operations[i].opcode, " %t %", ids[operations[i].operands[0]],
                " %", ids[operations[i].operands[1]], "\nOpStore %out %", ids[i + 1], '\n');
  return text;
}

TEST(CodeDiff, RandomCodeDiffersInJustTheLineThatWasChanged) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 200; ++round) {
    // The longest go past what is weighed at once.
    std::vector<Operation> operations(round == 0 ? 3000 : 2 + (random() % 60));
    for (size_t i = 0; i < operations.size(); ++i)
      operations[i] = {random() % 3, {random() % (i + 1), random() % (i + 1)}};
    std::string before = spell(operations, random);
    ASSERT_THAT(inFunctions(before, spell(operations, random)), IsEmpty()) << round;
    size_t victim = 1 + (random() % (operations.size() - 1));
    size_t &operand = operations[victim].operands[random() % 2];
    operand = (operand + 1 + (random() % victim)) % (victim + 1);
    ASSERT_EQ(inFunctions(before, spell(operations, random)).size(), 1) << round;
  }
}

TEST(Align, EveryItemComesOnceAndInOrderWhateverTheLength) {
  for (size_t length : {0, 1, 5000}) {
    std::vector<size_t> a(length, 1);
    std::vector<size_t> b(length + 3, 1);
    Pairing next{0, 0};
    for (Pairing pair : align(a, b, [](int32_t, int32_t) { return 1; })) {
      EXPECT_TRUE(pair.a < 0 || pair.a == next.a++);
      EXPECT_TRUE(pair.b < 0 || pair.b == next.b++);
    }
    EXPECT_EQ(next.a, length);
    EXPECT_EQ(next.b, length + 3);
  }
}

TEST(DiffLayout, EqualStretchesFoldAndAChangeHasItsSourceLine) {
  CodeDiff diff =
      diffCode({"a\nb\nc\nd\ne\nf\ng\n"}, {"a\nb\nc\nD\ne\nf\ng\n", {0, 0, 0, 9}}, Syntax::Shader);
  auto kindsOf = [](const std::vector<DiffEntry> &entries) {
    std::string kinds;
    for (const DiffEntry &entry : entries)
      kinds += cat("rfs"[static_cast<size_t>(entry.kind)], entry.count, entry.startsChange ? "! " : " ");
    return kinds;
  };
  EXPECT_EQ(kindsOf(layOut(diff, 0)), "f3 s0! r1 f3 ");
  EXPECT_EQ(kindsOf(layOut(diff, 1)), "f2 r1 s0! r1 r1 f2 ");
  EXPECT_EQ(kindsOf(layOut(diff, 1, {0})), "r1 r1 r1 s0! r1 r1 f2 ");
}

TEST(DiffLayout, WrappingLosesNoWord) {
  std::string line = "    vec4 pixel = texelFetch(entrée, ivec2(a_very_long_name_with_no_space_in_it), 0);";
  std::string kept;
  for (const auto &[bytes, column] : wrapCode(line, 20, Syntax::Shader)) {
    EXPECT_LE(column + bytes.end - bytes.begin, 21);
    kept += line.substr(bytes.begin, bytes.end - bytes.begin);
  }
  std::erase(line, ' ');
  std::erase(kept, ' ');
  EXPECT_EQ(kept, line);
}

TEST(ProgramDiff, AFusedKernelStandsAgainstItsLastPart) {
  ProgramCode apart = {
      {"across", {"across"}, {"a\n"}}, {"down", {"down"}, {"d\n"}}, {"show", {"show"}, {"s\n"}}};
  ProgramCode fused = {{"across_down", {"across", "down"}, {"a\nd\n"}}, {"show", {"show"}, {"s\n"}}};
  std::vector<std::string> kernels;
  for (const KernelDiff &kernel : compareCode("", Syntax::Shader, apart, fused, {}).kernels)
    kernels.push_back(
        cat(kernel.name, ": ", describeCounts(kernel.code.removed, kernel.code.added), ", ", kernel.remark));
  EXPECT_THAT(kernels, ElementsAre("across: +0 -1, only in A; B has it in across_down",
                                   "across_down: +1 -0, against down of A", "show: same, "));
}

TEST(ProgramDiff, EqualRefusalsAreNotPassedOffAsEqualCode) {
  ProgramCode refused = {{"fill", {"fill"}, {"// no bytes\n", {}, "no bytes"}}};
  EXPECT_EQ(compareCode("", Syntax::Shader, refused, refused, {}).kernels.at(0).remark,
            "not compared: no bytes");
}

} // namespace
} // namespace texel
