#include "compiler/core/support/Files.h"

#include <csignal>
#include <filesystem>
#include <gmock/gmock.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <unistd.h>

namespace texel {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Files : public testing::Test {
protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder); }
  std::string at(const char *name) const { return folder + "/" + name; }
  auto fileCount() const { return std::distance(fs::directory_iterator(folder), {}); }

  std::string folder = fs::temp_directory_path() / "texel-XXXXXX";
};

TEST_F(Files, KeepLinksAndPermissions) {
  writeFile(at("réel"), "old");
  fs::permissions(at("réel"), fs::perms(0640));
  fs::create_symlink("réel", at("link"));
  writeFile(at("link"), "new");
  EXPECT_TRUE(fs::is_symlink(at("link")));
  EXPECT_EQ(readFile(at("réel")), "new");
  EXPECT_EQ(fs::status(at("réel")).permissions(), fs::perms(0640));
  EXPECT_EQ(fileCount(), 2);
}

TEST_F(Files, AFailedWriteLosesNothing) {
  writeFile(at("a"), "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  rlimit tiny = {8, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(writeFile(at("a"), "longer than there is room for"), Error);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(readFile(at("a")), "old");
  EXPECT_EQ(fileCount(), 1);
}

TEST_F(Files, ErrorsNameTheCause) {
  EXPECT_THAT([] { writeFile("/dev/full", "x"); }, ThrowsMessage<Error>(HasSubstr("disk is full")));
  EXPECT_THAT([&] { writeFile(at("no/a"), "x"); }, ThrowsMessage<Error>(HasSubstr("folder does not exist")));
  EXPECT_THAT([&] { writeFile(folder, "x"); }, ThrowsMessage<Error>(HasSubstr("is a folder")));
  EXPECT_THAT([] { readFile("/dev/zero", 100); }, ThrowsMessage<Error>(HasSubstr("limit of 100 bytes")));
}

TEST_F(Files, AReadOnlyFolderIsNamed) {
  fs::permissions(folder, fs::perms(0555));
  // No folder is read-only to root; for other users this changes nothing.
  constexpr uid_t kNobody = 65534;
  setfsuid(kNobody);
  EXPECT_THAT([&] { writeFile(at("a"), "x"); }, ThrowsMessage<Error>(HasSubstr("read-only")));
  setfsuid(geteuid());
}

TEST_F(Files, StandardOutputIsWrittenInPlace) {
  testing::internal::CaptureStdout();
  std::fputs("one ", stdout);
  writeFile("/dev/stdout", "two");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one two");
}

TEST_F(Files, Extensions) {
  EXPECT_EQ(extensionOf("a.b/Photo.PNG"), "png");
  EXPECT_EQ(extensionOf("a.b/photo"), "");
}

} // namespace
} // namespace texel
