#include "app/cli/Terminal.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sys/ioctl.h>
#include <unistd.h>

namespace texel::cli {
namespace {

bool isShown(NoteTopic topic, const Invocation &invocation) {
  if (topic == NoteTopic::Result)
    return true;
  if (invocation.has(kQuietOption))
    return false;
  return topic == NoteTopic::Mode || topic == NoteTopic::Emulation || topic == NoteTopic::Workaround ||
         topic == NoteTopic::Order || topic == NoteTopic::Binding || invocation.has(kVerboseOption);
}

std::string_view kindName(ReportKind kind) {
  constexpr std::string_view names[] = {"assert", "print", "loop_budget", "loop_cut"};
  return names[static_cast<size_t>(kind)];
}

} // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error(cat("cannot write to standard output: ", std::strerror(errno)));
}

void printToError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void sayOne(const Diagnostic &diagnostic, const Source *source) {
  printToError(render(diagnostic, diagnostic.severity == Severity::Note ? nullptr : source));
}

void say(const std::vector<Diagnostic> &diagnostics, const Invocation &invocation) {
  for (const Diagnostic &diagnostic : diagnostics)
    if (diagnostic.severity != Severity::Note || !invocation.has(kQuietOption))
      sayOne(diagnostic, &invocation.source());
}

void sayAll(const std::vector<Diagnostic> &diagnostics, const Invocation &invocation) {
  for (const Diagnostic &diagnostic : diagnostics)
    sayOne(diagnostic, &invocation.source());
}

void reportResultChanges(const Choices &choices, std::string_view prefix) {
  for (const std::string &sentence : resultChanges(choices))
    printToError(render({Severity::Note, {}, cat(prefix, sentence)}));
}

void reportNotes(const Program &program, const Invocation &invocation) {
  reportResultChanges(invocation.choices());
  say(program.warnings, invocation);
  std::vector<std::string> changes = resultChanges(invocation.choices());
  // In the source's order, and once each: a pipeline may hold several copies of one kernel.
  std::set<std::tuple<uint32_t, uint32_t, std::string>> lines;
  for (const Kernel &kernel : program.kernels)
    for (const Note &note : kernel.notes)
      if (isShown(note.topic, invocation) && std::count(changes.begin(), changes.end(), note.message) == 0)
        lines.emplace(note.location.line, note.location.column,
                      render({Severity::Note, note.location, note.message}));
  for (const auto &[line, column, text] : lines)
    printToError(text);
}

void printMessages(const KernelMessages &messages) {
  for (const KernelMessage &message : messages.messages)
    if (message.kind == ReportKind::Print)
      print(cat(message.location.file, ":", message.location.line, ": ", point(message.invocation), ": ",
                message.text, message.text.ends_with('\n') ? "" : "\n"));
  if (messages.dropped != 0)
    printToError(
        render({Severity::Note,
                {},
                cat(messages.dropped, " more messages were dropped; a run keeps ", report::kMaxRecords)}));
}

void writeMessages(JsonWriter &json, const KernelMessages &messages) {
  json.objects("messages", messages.messages, [&](const KernelMessage &message) {
    json.field("kind", kindName(message.kind));
    json.field("line", message.location.line);
    json.field("invocation", message.invocation);
    json.field("text", message.text);
  });
  json.field("messages_dropped", messages.dropped);
}

bool hasColors() {
  static const bool wanted = isatty(STDOUT_FILENO) != 0 && !std::getenv("NO_COLOR");
  return wanted;
}

std::string colored(Color color, std::string_view text) {
  return hasColors() ? cat("\x1B[", static_cast<int>(color), "m", text, "\x1B[0m") : std::string(text);
}

size_t terminalColumns() {
  constexpr size_t kUsual = 160;
  const char *given = std::getenv("COLUMNS");
  if (uint16_t columns = parseNumber<uint16_t>(given ? given : "").value_or(0); columns != 0)
    return columns;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : kUsual;
}

size_t widthOf(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

std::string table(const std::vector<std::vector<std::string>> &rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto &row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::string text;
  for (const auto &row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i)
      line += row[i] + std::string(i + 1 < row.size() ? widths[i] - widthOf(row[i]) + 2 : 0, ' ');
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string point(Dim3 at) { return cat("(", join(at, ", "), ")"); }

} // namespace texel::cli
