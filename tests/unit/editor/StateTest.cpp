// What the studio keeps on disk, and its background thread.
#include "app/model/editor/Document.h"
#include "app/model/jobs/Worker.h"
#include "app/model/stored/Recovery.h"
#include "app/model/stored/Settings.h"
#include "compiler/core/support/Files.h"

#include <csignal>
#include <filesystem>
#include <gtest/gtest.h>
#include <latch>
#include <sys/resource.h>

namespace texel {
namespace {

class LiveFiles : public testing::Test {
protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string folder_ = testing::TempDir() + "texel live é XXXXXX";
};

TEST_F(LiveFiles, SavingKeepsLineEndsAndTheByteOrderMark) {
  std::string path = folder_ + "/k.MLIR";
  writeFile(path, "\xEF\xBB\xBFx\r\ny\r\n");
  Document document;
  document.open(path, readFile(path));
  EXPECT_EQ(document.text(), "x\ny\n");
  document.editor.insert("w\n");
  document.saveAs(path);
  EXPECT_EQ(readFile(path), "\xEF\xBB\xBFw\r\nx\r\ny\r\n");
  EXPECT_FALSE(document.modified());
  EXPECT_EQ(document.checkDisk(), DiskChange::None);
}

TEST_F(LiveFiles, KeepingEditsAgainstAChangedFileLeavesThemUnsaved) {
  std::string path = folder_ + "/k.mlir";
  writeFile(path, "old");
  Document document;
  document.open(path, "old");
  document.editor.insert("my ");
  writeFile(path, "theirs");
  EXPECT_EQ(document.checkDisk(), DiskChange::Conflict);
  document.resolveConflict(false);
  EXPECT_EQ(document.text(), "my old");
  EXPECT_TRUE(document.modified());
  EXPECT_EQ(document.checkDisk(), DiskChange::None);
}

TEST_F(LiveFiles, AFileThatTurnsToUtf16ReloadsAsText) {
  std::string path = folder_ + "/k.mlir";
  writeFile(path, "old");
  Document document;
  document.open(path, "old");
  writeFile(path, std::string("\xFF\xFEn\0e\0w\0", 8));
  EXPECT_EQ(document.checkDisk(), DiskChange::Reloaded);
  EXPECT_EQ(document.text(), "new");
}

TEST_F(LiveFiles, ADiskThatFillsKeepsTheFileTheEditsAndTheLastSnapshot) {
  std::string path = folder_ + "/k.mlir";
  writeFile(path, "old");
  Document document;
  document.open(path, "old");
  document.editor.insert("longer than there is room for ");
  {
    Recovery recovery(folder_ + "/recovery");
    recovery.store({{path}, "earlier", true});
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    rlimit tiny = {8, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    EXPECT_THROW(document.saveAs(path), Error);
    EXPECT_THROW(recovery.store({{path}, document.text(), true}), Error);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_FALSE(recovery.stored());
  }
  EXPECT_EQ(readFile(path), "old");
  EXPECT_TRUE(document.modified());
  EXPECT_EQ(Recovery::find(folder_ + "/recovery").at(0).snapshot.text, "earlier");
}

TEST_F(LiveFiles, SettingsComeBackAndDamagedOnesGiveTheDefaults) {
  std::string path = folder_ + "/new/studio.json";
  Settings settings{{{"columns", 0.25}}, {"/a \"b\".mlir"}, 1.5, 900, 700, Language::Msl, false};
  saveSettings(settings, path);
  EXPECT_EQ(loadSettings(path), settings);
  for (const std::string &text : {std::string("{\"version\": 1, \"zo"),
                                  std::string("{\"version\": 2, \"zoom\": 2}"), std::string(16000, '[')}) {
    writeFile(path, text);
    EXPECT_EQ(loadSettings(path), Settings{});
  }
}

TEST_F(LiveFiles, OnlyAStudioThatEndedLeavesRemains) {
  Snapshot snapshot{{"/some/kernel.mlir"}, "{ half typed \xFF", true};
  snapshot.project.choices.relaxed = true;
  {
    Recovery recovery(folder_);
    recovery.store(snapshot);
    recovery.setRunning(true);
    EXPECT_TRUE(Recovery::find(folder_).empty());
  }
  std::vector<Remains> remains = Recovery::find(folder_);
  ASSERT_EQ(remains.size(), 1U);
  EXPECT_EQ(remains[0].snapshot, snapshot);
  EXPECT_TRUE(remains[0].wasRunning);
}

TEST_F(LiveFiles, RemainsOfALaterVersionAreKept) {
  for (const char *name : {"/with text", "/without"}) {
    makeFolders(folder_ + name);
    writeFile(folder_ + name + "/lock", "");
    writeFile(folder_ + name + "/origin", "2 saved /some/kernel.mlir");
  }
  writeFile(folder_ + "/with text/text.mlir", "work");
  std::vector<Remains> remains = Recovery::find(folder_);
  ASSERT_EQ(remains.size(), 1U);
  EXPECT_EQ(remains[0].snapshot, (Snapshot{{}, "work", true}));
  EXPECT_TRUE(std::filesystem::exists(folder_ + "/without/origin"));
}

TEST(Worker, CancelsTheRunningJobAndSkipsAllButTheNewest) {
  Worker worker;
  std::latch started(1);
  std::latch replaced(1);
  std::string log;
  worker.follow([&](const std::atomic<bool> &cancelled) {
    started.count_down();
    replaced.wait();
    log += cancelled ? "cancelled" : "wanted";
  });
  started.wait();
  worker.follow([&](const std::atomic<bool> &) { log += ", skipped"; });
  worker.cancel();
  worker.follow([&](const std::atomic<bool> &cancelled) { log += cancelled ? "" : ", newest"; });
  replaced.count_down();
  worker.waitUntilIdle();
  EXPECT_EQ(log, "cancelled, newest");
}

} // namespace
} // namespace texel
