#include "compiler/core/program/HostArithmetic.h"
#include "tests/unit/runtime/Programs.h"
#include "viewer/gpu/Slices.h"

namespace texel::test {
namespace {

using enum HostOpcode;
using testing::ElementsAre;

int64_t compute(HostOpcode opcode, int64_t a, int64_t b, ElementType type = kI32) {
  Array left = number(a, type), right = number(b, type);
  return signedLane(
      evaluateArithmetic({.opcode = opcode, .type = type}, std::array<const Array *, 2>{&left, &right}));
}

TEST(HostArithmetic, RoundsAndWrapsAsMlirDoes) {
  EXPECT_EQ(compute(DivS, -7, 2), -3);
  EXPECT_EQ(compute(FloorDivS, -7, 2), -4);
  EXPECT_EQ(compute(CeilDivS, 7, 2), 4);
  EXPECT_EQ(compute(CeilDivS, -7, 2), -3);
  EXPECT_EQ(compute(RemS, -7, 2), -1);
  EXPECT_EQ(compute(DivU, -2, 2), INT32_MAX);
  EXPECT_EQ(compute(DivS, INT32_MIN, -1), INT32_MIN);
  EXPECT_EQ(compute(Add, 15, 1, {ScalarKind::Integer, 5}), -16);
  EXPECT_EQ(compute(ShrU, -16, 1, {ScalarKind::Integer, 5}), 8);
  EXPECT_THAT([] { compute(RemU, 1, 0); }, throwsError("divides by zero"));
  EXPECT_THAT([] { compute(Shl, 1, 32); }, throwsError("shifts"));
}

/// (src, rounds): each round allocates an image of the last one's size, and adds into it.
Program chain() {
  HostOp loop = hostOp(For, {2, 1, 3, 0}, {9});
  loop.regions = {{{4, 5},
                   {hostOp(Dim, {5}, {6}, 0), hostOp(Dim, {5}, {7}, 1), hostOp(Alloc, {6, 7}, {8}),
                    hostOp(Launch, {5, 8, 4})},
                   {8}}};
  return {.signature = {.name = "chain",
                        .arguments = {imageArgument("src", false), parameter("rounds", kIndex)},
                        .isPipeline = true},
          .kernels = {addToImage()},
          .host = {.ops = {constant(2, number(0, kIndex)), constant(3, number(1, kIndex)), loop}},
          .registerCount = 10,
          .intermediates = {imageArgument("next", true)}};
}

TEST(Plan, AllocationsInALoopShareMemoryOnceDead) {
  Plan plan = makePlan(chain(), {{countingImage(5, 3), number(100, kIndex)}});
  ASSERT_EQ(plan.resources.size(), 3U);
  EXPECT_EQ(plan.resources[2].name, "next#2");
  ASSERT_EQ(plan.steps.size(), 200U);
  for (const Step &step : plan.steps)
    if (step.kind == StepKind::Launch) {
      EXPECT_NE(step.resource(0), step.resource(1));
      EXPECT_THAT(step.grid, ElementsAre(5, 3, 1));
    }
}

TEST(Plan, IntermediatesThatNobodySeesShareMemory) {
  // Four allocations at the top, each made from the one before.
  Program program = chain();
  program.host.ops = {hostOp(Dim, {0}, {2}, 0), hostOp(Dim, {0}, {3}, 1)};
  program.intermediates.clear();
  for (uint32_t i = 0; i < 4; ++i) {
    program.intermediates.push_back(imageArgument(cat("t", i), true));
    program.host.ops.push_back(hostOp(Alloc, {2, 3}, {4 + i}, i));
  }
  for (uint32_t i = 0; i < 4; ++i)
    program.host.ops.push_back(hostOp(Launch, {i == 0 ? 0 : 3 + i, 4 + i, 1}));
  Inputs inputs{{countingImage(5, 3), number(1, kIndex)}};
  EXPECT_EQ(makePlan(program, inputs).resources.size(), 5U);
  program.unseen = {0, 1, 2, 3};
  EXPECT_EQ(makePlan(program, inputs).resources.size(), 3U);
  program.unseen = {1, 2, 3};
  EXPECT_EQ(makePlan(program, inputs).resources.size(), 4U);
}

TEST(Plan, ALongChainRunsRight) {
  RunResult result = Runner(device()).run(chain(), {{countingImage(5, 3), number(1200, kIndex)}});
  EXPECT_EQ(result.passes.size(), 1200U);
  EXPECT_EQ(wordsOf(result.intermediates.at(1).resource.download()), counting(15, 1199 * 1200 / 2));
  EXPECT_EQ(result.intermediates.at(0).lastLaunch, 1198U);
  EXPECT_EQ(result.intermediates.at(1).lastLaunch, 1199U);
}

TEST(Plan, RefusesAtTheLine) {
  try {
    makePlan(chain(), {{countingImage(1, 1), number(INT32_MAX, kIndex)}});
    FAIL() << "an endless pipeline was planned";
  } catch (const Error &error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("more than 100000 steps"));
    EXPECT_EQ(error.diagnostics()[0].location.line, 7U);
  }
  EXPECT_THAT([] { makePlan(chain(), {{zeroImage(Format::R8, ImageKind::Plain, {3, 5}), number(1)}}); },
              throwsError("'src' takes an image of ?x? r32ui, but was given 5x3 r8"));
  EXPECT_THAT([] { makePlan(chain(), {{countingImage(1, 1), number(1)}, Dim3{1, 1, 1}}); },
              throwsError("drop --grid"));
  Program specialized = chain();
  specialized.specialized[1] = number(2, kIndex);
  EXPECT_THAT([&] { makePlan(specialized, {{countingImage(1, 1), number(1, kIndex)}}); },
              throwsError("--specialize"));
}

TEST(Slicer, CoversEachWorkgroupOnceWithinTheLimits) {
  for (Dim3 limit : {Dim3{100, 100, 100}, Dim3{3, 2, 2}, Dim3{7, 2, 1}})
    for (uint64_t most : {0, 1, 4, 7, 20, 35, 80, 1000}) {
      std::vector<int> visits(7UL * 5 * 3);
      for (gpu::Slicer slicer({7, 5, 3}, limit); !slicer.done();) {
        gpu::Slice slice = slicer.take(most);
        ASSERT_LE(slice.workgroups(), std::max<uint64_t>(most, 1));
        ASSERT_TRUE(std::ranges::equal(slice.size, limit, std::less_equal()));
        auto [width, height, depth] = slice.size;
        for (uint32_t i = 0; i < slice.workgroups(); ++i)
          ++visits.at(slice.base[0] + (i % width) + (7 * (slice.base[1] + (i / width % height))) +
                      (35 * (slice.base[2] + (i / width / height))));
      }
      EXPECT_THAT(visits, testing::Each(1));
    }
}

} // namespace
} // namespace texel::test
