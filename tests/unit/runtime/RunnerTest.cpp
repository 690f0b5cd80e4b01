#include "tests/unit/runtime/Programs.h"
#include "viewer/gpu/Native.h"

#include <cmath>
#include <thread>

namespace texel::test {
namespace {

using enum HostOpcode;

Image output(int64_t width, int64_t height) { return {Format::R32ui, ImageKind::Plain, {height, width}}; }
Inputs addInputs(int64_t amount) { return {{countingImage(37, 11), output(37, 11), number(amount)}}; }

TEST(Runner, KeepsEarlierResultsAndUploadsOnlyWhatChanged) {
  Runner runner(device());
  Program program = programOf(addToImage());
  Inputs inputs = addInputs(5);
  RunResult first = runner.run(program, inputs, {.forDisplay = true});
  inputs.arguments[2] = number(9);
  RunResult second = runner.run(program, inputs);
  inputs.arguments[0] = countingImage(37, 11, 100);
  RunResult third = runner.run(program, inputs);
  EXPECT_EQ(wordsOf(first.arguments[1].download()), counting(407, 5));
  EXPECT_EQ(wordsOf(second.arguments[1].download()), counting(407, 9));
  EXPECT_EQ(wordsOf(third.arguments[1].download()), counting(407, 109));
  EXPECT_EQ(first.uploadedBytes, 407U * 4);
  EXPECT_EQ(second.uploadedBytes, 0U);
  EXPECT_EQ(third.uploadedBytes, 407U * 4);
  EXPECT_NE(nativeOf(first.arguments[1]).view, nullptr);
  EXPECT_GT(first.passes.at(0).milliseconds, 0);
}

TEST(Runner, OutputsStartAsZeroAndInPlaceArgumentsAsTheirInput) {
  Runner runner(device());
  Inputs partial = addInputs(1);
  partial.grid = Dim3{37, 1, 1};
  std::vector<uint32_t> firstRow = counting(37, 1);
  firstRow.resize(407);
  Inputs inPlace{{countingImage(6, 4), number(3)}};
  for (int run = 0; run < 2; ++run) {
    runner.run(programOf(addToImage()), addInputs(7));
    EXPECT_EQ(wordsOf(runner.run(programOf(addToImage()), partial).arguments[1].download()), firstRow);
    EXPECT_EQ(
        wordsOf(
            runner.run(programOf(addInPlace(imageArgument("data", true))), inPlace).arguments[0].download()),
        counting(24, 3));
  }
}

TEST(Runner, OneMemrefIsAnImageAndThenABuffer) {
  Program program = programOf(addToImage());
  program.signature.isPipeline = true;
  program.kernels.push_back(addInPlace(imageArgument("data", true)));
  program.intermediates = {imageArgument("between", true)};
  program.intermediates[0].shape = {11, 37};
  program.registerCount = 4;
  program.host.ops = {hostOp(Alloc, {}, {3}),    hostOp(Launch, {0, 3, 2}),     hostOp(Launch, {3, 2}, {}, 1),
                      hostOp(Launch, {3, 1, 2}), hostOp(Launch, {1, 2}, {}, 1), hostOp(Copy, {1, 3}),
                      hostOp(Launch, {3, 1, 2})};
  RunResult result = Runner(device()).run(program, addInputs(10));
  EXPECT_EQ(wordsOf(result.arguments[1].download()), counting(407, 50));
  EXPECT_EQ(wordsOf(result.intermediates.at(0).resource.download()), counting(407, 40));
}

TEST(Runner, AGridMayPassTheLimitOnWorkgroups) {
  for (const Shape &shape : {Shape{1, 1, 70'001}, Shape{1, 70'001, 1}, Shape{70'001, 1, 1}}) {
    RunResult result = Runner(device()).run(programOf(addInPlace(bufferArgument("data", 3))),
                                            {{Array{kI32, shape}, number(2)}});
    EXPECT_EQ(wordsOf(result.arguments[0].download()), std::vector<uint32_t>(70'001, 2));
  }
}

TEST(Runner, AnEmptyGridRunsNothing) {
  RunResult result = Runner(device()).run(programOf(addToImage()), {{output(0, 4), output(0, 4), number(1)}},
                                          {.forDisplay = true});
  EXPECT_TRUE(result.passes.empty());
  EXPECT_EQ(shapeOf(result.arguments[1].download()), (Shape{4, 0}));
}

TEST(Runner, FeedbackHoldsOnlyTheLastTwoFrames) {
  Program program = programOf(addToImage());
  program.signature.arguments[0].previousOf = 1;
  Runner runner(device());
  Inputs inputs = addInputs(2);
  RunResult last = runner.run(program, inputs);
  std::weak_ptr<gpu::Storage> firstFrame = last.arguments[1].storage();
  for (int frame = 1; frame < 50; ++frame)
    last = runner.run(program, inputs, {.resident = feedback(program.signature, last)});
  EXPECT_EQ(wordsOf(last.arguments[1].download()), counting(407, 100));
  EXPECT_TRUE(firstFrame.expired());
}

TEST(Runner, BringsBackPrintsProbesAndStoppedLoops) {
  Runner runner(device());
  Inputs inputs{{Array{kI32, {8}}, number(2)}};
  RunResult result = runner.run(programOf(spin()), inputs);
  EXPECT_THAT(result.messages.messages,
              testing::ElementsAre(KernelMessage{ReportKind::Print, {"spin", 5, 1}, {3, 0, 0}, "state 101"}));
  auto probe = std::get<Array>(result.probe.download());
  EXPECT_EQ(probe.shape, (Shape{1, 8}));
  EXPECT_EQ(toNumber(probe.element, laneBits(probe, 13)), 2);
  EXPECT_TRUE(std::isnan(toNumber(probe.element, laneBits(probe, 0))));
  EXPECT_EQ(
      failureOf(runner.run(programOf(spin()), inputs, {.fields = {.loopBudget = 1}}).messages)->location.line,
      9U);
}

TEST(Runner, LongWorkStopsAndLeavesTheDeviceGood) {
  Runner runner(device());
  Program program = programOf(spin());
  Inputs inputs{{Array{kI32, {4'000'000}}, number(5000)}};
  int polls = 0;
  EXPECT_THROW(runner.run(program, inputs, {.limits = {.cancelled = [&] { return ++polls > 2; }}}),
               RunCancelled);
  // However fast the device is, the time passes between its slices.
  auto dawdle = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return false;
  };
  EXPECT_THAT([&] { runner.run(program, inputs, {.limits = {dawdle, 0.05}}); }, throwsError("--timeout"));
  RunResult stopped = runner.run(program, inputs, {.fields = {.loopBudget = 4999}});
  EXPECT_EQ(wordsOf(stopped.arguments[0].download()).back(), 0U) << "the run went on after its failure";
  EXPECT_FALSE(device().lost());
}

TEST(Runner, TimesRunsInTurn) {
  Program image = programOf(addToImage()), inPlace = programOf(addInPlace(imageArgument("data", true)));
  Inputs first = addInputs(1), second{{countingImage(37, 11), number(3)}};
  std::array runs = {TimedRun{&image, &first}, TimedRun{&inPlace, &second}, TimedRun{&image, &first}};
  std::vector<Timing> timings =
      Runner(device()).time(runs, {.warmUpSeconds = 0, .seconds = 0, .minRounds = 5});
  ASSERT_EQ(timings.size(), 3U);
  for (Timing &timing : timings) {
    ASSERT_EQ(timing.samples.size(), 5U);
    std::ranges::sort(timing.samples);
    EXPECT_GT(timing.samples[0], 0);
    EXPECT_THAT((std::array{timing.low, timing.median, timing.high}),
                testing::ElementsAreArray(&timing.samples[1], 3));
    EXPECT_EQ(timing.bytesMoved, 407U * 8);
  }
}

TEST(Runner, ThreadsShareADeviceAndItsResources) {
  Resource shared = upload(device(), countingImage(37, 11));
  auto work = [&](const Kernel &kernel, const Inputs &inputs, size_t written) {
    Runner runner(device());
    for (int run = 0; run < 20; ++run)
      EXPECT_EQ(wordsOf(runner.run(programOf(kernel), inputs, {.resident = {{0, shared}}})
                            .arguments[written]
                            .download()),
                counting(407, 4));
  };
  std::jthread other(
      [&] { work(addInPlace(imageArgument("data", true)), {{output(37, 11), number(4)}}, 0); });
  work(addToImage(), addInputs(4), 1);
}

TEST(Device, EnablesMoreFeaturesWhenALaterRunNeedsThem) {
  Runner runner{Device()};
  Kernel kernel = addToImage();
  RunResult first = runner.run(programOf(kernel), addInputs(1));
  kernel.shader.requirements.capabilities = {{Capability::ImageGatherExtended}};
  RunResult second = runner.run(programOf(kernel), addInputs(1), {.resident = {{0, first.arguments[1]}}});
  EXPECT_EQ(wordsOf(second.arguments[1].download()), counting(407, 2));
}

TEST(Device, RefusesWhatItCannotDo) {
  EXPECT_THAT([] { Device({.selector = "abacus"}); }, throwsError(listDevices()[0].name));
  Kernel kernel = addToImage();
  kernel.shader.workgroup = {1024, 1024, 1};
  EXPECT_THAT([&] { device().check(kernel); }, throwsError("invocations"));

  Runner runner(device());
  int64_t side = device().target().limits.image2D + 1;
  EXPECT_THAT([&] { runner.run(programOf(addToImage()), {{output(side, 1), output(side, 1), number(1)}}); },
              throwsError(cat("its limit is ", side - 1)));
  Program bump = programOf(addInPlace(bufferArgument("data", 2)));
  Inputs huge{{Array{kI32, {1 << 20, 1 << 20}}, number(1)}};
  EXPECT_THAT([&] { runner.run(bump, huge); }, throwsError("holds at most"));
  bump.host.ops.clear();
  EXPECT_THAT([&] { runner.run(bump, huge, {.forDisplay = true}); },
              throwsError("cannot allocate 4194304 MiB for 'data'"));
  EXPECT_EQ(wordsOf(runner.run(programOf(addToImage()), addInputs(1)).arguments[1].download()),
            counting(407, 1));
}

/// Exits with 0 if `check` holds. It does not wait for the device.
[[noreturn]] void exitWith(const std::function<bool()> &check) { std::_Exit(check() ? 0 : 1); }

bool survivesASliceThatDoesNotEnd() {
  // Without Base fields the launch is one slice, of some minutes.
  Kernel kernel = spin();
  std::erase_if(kernel.shader.fields, [](const Field &field) { return field.source == FieldSource::Base; });
  Runner runner{Device()};
  try {
    runner.run(programOf(kernel), {{Array{kI32, {4'000'000}}, number(60'000)}},
               {.limits = {.timeoutSeconds = 1}});
  } catch (const DeviceLost &) {
    return runner.device().lost() &&
           wordsOf(Runner(Device()).run(programOf(addToImage()), addInputs(1)).arguments[1].download()) ==
               counting(407, 1);
  }
  return false;
}

TEST(Device, IsLostToASliceThatDoesNotEndAndCanBeOpenedAgain) {
  if (device().info().kind != DeviceKind::Cpu)
    GTEST_SKIP() << "this would hold up a real GPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWith(survivesASliceThatDoesNotEnd), testing::ExitedWithCode(0), "");
}

TEST(Device, NoDriverIsAnError) {
  auto refuses = [] {
    for (const char *variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"})
      setenv(variable, "none.json", 1);
    return testing::Value([] { listDevices(); }, throwsError("no Vulkan driver"));
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWith(refuses), testing::ExitedWithCode(0), "");
}

TEST(Device, NamesAMissingFeature) {
  if (device().target().has(Capability::MinLod))
    GTEST_SKIP() << "this device has MinLod";
  Kernel kernel = addToImage();
  kernel.shader.requirements.capabilities = {{Capability::MinLod, {"k", 3, 1}}};
  EXPECT_THAT([&] { device().check(kernel); }, throwsError("shaderResourceMinLod"));
}

TEST(Device, AValidationMessageFailsTheRun) {
  if (std::getenv("TEXEL_VALIDATE") == nullptr)
    GTEST_SKIP() << "TEXEL_VALIDATE is not set";
  Kernel kernel = addToImage();
  // A harmless fault: the module declares a capability whose feature nothing enables.
  constexpr uint32_t kOpCapability = (2U << 16U) | 17U;
  kernel.shader.spirv.insert(kernel.shader.spirv.begin() + 5,
                             {kOpCapability, static_cast<uint32_t>(Capability::Int64)});
  EXPECT_THAT([&] { Runner(Device()).run(programOf(kernel), addInputs(1)); },
              throwsError("validation layers report"));
}

} // namespace
} // namespace texel::test
