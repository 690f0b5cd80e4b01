#include "app/model/diff/Listings.h"

#include <algorithm>
#include <cctype>

namespace texel {
namespace {

struct PassRun {
  PassName pass;
  /// What the IR then is.
  const Stage *stage = nullptr;
};

std::vector<PassRun> runsOf(const Kernel &kernel) {
  std::vector<PassRun> runs;
  std::map<std::string, int> counts;
  auto numbered = [&](const std::string &pass) {
    return ++counts[pass] == 1 ? pass : cat(pass, '#', counts[pass]);
  };
  for (const Stage &stage : kernel.stages) {
    runs.push_back({{numbered(stage.pass), true}, &stage});
    for (const std::string &pass : stage.idlePasses)
      runs.push_back({{numbered(pass), false}, &stage});
  }
  return runs;
}

} // namespace

std::vector<std::string> kernelNames(const Program &program) {
  std::vector<std::string> names;
  for (const Kernel &kernel : program.kernels) {
    std::string stem = kernel.signature.name;
    std::ranges::replace_if(stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem.front())) != 0)
      stem.insert(0, "kernel_");
    std::string name = stem;
    for (int copy = 2; std::ranges::count(names, name) != 0; ++copy)
      name = cat(stem, "_", copy);
    names.push_back(std::move(name));
  }
  return names;
}

ProgramCode outlineOf(const Program &program) {
  ProgramCode code;
  for (std::string &name : kernelNames(program)) {
    const Kernel &kernel = program.kernels[code.size()];
    code.push_back(
        {std::move(name), kernel.parts.empty() ? std::vector{kernel.signature.name} : kernel.parts});
  }
  return code;
}

ProgramCode codeOf(const Program &program, Language language) {
  ProgramCode code = outlineOf(program);
  for (size_t i = 0; i < code.size(); ++i) {
    auto found = program.kernels[i].listings.find(language);
    if (found == program.kernels[i].listings.end())
      continue;
    Listing &listing = code[i].listing = found->second;
    for (const std::string &line : linesOf(listing.error))
      listing.text += cat(infoOf(language).comment(), line, '\n');
  }
  return code;
}

std::string joinCode(const ProgramCode &code, Syntax syntax) {
  std::string_view comment = syntax == Syntax::Spirv || syntax == Syntax::Machine ? "; " : "// ";
  std::string text;
  for (const KernelCode &kernel : code) {
    if (code.size() > 1)
      text += cat(text.empty() ? "" : "\n", comment, "kernel ", kernel.name, "\n");
    text += kernel.listing.text;
  }
  return text;
}

size_t linesBefore(const ProgramCode &code, size_t kernel) {
  size_t lines = code.size() > 1 ? 1 : 0;
  for (const KernelCode &earlier : std::span(code).first(kernel))
    lines += std::ranges::count(earlier.listing.text, '\n') + 2;
  return lines;
}

std::vector<std::string> linesOf(std::string_view text) {
  if (text.empty())
    return {};
  text.remove_suffix(text.ends_with('\n') ? 1 : 0);
  std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

std::vector<PassName> passesOf(const std::vector<const Kernel *> &kernels) {
  std::vector<PassName> passes;
  for (const Kernel *kernel : kernels)
    for (PassRun &run : runsOf(*kernel)) {
      auto known = std::ranges::find(passes, run.pass.name, &PassName::name);
      if (known == passes.end())
        passes.push_back(std::move(run.pass));
      else
        known->changedIr = known->changedIr || run.pass.changedIr;
    }
  return passes;
}

std::vector<PassName> passesOf(const Program &a, const Program &b) {
  std::vector<const Kernel *> kernels;
  for (const Program *program : {&b, &a})
    for (const Kernel &kernel : program->kernels)
      kernels.push_back(&kernel);
  return passesOf(kernels);
}

ProgramCode irAfter(const Program &program, std::string_view pass) {
  ProgramCode code = outlineOf(program);
  for (size_t i = 0; i < code.size(); ++i)
    for (const PassRun &run : runsOf(program.kernels[i]))
      if (run.pass.name == pass)
        code[i].listing = {run.stage->ir, run.stage->sourceLines};
  return code;
}

} // namespace texel
