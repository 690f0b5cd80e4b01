#include "app/model/stored/Settings.h"

#include "app/model/json/JsonWriter.h"
#include "compiler/core/support/Files.h"
#include "compiler/core/support/JsonNesting.h"

#include <algorithm>
#include <cstdlib>
#include <llvm/Support/JSON.h>

namespace texel {
namespace {

constexpr int64_t kVersion = 1;
constexpr size_t kMaxRecentFiles = 10;
constexpr size_t kMaxBytes = 1U << 18U;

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
  if (language && infoOf(*language).syntax == Syntax::Shader)
    settings.language = *language;
  settings.foldBoilerplate = root.getBoolean("foldBoilerplate").value_or(true);
  settings.wrapLines = root.getBoolean("wrapLines").value_or(false);
  settings.lightTheme = root.getBoolean("lightTheme").value_or(false);
  if (const llvm::json::Array *tabs = root.getArray("tabs"))
    for (const llvm::json::Value &each : *tabs)
      if (const llvm::json::Object *tab = each.getAsObject(); tab && tab->getString("project")) {
        auto count = [&](llvm::StringRef key) {
          return static_cast<uint32_t>(tab->getInteger(key).value_or(0));
        };
        settings.tabs.push_back({tab->getString("project")->str(), tab->getBoolean("isUsers").value_or(false),
                                 tab->getBoolean("active").value_or(false), count("line"), count("byte"),
                                 count("top")});
      }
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
    text = normalizeText(readFile(path, kMaxBytes));
  } catch (const Error &) {
    return {};
  }
  if (jsonNestsTooDeep(text))
    return {};
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
  if (!parsed) {
    llvm::consumeError(parsed.takeError());
    return {};
  }
  const llvm::json::Object *root = parsed->getAsObject();
  return root != nullptr && root->getInteger("version") == kVersion ? fromJson(*root) : Settings{};
}

void saveSettings(const Settings &settings, const std::string &path) {
  // JSON could hold only a damaged form of any other name.
  std::vector<std::string> files = settings.recentFiles;
  std::erase_if(files, [](const std::string &file) { return !llvm::json::isUTF8(file); });
  JsonWriter json;
  json.value([&] {
    json.field("version", kVersion);
    json.field("splits", [&] {
      for (const auto &[name, share] : settings.splits)
        json.field(name, share);
    });
    json.field("recentFiles", files);
    json.field("zoom", settings.zoom);
    json.field("windowWidth", settings.windowWidth);
    json.field("windowHeight", settings.windowHeight);
    json.field("language", settings.language);
    json.field("foldBoilerplate", settings.foldBoilerplate);
    json.field("wrapLines", settings.wrapLines);
    json.field("lightTheme", settings.lightTheme);
    json.objects("tabs", settings.tabs, [&](const OpenTab &tab) {
      json.field("project", tab.project);
      json.field("isUsers", tab.isUsers);
      json.field("active", tab.active);
      json.field("line", tab.line);
      json.field("byte", tab.byte);
      json.field("top", tab.top);
    });
  });
  makeFolders(path.substr(0, path.rfind('/')));
  writeFile(path, json.finish());
}

} // namespace texel
