#include "app/model/editor/Document.h"

#include "app/model/stored/Folder.h"
#include "app/model/stored/Project.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/core/support/Files.h"

#include <sys/stat.h>
#include <utility>

namespace texel {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

} // namespace

FileStamp stampOf(const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return {};
  return {(status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec,
          static_cast<uint64_t>(status.st_size), status.st_ino};
}

void Document::open(const std::string &path, std::string_view text) {
  path_ = path;
  binary_.reset();
  if (languageOf({path, std::string(text)}) == SourceLanguage::Spirv)
    binary_ = text;
  saved_ = binary_ ? "" : normalizeText(text);
  theirs_.reset();
  deleted_ = carriageReturns_ = byteOrderMark_ = false;
  stamp_ = binary_ ? stampOf(path) : FileStamp{};
  editor.reset(saved_);
  editor.moveTo({});
  if (hasFile())
    readDisk();
}

bool Document::hasFile() const { return !path_.empty() && !path_.starts_with(kExamplePrefix) && !binary_; }

std::string Document::title() const { return hasFile() || isBinary() ? fileNameOf(path_) : suggestedName(); }

std::string Document::suggestedName() const {
  if (hasFile())
    return fileNameOf(path_);
  std::string stem = path_.empty() ? "untitled"
                     : binary_     ? fileNameOf(path_).substr(0, fileNameOf(path_).find('.'))
                                   : path_.substr(kExamplePrefix.size());
  // A new text is GLSL if it starts as such.
  return stem + (path_.empty() && isShader({"", text()}) ? ".comp" : ".mlir");
}

Source Document::source() const {
  if (isBinary())
    return {path_, *binary_};
  return {path_.empty() || binary_ ? title() : path_, text()};
}

Syntax Document::syntax() const {
  constexpr size_t kEnoughToTell = 4096;
  Source start = {path_, text().substr(0, kEnoughToTell)};
  return !binary_ && languageOf(start) == SourceLanguage::Glsl ? Syntax::Shader : Syntax::Mlir;
}

void Document::showImported(const std::string &kernel) {
  if (isBinary() && std::exchange(saved_, kernel) != kernel)
    editor.reset(saved_);
}

const std::string &Document::text() const {
  if (std::exchange(textRevision_, editor.buffer().revision()) != editor.buffer().revision())
    text_ = editor.buffer().text();
  return text_;
}

void Document::saveAs(const std::string &path) {
  writeFile(path, cat(byteOrderMark_ ? kByteOrderMark : "",
                      join(split(text(), '\n'), carriageReturns_ ? "\r\n" : "\n")));
  path_ = path;
  binary_.reset();
  saved_ = text();
  stamp_ = stampOf(path);
  deleted_ = false;
  theirs_.reset();
}

std::optional<std::string> Document::readDisk() {
  stamp_ = stampOf(path_);
  if (stamp_ == FileStamp{})
    return std::nullopt;
  try {
    std::string bytes = loadSource(path_).text;
    byteOrderMark_ = bytes.starts_with(kByteOrderMark);
    carriageReturns_ = bytes.find("\r\n") != std::string::npos;
    return normalizeText(bytes);
  } catch (const Error &) {
    return std::nullopt;
  }
}

void Document::replaceText(const std::string &text) {
  Selection selection = editor.selection();
  editor.replace({{}, editor.buffer().end()}, text);
  editor.select(selection);
}

DiskChange Document::checkDisk() {
  if (FileStamp now = isBinary() ? stampOf(path_) : stamp_; std::exchange(stamp_, now) != now) {
    try {
      binary_ = loadSource(path_).text;
    } catch (const Error &) {
      return DiskChange::Deleted;
    }
    return DiskChange::Reloaded;
  }
  if (!hasFile() || stampOf(path_) == stamp_)
    return DiskChange::None;
  std::optional<std::string> found = readDisk();
  deleted_ = !found;
  theirs_.reset();
  if (!found)
    return DiskChange::Deleted;
  if (*found == text())
    saved_ = *found;
  if (*found == saved_)
    return DiskChange::None;
  theirs_ = std::move(found);
  if (modified())
    return DiskChange::Conflict;
  resolveConflict(true);
  return DiskChange::Reloaded;
}

void Document::resolveConflict(bool loadFile) {
  if (!theirs_)
    return;
  saved_ = *std::exchange(theirs_, std::nullopt);
  if (loadFile)
    replaceText(saved_);
}

} // namespace texel
