#include "app/model/live/Settings.h"

#include "compiler/core/Files.h"

#include <algorithm>
#include <cstdlib>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace texel {
namespace {

constexpr int64_t kVersion = 1;
constexpr size_t kMaxRecentFiles = 10;
constexpr size_t kMaxBytes = 1U << 14U;

Settings fromJson(const llvm::json::Object &root) {
  Settings settings;
  if (const llvm::json::Object *splits = root.getObject("splits"))
    for (const auto &[name, share] : *splits)
      if (share.getAsNumber())
        settings.splits[name.str()] = std::clamp(*share.getAsNumber(), 0.0, 1.0);
  if (const llvm::json::Array *files = root.getArray("recentFiles"))
    for (const llvm::json::Value &file : *files)
      if (file.getAsString())
        settings.recentFiles.push_back(file.getAsString()->str());
  settings.zoom = std::clamp(root.getNumber("zoom").value_or(1), Settings::kMinZoom, Settings::kMaxZoom);
  settings.windowWidth = static_cast<int>(root.getInteger("windowWidth").value_or(0));
  settings.windowHeight = static_cast<int>(root.getInteger("windowHeight").value_or(0));
  std::optional<Language> language = fromName<Language>(root.getString("language").value_or(""));
  if (language == Language::Hlsl || language == Language::Msl)
    settings.language = *language;
  settings.foldBoilerplate = root.getBoolean("foldBoilerplate").value_or(true);
  return settings;
}

} // namespace

void Settings::addRecent(const std::string &path) {
  std::vector<std::string> files = {path};
  for (const std::string &file : recentFiles)
    if (file != path && files.size() < kMaxRecentFiles)
      files.push_back(file);
  recentFiles = std::move(files);
}

std::string userFolder(const char *variable, std::string_view fallback) {
  const char *named = std::getenv(variable);
  if (named != nullptr && named[0] == '/')
    return cat(named, "/texel");
  const char *home = std::getenv("HOME");
  return cat(home != nullptr ? home : ".", '/', fallback, "/texel");
}

std::string settingsPath() { return userFolder("XDG_CONFIG_HOME", ".config") + "/studio.json"; }

Settings loadSettings(const std::string &path) {
  std::string text;
  try {
    text = readFile(path, kMaxBytes);
  } catch (const Error &) {
    return {};
  }
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(normalizeText(text));
  if (!parsed) {
    llvm::consumeError(parsed.takeError());
    return {};
  }
  const llvm::json::Object *root = parsed->getAsObject();
  return root != nullptr && root->getInteger("version") == kVersion ? fromJson(*root) : Settings{};
}

void saveSettings(const Settings &settings, const std::string &path) {
  llvm::json::Object splits;
  for (const auto &[name, share] : settings.splits)
    splits[name] = share;
  llvm::json::Array files;
  for (const std::string &file : settings.recentFiles)
    if (llvm::json::isUTF8(file))
      files.push_back(file);
  llvm::json::Value root = llvm::json::Object{{"version", kVersion},
                                              {"splits", std::move(splits)},
                                              {"recentFiles", std::move(files)},
                                              {"zoom", settings.zoom},
                                              {"windowWidth", settings.windowWidth},
                                              {"windowHeight", settings.windowHeight},
                                              {"language", cat(settings.language)},
                                              {"foldBoilerplate", settings.foldBoilerplate}};
  makeFolders(path.substr(0, path.rfind('/')));
  writeFile(path, llvm::formatv("{0:2}\n", root).str());
}

} // namespace texel
