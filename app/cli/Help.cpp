#include "app/cli/Help.h"

#include "app/cli/Terminal.h"
#include "compiler/core/choices/Workarounds.h"

namespace texel::cli {
namespace {

constexpr size_t kWidth = 100;
constexpr size_t kHelpColumn = 31;

constexpr std::string_view kTagline = "write GPU compute kernels over textures as MLIR memrefs";
constexpr std::string_view kFiles = "FILE is a kernel in MLIR, a compute shader (.comp, .glsl or .spv), a "
                                    "project (.texel), example:NAME for a "
                                    "built-in example, or - for standard input.";
constexpr std::string_view kStatuses =
    "0 for success, 1 for a difference or a finding (diff, check), 2 for an error.";

/// Continues a line that has reached `column`, and indents the following ones as far.
std::string wrapped(std::string_view text, size_t column) {
  std::string lines;
  size_t at = column;
  for (std::string_view word : split(text, ' ')) {
    if (at > column) {
      bool fits = at + 1 + word.size() <= kWidth;
      lines += fits ? " " : "\n" + std::string(column, ' ');
      at = fits ? at + 1 : column;
    }
    lines += word;
    at += word.size();
  }
  return lines + "\n";
}

std::string entry(std::string_view term, std::string_view help, size_t column) {
  std::string head = cat("  ", term);
  head +=
      head.size() + 2 <= column ? std::string(column - head.size(), ' ') : "\n" + std::string(column, ' ');
  return head + wrapped(help, column);
}

std::string termOf(const Option &option) {
  return cat(option.name, option.value.empty() ? "" : " ", option.value);
}

std::string headOf(const Command &command) {
  constexpr std::string_view files[] = {"", " [FILE]", " FILE", " FILE [FILE]"};
  return cat("texel", command.name.empty() ? "" : " ", command.name,
             files[static_cast<size_t>(command.file)]);
}

std::string usageOf(const Command &command) {
  return cat(headOf(command), command.file == FileUse::None ? "" : " [inputs] [choices]",
             command.options.empty() ? "" : " [options]");
}

std::string explanationOf(const WorkaroundInfo &info) {
  return cat(driversOf(info.id), " ", info.fault, ". Instead: ", info.remedy, ".");
}

std::string troff(std::string_view text) {
  std::string escaped = "\\&";
  for (char c : text)
    escaped += c == '-'    ? "\\-"
               : c == '\\' ? "\\e"
               : c == '\'' ? "\\(aq"
               : c == '`'  ? "\\(ga"
                           : std::string(1, c);
  return escaped + "\n";
}

std::string troffOptions(const std::vector<Option> &options) {
  std::string text;
  for (const Option &option : options)
    text += cat(".TP\n.B ", troff(termOf(option)), troff(option.help));
  return text;
}

} // namespace

std::string overview() {
  constexpr size_t column = 24;
  std::string text = cat("Texel: ", kTagline, ".\n\n", colored(Color::Bold, "Commands"), "\n");
  for (const Command &command : commands())
    text += entry(headOf(command), command.summary, column);
  text += cat("\n", wrapped(kFiles, 0), "The exit status is ", kStatuses, "\n\n",
              colored(Color::Bold, "To start"), "\n");
  text += entry("texel", "opens the studio on an example", column);
  text += entry("texel examples", "lists the built-in kernels", column);
  text += entry("texel run --help", "describes a command, with its inputs and choices", column);
  return text + entry("texel --version", "prints the version", column);
}

std::string helpOf(const Command &command) {
  std::string text = cat("Usage: ", usageOf(command), "\n\n", wrapped(command.description, 0));
  if (command.file != FileUse::None)
    text += wrapped(kFiles, 0);
  for (const OptionGroup &group : optionsOf(command)) {
    if (!group.options.empty())
      text += cat("\n", colored(Color::Bold, group.title), "\n");
    for (const Option &option : group.options)
      text += entry(termOf(option), option.help, kHelpColumn);
  }
  if (command.file != FileUse::None)
    text += "\n`texel help --workarounds` lists the work-arounds.\n";
  if (!command.examples.empty())
    text += cat("\n", colored(Color::Bold, "Examples"), "\n  ", join(command.examples, "\n  "), "\n");
  return text;
}

std::string workaroundsHelp() {
  constexpr size_t column = 24;
  std::string text =
      wrapped("The names that --workarounds takes after + or -, each with the drivers that need it.", 0);
  for (const WorkaroundInfo &info : allWorkarounds())
    text += entry(info.name, explanationOf(info), column);
  return text;
}

std::string manPage() {
  std::string text =
      cat(".TH TEXEL 1 \"\" \"Texel " TEXEL_VERSION "\" \"User Commands\"\n.SH NAME\ntexel \\- ", kTagline,
          "\n.SH SYNOPSIS\n.nf\n");
  for (const Command &command : commands())
    text += troff(usageOf(command));
  text += cat(".fi\n.SH DESCRIPTION\nTexel compiles MLIR kernels to SPIR-V, and runs them with Vulkan.\n",
              troff(kFiles), ".SH COMMANDS\n");
  for (const Command &command : commands())
    text += cat(".SS ", troff(headOf(command)), troff(command.description), troffOptions(command.options));
  text += cat(".SH INPUTS\n", troffOptions(inputOptions().options), ".SH CHOICES\n",
              troffOptions(choiceOptions().options), ".SH WORK-AROUNDS\n");
  for (const WorkaroundInfo &info : allWorkarounds())
    text += troffOptions({{info.name, "", explanationOf(info)}});
  text += cat(".SH EXIT STATUS\n", troff(kStatuses), ".SH EXAMPLES\n.nf\n");
  for (const Command &command : commands())
    for (std::string_view example : command.examples)
      text += troff(example);
  return text + ".fi\n";
}

} // namespace texel::cli
