#include "compiler/core/support/Files.h"
#include "compiler/target/Profiles.h"
#include "compiler/target/Targets.h"

#include <filesystem>
#include <gmock/gmock.h>

namespace texel {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using C = Capability;

const std::string kFamily = R"({
  "capabilities": {
    "base": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt16": true, "shaderFloat64": false}}},
    "x": {"features": {"S": {"shaderInt8": true, "shaderInt64": true}},
          "properties": {"P": {"limits": {"maxComputeWorkGroupInvocations": 512, "minTexelOffset": -16}}}},
    "y": {"features": {"S": {"shaderInt8": true, "shaderFloat16": true}},
          "properties": {"P": {"limits": {"maxComputeWorkGroupInvocations": 256, "minTexelOffset": -32}}}}},
  "profiles": {
    "parent": {"api-version": "1.2.0", "capabilities": ["base"]},
    "child": {"api-version": "1.2.0", "profiles": ["parent"], "capabilities": [["x", "y"]]},
    "orphan": {"api-version": "1.1.0", "profiles": ["VP_LOST"]},
    "loop": {"api-version": "1.1.0", "profiles": ["loop"]}}})";

Target fromText(const std::string &text, std::string_view profile) {
  return targetOf(readProfile({"/nonexistent/p.json", text}, profile));
}

TEST(Targets, CoreVersionsHaveOnlyWhatTheyGuarantee) {
  Target first = targetNamed("vulkan1.0");
  EXPECT_THAT(first.capabilities, ElementsAre(C::Shader, C::Sampled1D, C::Image1D, C::ImageQuery));
  EXPECT_EQ(first.limits, Limits{});
  EXPECT_TRUE(first.featuresOf(Format::Rgba8).storage && first.featuresOf(Format::Rgba16f).linearFilter);
  EXPECT_FALSE(first.featuresOf(Format::R8).storage || first.featuresOf(Format::R32f).linearFilter ||
               first.featuresOf(Format::Rgba16).sampled || first.featuresOf(Format::Bc1).sampled);
  EXPECT_TRUE(targetNamed("vulkan1.1").has(C::GroupNonUniform));
  EXPECT_EQ(targetNamed("vulkan1.2").spirv, (Version{1, 5}));
  EXPECT_TRUE(targetNamed("vulkan1.3").has(C::VulkanMemoryModel));
  EXPECT_FALSE(targetNamed("vulkan1.3").has(C::Int16));
  EXPECT_THAT([] { targetNamed("vulkan2"); }, ThrowsMessage<Error>(HasSubstr("android-2022")));
}

TEST(Targets, SwitchesBringAndTakeWhatGoesWithThem) {
  Target more = withCapabilities(
      targetNamed("vulkan1.0"),
      {{C::Int64Atomics, true}, {C::GroupNonUniformShuffle, true}, {C::StorageImageExtendedFormats, true}});
  EXPECT_TRUE(more.has(C::Int64) && more.has(C::GroupNonUniform) && more.featuresOf(Format::R8).storage);
  EXPECT_EQ(more.spirv, (Version{1, 3}));
  Target less = withCapabilities(more, {{C::Int64, false}, {C::StorageImageExtendedFormats, false}});
  EXPECT_FALSE(less.has(C::Int64Atomics) || less.featuresOf(Format::R8).storage);
  EXPECT_EQ(capabilityNamed("StorageUniformBufferBlock16"), C::StorageBuffer16BitAccess);
  EXPECT_EQ(nameOf(C::StorageBuffer16BitAccess), "StorageBuffer16BitAccess");
}

TEST(Features, ADeviceEnablesJustWhatIsNeededAndNamesWhatIsMissing) {
  DeviceFacts device{.vulkan = {1, 1},
                     .extensions = {"VK_KHR_shader_float16_int8", "VK_KHR_8bit_storage"},
                     .features = {"shaderInt8", "shaderInt16", "storageBuffer8BitAccess"}};
  DeviceNeeds needs =
      needsOf({.capabilities = {{C::Shader}, {C::Int8}, {C::Float64, {"k.mlir", 7}}}}, device);
  EXPECT_THAT(needs.features, ElementsAre("shaderInt8"));
  EXPECT_THAT(needs.extensions, ElementsAre("VK_KHR_shader_float16_int8"));
  ASSERT_EQ(needs.missing.size(), 1);
  EXPECT_THAT(needs.missing[0].message, HasSubstr("shaderFloat64"));
  EXPECT_EQ(needs.missing[0].location.line, 7);
}

