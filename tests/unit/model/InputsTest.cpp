#include "app/model/stored/Project.h"

#include <gmock/gmock.h>

namespace texel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr ElementType kVec4 = {ScalarKind::Float, 32, 4};

Argument image(std::string name, bool read, bool written, Shape shape = {kDynamic, kDynamic}) {
  return {std::move(name), {}, ArgumentKind::Image, kVec4, std::move(shape), read, written};
}

Argument parameter(ElementType type) { return {"p", {}, ArgumentKind::Parameter, type}; }

Signature filter() { return {"k", {}, {image("src", true, false), image("dst", false, true)}}; }

Shape shapeAt(const Signature &signature, const InputSpec &spec, size_t index, bool forgiving = false) {
  return shapeOf(resolveInputs(signature, spec, {forgiving}).inputs.arguments[index]);
}

TEST(Inputs, AnOutputTakesTheFirstInputsSize) {
  InputSpec spec{{{"src", "pattern:checker"}}, {}, {{"arg0", {40, 30}}}};
  EXPECT_EQ(shapeAt(filter(), spec, 1), (Shape{30, 40}));
  spec.sizes["dst"] = {8, 4};
  EXPECT_EQ(shapeAt(filter(), spec, 1), (Shape{4, 8}));
  EXPECT_EQ(shapeAt({"k", {}, {image("dst", true, true)}}, {}, 0), (Shape{512, 512}));
}

TEST(Inputs, APreviousFrameSharesItsImagesSize) {
  Signature signature{"k", {}, {image("dst", false, true), image("last", true, false)}};
  signature.arguments[1].previousOf = 0;
  EXPECT_EQ(shapeAt(signature, {{}, {}, {{"dst", {9, 7}}}}, 1), (Shape{7, 9}));
  EXPECT_EQ(shapeAt(signature, {{}, {}, {{"last", {9, 7}}}}, 0), (Shape{7, 9}));
}

TEST(Inputs, ACubeHasSixSquareFaces) {
  Signature signature{"k", {}, {image("src", true, false), image("dst", false, true, Shape(3, kDynamic))}};
  signature.arguments[1].imageKind = ImageKind::Cube;
  EXPECT_EQ(shapeAt(signature, {{{"src", "pattern:checker"}}, {}, {{"src", {32, 16}}}}, 1),
            (Shape{6, 16, 16}));
}

TEST(Inputs, ForgivenessNamesAMissingFileAndGoesOn) {
  InputSpec spec{{{"src", "no such file.png"}, {"gone", "x.png"}}, {}, {{"src", {4, 2}}}};
  ResolvedInputs resolved = resolveInputs(filter(), spec, {true});
  ASSERT_FALSE(resolved.notes.empty());
  EXPECT_THAT(render(resolved.notes.front()), HasSubstr("no such file.png"));
  EXPECT_EQ(shapeOf(resolved.inputs.arguments[1]), (Shape{2, 4}));
  EXPECT_THROW(resolveInputs(filter(), spec), Error);
}

TEST(Inputs, IntegersTakeEitherSign) {
  Argument byte = parameter({ScalarKind::Integer, 8, 1});
  EXPECT_EQ(valueToString(parseValue(byte, "255")), "-1");
  EXPECT_EQ(valueToString(parseValue(byte, "-128")), "-128");
  EXPECT_EQ(valueToString(parseValue(byte, "0x10")), "16");
  for (const char *text : {"256", "-129", "1.5", "", "1,2", "--1"})
    EXPECT_THROW(parseValue(byte, text), Error) << text;
  EXPECT_EQ(valueToString(parseValue(parameter({ScalarKind::Integer, 64, 1}), "9007199254740993")),
            "9007199254740993");
  EXPECT_EQ(parseValue(parameter({ScalarKind::Integer, 4, 1}), "15").bytes, Bytes{std::byte{0xFF}});
}

TEST(Inputs, OneFloatFillsAVector) {
  EXPECT_EQ(valueToString(parseValue(parameter(kVec4), "+0.5")), "0.5,0.5,0.5,0.5");
  EXPECT_EQ(valueToString(parseValue(parameter(kVec4), "1, -2, 1e3, inf")), "1,-2,1000,inf");
  EXPECT_THAT([] { parseValue(parameter(kVec4), "1,2"); }, ThrowsMessage<Error>(HasSubstr("4 values")));
  EXPECT_THAT([] { parseValue(parameter(kVec4), "1e50"); }, ThrowsMessage<Error>(HasSubstr("range")));
}

TEST(Inputs, TheRunLineSpellsOutWhatTheStudioAssumes) {
  Signature signature = filter();
  signature.arguments[1].format = Format::Rgba8;
  signature.arguments.push_back(parameter(kVec4));
  Project project{"it's $(x).mlir", {{{"gone", "x.png"}}}, parseChoices("--mode src=read")};
  EXPECT_EQ(
      runCommand(project, signature, 3),
      R"(texel run 'it'\''s $(x).mlir' --in src=pattern:scene --set p=0 --mode src=read --frames 3 --out dst=dst.png)");
}

} // namespace
} // namespace texel
