#include "app/model/stored/Project.h"

#include <gmock/gmock.h>

namespace texel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Choices, ReadsFlagsInBothSpellings) {
  Choices choices =
      parseChoices("--mode read --mode=%src=fetch --cap=+Int8,-Int64 --workgroup 16X4 --relaxed");
  EXPECT_EQ(choices.mode, ImageMode::Read);
  EXPECT_EQ(choices.modes.at("src"), ImageMode::Fetch);
  EXPECT_TRUE(choices.capabilities.at(Capability::Int8));
  EXPECT_FALSE(choices.capabilities.at(Capability::Int64));
  EXPECT_EQ(choices.workgroup, (Dim3{16, 4, 1}));
  EXPECT_TRUE(choices.relaxed);
}

TEST(Choices, EveryFlagSurvivesBeingSpelled) {
  Choices choices = parseChoices(
      R"(--kernel k --mode buffer --mode k.a=read --target "my profile's.json" --cap=-Float16 --unsupported error )"
      R"(--workgroup 4x4x4 --coarsen 2x4 --opt size --specialize r,s --uniform u --stage on --gather off --hoist on )"
      R"(--workarounds=none,+bit-count --fuse on --fuse k=off --fuse-depth 3 --workgroup k=8x2 --coarsen k=1x4 )"
      R"(--gpu navi21 --module 2 --layout exact -I common -D N=2 --sampler a=nearest,wrap --encodes dst=bc1 )"
      R"(--binding a=1:2 )"
      R"(--passes 'canonicalize{top-down=false}, cse' --lowering stock --format dst=r16f --unchecked --relaxed)");
  EXPECT_EQ(choices.target, "my profile's.json");
  std::string line = quoteWords(toFlags(choices));
  EXPECT_EQ(parseChoices(line), choices);
  for (const ChoiceFlag &flag : choiceFlags())
    EXPECT_THAT(line, HasSubstr(std::string(flag.name)));
  EXPECT_TRUE(toFlags(Choices{}).empty());
}

TEST(Choices, MistakesListTheWayOut) {
  for (auto [flags, wanted] : {std::pair("--mode fast", "auto, fetch, read, buffer"),
                               {"--format rgba8", "NAME=FORMAT"},
                               {"--cap=+Int7", "Int8"},
                               {"--workgroup 0x4", "16x8"},
                               {"--workgroup 1x2x3x4", "up to three"},
                               {"--coarsen 2x2x2", "XxY"},
                               {"--fuse k=yes", "auto, on, off"},
                               {"--fuse-depth 0", "from 1 up"},
                               {"--opt", "needs a value"},
                               {"--relaxed=1", "takes no value"},
                               {"--in a=b", "not a choice"},
                               {"--passes 'cse", "closing"}})
    EXPECT_THAT([line = flags] { parseChoices(line); }, ThrowsMessage<Error>(HasSubstr(wanted))) << flags;
}

} // namespace
} // namespace texel
