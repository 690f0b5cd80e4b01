#include "app/cli/Destinations.h"
#include "app/cli/Session.h"
#include "app/model/export/ExportFolder.h"
#include "app/model/variant/HostEntry.h"
#include "compiler/header/Header.h"

namespace texel::cli {
namespace {

constexpr Option kOutput = {"-o", "DIR", "The folder to write to; it is made if need be"};
constexpr Option kName = {"--name", "NAME",
                          "Names the header and its namespace (default: the kernel's name)"};
constexpr Option kHeaderOnly = {"--header-only", "", "Write only NAME.hpp"};
constexpr Option kForce = {"--force", "",
                           "Also replace files that no export wrote, or that have been edited"};

/// Writes nothing unless all may be written.
void writeAll(const std::vector<ExportedFile> &files, ExportFolder folder, const Invocation &invocation) {
  Destinations destinations(invocation);
  std::vector<std::string> foreign;
  for (const ExportedFile &file : files) {
    destinations.claim("export", folder.pathOf(file));
    if (!invocation.has(kForce) && !folder.mayReplace(file))
      foreign.push_back(cat("'", folder.pathOf(file), "'"));
  }
  if (!foreign.empty())
    throw Error(
        cat("exporting would overwrite ", join(foreign, ", "),
            ", which Texel did not write, or which changed since; choose another folder, or pass --force"));
  folder.write(files);
  if (!invocation.has(kQuietOption))
    for (const ExportedFile &file : files)
      print(folder.pathOf(file) + "\n");
}

int run(const Invocation &invocation) {
  std::string folder = invocation.value(kOutput).value_or("");
  if (folder.empty())
    throw Error("export needs a folder; pass -o DIR");
  bool headerOnly = invocation.has(kHeaderOnly);

  CompilerProcess compiler;
  Description description = compiler.describe(invocation.source(), invocation.choices());
  requireInterface(description);
  CompileRequest request =
      requestWithoutRun(compiler, invocation, exportedEntry(description, invocation.choices()));
  if (!headerOnly)
    for (Language language : shaderLanguages())
      request.listings.insert(language);
  Program program = compiler.compile(request);
  reportNotes(program, invocation);

  ExportRequest exporting{program, request, invocation.inputs(),
                          invocation.value(kName).value_or(headerName(program.signature.name))};
  if (exporting.name.empty() || exporting.name.find_first_of("/\\\"\n\r") != std::string::npos)
    throw Error(
        cat("--name: '", exporting.name, "' cannot name a header; use letters, digits and underscores"));
  if (!headerOnly && !invocation.inputs().files.empty()) {
    ResolvedInputs resolved = resolveInputs(program.signature, invocation.inputs());
    say(resolved.notes, invocation);
    exporting.inputs = std::move(resolved.inputs);
  }
  Exported exported = headerOnly ? Exported{{exportHeader(exporting)}} : exportAll(exporting);
  say(exported.warnings, invocation);

  writeAll(exported.files, ExportFolder(folder), invocation);
  return kSuccess;
}

} // namespace

Command exportCommand() {
  return {
      "export",
      "writes the code, a C++ header and a program that runs it",
      "Writes each kernel as SPIR-V, GLSL, HLSL and MSL, the interface as JSON, a C++ header, and a small "
      "Vulkan program with its CMakeLists.txt. The program builds alone, takes .npy files, and gives the "
      "same pixels as texel run; inputs given here become its defaults. The default target is desktop.",
      FileUse::Required,
      {kOutput,
       kName,
       kHeaderOnly,
       kForce,
       {kDeviceOption.name, kDeviceOption.value, "The device that --target device means"},
       kQuietOption,
       kVerboseOption},
      {"texel export blur.mlir -o blur --in src=photo.jpg",
       "texel export bloom.mlir -o generated --header-only --target android-2022"},
      run};
}

} // namespace texel::cli
