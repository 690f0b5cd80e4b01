#include "app/model/stored/Project.h"

#include "app/model/stored/Examples.h"
#include "compiler/core/support/Files.h"

#include <filesystem>
#include <gmock/gmock.h>

namespace texel {
namespace {

namespace fs = std::filesystem;

TEST(Project, MovesWithItsFolder) {
  std::string root = testing::TempDir() + "texel-project-XXXXXX";
  ASSERT_NE(mkdtemp(root.data()), nullptr);
  makeFolders(root + "/old/kernels");
  writeFile(root + "/old/kernels/flou é.mlir", "// text\n");
  auto projectIn = [](const std::string &folder) {
    Project project{folder + "/kernels/flou é.mlir",
                    {{{"src", folder + "/absent.png"}, {"noise", "pattern:noise"}},
                     {{"tint", "1,0.5,0"}},
                     {{"dst", {64, 32}}},
                     {"src"},
                     Dim3{8, 4, 2}},
                    parseChoices("--mode read --passes 'cse, canonicalize'"),
                    Pinned{{}, "// \"pinned\"\n"}};
    project.pinned->choices.target = folder + "/phone.json:VP_phone";
    return project;
  };
  saveProject(projectIn(root + "/old"), root + "/old/work.texel");
  fs::rename(root + "/old", root + "/new");

  OpenedFile opened = openFile(root + "/new/work.texel");
  EXPECT_TRUE(opened.isProject);
  EXPECT_EQ(opened.source.text, "// text\n");
  EXPECT_EQ(opened.project, projectIn(root + "/new"));
  fs::remove_all(root);
}

TEST(Examples, EveryFileIsBuiltInWithATitle) {
  size_t files = 0;
  for (const fs::path &path :
       fs::directory_iterator(fs::path(std::getenv("TEXEL_SOURCE_DIR")) / "assets/examples")) {
    const Example *example = findExample(path.stem().string());
    ASSERT_NE(example, nullptr) << path;
    EXPECT_TRUE(readFile(path).starts_with(cat("// ", example->title, ": ", example->summary, "\n"))) << path;
    ++files;
  }
  EXPECT_EQ(files, examples().size());
}

} // namespace
} // namespace texel