TEST(Profiles, ParentsAddUpAndAlternativesGiveWhatTheyShare) {
  Target child = fromText(kFamily, "child");
  EXPECT_TRUE(child.has(C::Int16) && child.has(C::Int8) && child.subgroupExtendedTypes);
  EXPECT_FALSE(child.has(C::Int64) || child.has(C::Float16) || child.has(C::Float64));
  EXPECT_EQ(child.limits.workgroupInvocations, 256);
  EXPECT_EQ(child.limits.minTexelOffset, -16);
  EXPECT_EQ(child.limits.sharedBytes, 16384);
}

TEST(Profiles, FilesFromWindowsReadAlike) {
  std::string marked = "\xEF\xBB\xBF" + join(split(kFamily, '\n'), "\r\n");
  std::string wide = "\xFF\xFE";
  for (char letter : kFamily)
    wide += {letter, '\0'};
  EXPECT_EQ(fromText(marked, "child"), fromText(kFamily, "child"));
  EXPECT_EQ(fromText(wide, "child"), fromText(kFamily, "child"));
  EXPECT_EQ(profileFileOf("a:b/P.JSON:llvmpipe: 1.2"), "a:b/P.JSON");
}

TEST(Profiles, ErrorsSayWhatIsWrong) {
  auto fails = [](const std::string &text, const char *profile, const char *cause) {
    EXPECT_THAT([&] { fromText(text, profile); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  fails(kFamily, "orphan", "'VP_LOST', which is missing");
  fails(kFamily, "loop", "its own ancestor");
  fails(kFamily, "", "child, loop, orphan, parent");
  fails(kFamily, "other", "no profile 'other'");
  fails(kFamily.substr(0, 99), "", "not valid JSON");
  fails(std::string(100000, '['), "", "nests");
  fails(std::string(kFamily).replace(kFamily.find("512"), 3, "null"), "child", "must be a number");
  fails("[]", "", "no \"profiles\"");
}

TEST(Profiles, AParentMayLieInTheSameFolder) {
  std::string folder = fs::temp_directory_path() / "texel-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  writeFile(folder + "/famille é.json", kFamily);
  writeFile(folder + "/b.json", R"({"profiles": {"b": {"api-version": "1.3.0", "profiles": ["child"]}}})");
  EXPECT_TRUE(targetNamed(folder + "/b.json").has(C::Int8));
  fs::remove_all(folder);
}

TEST(Profiles, ThePublishedFilesWorkAndAgreeWithTheBuiltInTargets) {
  const char *shared = std::getenv("TEXEL_SHARED_DIR");
  std::string folder = cat(shared ? shared : "", "/data/profiles/");
  if (!fs::exists(folder))
    GTEST_SKIP() << folder << " is missing";
  for (const auto &file : fs::directory_iterator(folder))
    for (const std::string &name :
         file.path().extension() == ".json" ? profilesIn(file.path()) : std::vector<std::string>{})
      EXPECT_TRUE(targetNamed(cat(file.path().native(), ":", name)).featuresOf(Format::Rgba8).storage);
  for (auto [builtin, published] : {std::pair("android-2022", "VP_ANDROID_baseline_2022.json"),
                                    std::pair("roadmap-2022", "VP_KHR_roadmap.json:VP_KHR_roadmap_2022")}) {
    Target ours = targetNamed(builtin);
    Target theirs = targetNamed(folder + published);
    theirs.name = ours.name;
    theirs.extensions = ours.extensions;
    EXPECT_EQ(ours, theirs) << builtin;
  }
}

} // namespace
} // namespace texel
