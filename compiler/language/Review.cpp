#include "compiler/language/Review.h"

#include "compiler/core/support/Modules.h"
#include "compiler/driver/Compiler.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Read.h"
#include "compiler/target/Targets.h"

namespace texel::language {
namespace {

/// The one that a command would take, or else every kernel.
std::vector<std::string> entryNames(const Source &source, const Choices &choices) {
  Workspace workspace;
  OwningOpRef<ModuleOp> module = readModule(workspace, source, choices);
  std::vector<std::string> names;
  if (failed(selectEntry(*module, choices.kernel)))
    for (FunctionOpInterface entry : entriesOf(*module))
      names.push_back(entry.getName().str());
  return names.empty() ? std::vector{choices.kernel} : names;
}

/// The module that the choices name; else the whole file if that parses, and else each of its modules.
std::vector<uint32_t> partsToReview(const Source &source, const Choices &choices) {
  auto count = static_cast<uint32_t>(splitModules(source.text).size());
  try {
    if (Workspace workspace; count > 1 && choices.part == 0)
      readModule(workspace, source, choices);
    return {choices.part};
  } catch (const Error &) {
    auto all = llvm::seq_inclusive(1U, count);
    return {all.begin(), all.end()};
  }
}

Program lower(const Source &source, const Choices &choices) {
  std::optional<Target> own = describe(source, choices).target;
  bool named = !choices.target.empty();
  Target target = own && !named ? *own : targetNamed(named ? choices.target : "desktop");
  return compile({source, choices, withCapabilities(std::move(target), choices.capabilities)});
}

} // namespace

std::vector<std::vector<Diagnostic>> review(const Source &source, const std::string &flags) {
  std::vector<std::vector<Diagnostic>> remarks;
  auto add = [&](std::vector<Diagnostic> remark) {
    if (!llvm::is_contained(remarks, remark))
      remarks.push_back(std::move(remark));
  };
  auto guarded = [&](auto job) {
    try {
      job();
    } catch (const Error &error) {
      const std::vector<Diagnostic> &all = error.diagnostics();
      for (auto first = all.begin(); first != all.end();) {
        auto end = std::find_if(first + 1, all.end(),
                                [](const Diagnostic &next) { return next.severity != Severity::Note; });
        add(std::vector<Diagnostic>(first, end));
        first = end;
      }
    }
  };
  auto reviewModule = [&](Choices choices) {
    for (const std::string &name : entryNames(source, choices))
      guarded([&] {
        choices.kernel = name;
        Program program = lower(source, choices);
        for (const Diagnostic &warning : program.warnings)
          add({warning});
        for (const Kernel &kernel : program.kernels)
          for (const Note &note : kernel.notes)
            add({{Severity::Note, note.location.line != 0 ? note.location : kernel.signature.location,
                  note.message}});
      });
  };
  guarded([&] {
    Choices choices = parseChoices(flags);
    for (uint32_t part : partsToReview(source, choices)) {
      choices.part = part;
      guarded([&] { reviewModule(choices); });
    }
  });
  return remarks;
}

} // namespace texel::language
