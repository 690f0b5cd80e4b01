// What the commands print. Results go to standard output; notes and errors to standard error.
#pragma once

#include "app/cli/Command.h"
#include "app/model/json/JsonWriter.h"
#include "compiler/core/program/Report.h"

namespace texel::cli {

/// Throws Error if standard output cannot take it.
void print(std::string_view text);
void printToError(std::string_view text);

/// A note takes one line; a warning or an error shows its source line too.
void sayOne(const Diagnostic &diagnostic, const Source *source = nullptr);
/// Leaves out notes under `--quiet`.
void say(const std::vector<Diagnostic> &diagnostics, const Invocation &invocation);
/// Whatever the verbosity.
void sayAll(const std::vector<Diagnostic> &diagnostics, const Invocation &invocation);
/// Says which flags change results, whatever the verbosity.
void reportResultChanges(const Choices &choices, std::string_view prefix = "");
/// The program's warnings, and the notes that `--quiet` and `--verbose` call for.
void reportNotes(const Program &program, const Invocation &invocation);

/// Prints what `gpu.printf` printed. Failures are left to `failureOf`.
void printMessages(const KernelMessages &messages);
/// The fields `messages` and `messages_dropped`.
void writeMessages(JsonWriter &json, const KernelMessages &messages);

enum class Color : uint8_t { Bold = 1, Dim = 2, Reverse = 7, Red = 31, Green = 32, Cyan = 36 };
/// Whether standard output is a terminal, and NO_COLOR is not set.
bool hasColors();
/// `text` in colour, if it `hasColors`.
std::string colored(Color color, std::string_view text);
/// $COLUMNS, else the terminal's, else 160.
size_t terminalColumns();
/// In characters.
size_t widthOf(std::string_view text);

/// Rows of cells, with the columns lined up.
std::string table(const std::vector<std::vector<std::string>> &rows, std::string_view indent = "");
/// `(3, 4, 0)`
std::string point(Dim3 at);

} // namespace texel::cli
