#include "app/cli/Destinations.h"
#include "app/cli/Session.h"
#include "app/model/compare/CodeDiff.h"
#include "app/model/export/Interface.h"
#include "compiler/core/support/Files.h"

#include <filesystem>
#include <unistd.h>

namespace texel::cli {
namespace {

const std::string kEmissions = cat("spirv|", join(spellings(Language{}), "|"), "|interface");
const Option kEmit = {"--emit", kEmissions, "What to write (default spvasm)"};
constexpr Option kOutput = {
    "-o", "OUT", "The file to write (default: standard output). A folder gets a file for each kernel"};
constexpr Option kJson = {"--json", "", "The same as --emit interface"};

/// What `--emit` asks for.
struct Emission {
  std::string name;
  /// None for the binary and for the interface.
  std::optional<Language> language;

  bool isBinary() const { return name == "spirv"; }
  bool isInterface() const { return name == "interface"; }
  std::string_view extension() const { return language ? infoOf(*language).extension : "spv"; }
};

Emission emissionOf(const Invocation &invocation) {
  std::string name = invocation.value(kEmit).value_or(invocation.has(kJson) ? "interface" : "spvasm");
  Emission emission{name, fromName<Language>(name)};
  if (!emission.language && !emission.isBinary() && !emission.isInterface())
    throw Error(cat("--emit: '", name, "' is not known; use one of ", join(split(kEmit.value, '|'), ", ")));
  return emission;
}

std::string_view codeOf(const Kernel &kernel, const Emission &emission) {
  if (emission.isBinary())
    return asText(kernel.shader.spirv);
  const Listing &listing = kernel.listings.at(*emission.language);
  if (!listing.error.empty())
    throw Error(kernel.signature.location, listing.error);
  return listing.text;
}

std::string wholeCode(const Program &program, const Emission &emission) {
  if (program.kernels.empty())
    throw Error(program.signature.location, "this pipeline launches no kernel, so there is no code");
  // Throws for a kernel that the language cannot express.
  for (const Kernel &kernel : program.kernels)
    codeOf(kernel, emission);
  if (!emission.isBinary())
    return listingOf(program, *emission.language);
  if (program.kernels.size() > 1)
    throw Error(program.signature.location, cat("this pipeline has ", program.kernels.size(),
                                                " kernels, and a SPIR-V file holds one; pass ",
                                                "-o FOLDER/ for a file each, or --kernel NAME"));
  return std::string(codeOf(program.kernels.front(), emission));
}

int run(const Invocation &invocation) {
  Emission emission = emissionOf(invocation);
  std::string output = invocation.value(kOutput).value_or("-");
  if (emission.isBinary() && output == "-" && isatty(STDOUT_FILENO) != 0)
    throw Error("--emit spirv is binary; pass -o FILE.spv, or use --emit spvasm to read it");

  CompilerProcess compiler;
  CompileRequest request = requestWithoutRun(compiler, invocation, invocation.choices());
  if (emission.language)
    request.listings = {*emission.language};
  Program program = compiler.compile(request);
  reportNotes(program, invocation);

  auto whole = [&] {
    return emission.isInterface() ? interfaceJson(program, request.target, request.choices)
                                  : wholeCode(program, emission);
  };
  if (output == "-") {
    print(whole());
    return kSuccess;
  }
  std::error_code absent;
  bool toFolder = output.ends_with('/') || std::filesystem::is_directory(output, absent);
  std::string folder = output.ends_with('/') ? output : output + "/";
  std::vector<std::pair<std::string, std::string>> files;
  if (toFolder && !emission.isInterface()) {
    std::vector<std::string> names = kernelNames(program);
    for (size_t i = 0; i < names.size(); ++i)
      files.emplace_back(cat(folder, names[i], ".", emission.extension()),
                         codeOf(program.kernels[i], emission));
  } else {
    files.emplace_back(toFolder ? folder + "interface.json" : output, whole());
  }
  Destinations destinations(invocation);
  for (const auto &[path, contents] : files)
    destinations.claim("-o", path);
  if (toFolder)
    makeFolders(output);
  for (const auto &[path, contents] : files)
    writeFile(path, contents);
  if (!invocation.has(kEmit) && !toFolder && extensionOf(output) == "spv")
    sayOne({Severity::Warning, {output}, "this is SPIR-V as text; pass --emit spirv for the binary"});
  return kSuccess;
}

} // namespace

Command compileCommand() {
  return {"compile",
          "writes SPIR-V, GLSL, HLSL, MSL or the interface",
          "Compiles a kernel or a pipeline. It needs no Vulkan driver: the default target is desktop. The "
          "inputs matter only to --specialize. What the compiler decided goes to standard error, as notes.",
          FileUse::Required,
          {kEmit,
           kOutput,
           kJson,
           {kDeviceOption.name, kDeviceOption.value, "The device that --target device means"},
           kQuietOption,
           kVerboseOption},
          {"texel compile blur.mlir --emit glsl --mode src=read",
           "texel compile blur.mlir --target android-2022 --emit spirv -o blur.spv"},
          run};
}

} // namespace texel::cli
