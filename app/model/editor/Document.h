// The text being edited, and the file that it came from.
#pragma once

#include "app/model/editor/TextEditor.h"

namespace texel {

/// Differs after a file is written, replaced or removed; all zero if there is no file.
struct FileStamp {
  int64_t nanoseconds = 0;
  uint64_t size = 0;
  uint64_t inode = 0;
  bool operator==(const FileStamp &) const = default;
};
FileStamp stampOf(const std::string &path);

enum class DiskChange : uint8_t { None, Reloaded, Conflict, Deleted };

class Document {
public:
  TextEditor editor;

  /// `path` is a file, an `example:`, or empty for a new text. `text` is what it holds.
  void open(const std::string &path, std::string_view text);

  const std::string &path() const { return path_; }
  /// Whether `save` has somewhere to write.
  bool hasFile() const;
  /// The file's name without its folder.
  std::string title() const;
  const std::string &text() const;
  Source source() const;
  Syntax syntax() const;
  /// A SPIR-V file shows as the kernel that it becomes. The first edit makes that a new text.
  bool isBinary() const { return binary_ && text() == saved_; }
  void showImported(const std::string &kernel);
  /// What saving it under a new name suggests.
  std::string suggestedName() const;
  /// Whether closing it would lose something.
  bool modified() const { return deleted_ || text() != saved_; }

  bool isDeleted() const { return deleted_; }

  /// Keeps the line ends and byte-order mark that the file had. Throws Error, and then nothing has changed.
  void saveAs(const std::string &path);
  /// Takes over another program's change, unless there are unsaved edits.
  DiskChange checkDisk();
  /// Whether both the file and the text have changed, and the user has yet to choose.
  bool inConflict() const { return theirs_.has_value(); }
  /// Loading the file's text can be undone.
  void resolveConflict(bool loadFile);

private:
  std::optional<std::string> readDisk();
  void replaceText(const std::string &text);

  std::string path_;
  std::string saved_;
  std::optional<std::string> binary_;
  std::optional<std::string> theirs_;
  FileStamp stamp_;
  bool deleted_ = false;
  bool carriageReturns_ = false;
  bool byteOrderMark_ = false;
  mutable std::string text_;
  mutable uint64_t textRevision_ = 0;
};

} // namespace texel
