#include "app/cli/Destinations.h"
#include "app/cli/Session.h"
#include "app/model/export/Interface.h"
#include "app/model/machine/MachineCode.h"
#include "compiler/core/support/Files.h"

#include <filesystem>
#include <unistd.h>

namespace texel::cli {
namespace {

const std::string kEmissions = cat("spirv|", join(spellings(Language{}), "|"), "|interface|isa");
const Option kEmit = {"--emit", kEmissions, "What to write (default spvasm)"};
constexpr Option kOutput = {
    "-o", "OUT", "The file to write (default: standard output). A folder gets a file for each kernel"};
constexpr Option kJson = {"--json", "", "The same as --emit interface"};

/// What `--emit` asks for.
struct Emission {
  std::string name;
  /// None for the binary, the interface and machine code.
  std::optional<Language> language;

  bool isBinary() const { return name == "spirv"; }
  bool isInterface() const { return name == "interface"; }
  bool isMachineCode() const { return name == "isa"; }
  std::string_view extension() const {
    return language ? infoOf(*language).extension : isBinary() ? "spv" : "s";
  }
};

Emission emissionOf(const Invocation &invocation) {
  std::string name = invocation.value(kEmit).value_or(invocation.has(kJson) ? "interface" : "spvasm");
  Emission emission{name, fromName<Language>(name)};
  if (std::ranges::count(split(kEmit.value, '|'), name) == 0)
    throw Error(cat("--emit: '", name, "' is not known; use one of ", join(split(kEmit.value, '|'), ", ")));
  return emission;
}

struct Compiled {
  CompileRequest request;
  Program program;
  /// What is to be written of each kernel.
  ProgramCode code;
};

Compiled compileFor(const Emission &emission, const Invocation &invocation) {
  CompilerProcess compiler;
  Compiled compiled{requestWithoutRun(compiler, invocation, invocation.choices())};
  if (emission.isMachineCode()) {
    MachineCode machine = compileForGpu(
        compiler, {compiled.request, compiler.describe(invocation.source(), invocation.choices()),
                   kDesktopTarget, invocation.value(kDeviceOption).value_or("")});
    return {std::move(compiled.request), std::move(machine.program), std::move(machine.code)};
  }
  if (emission.language)
    compiled.request.listings = {*emission.language};
  const Program &program = compiled.program = compiler.compile(compiled.request);
  compiled.code = emission.language ? codeOf(program, *emission.language) : outlineOf(program);
  for (size_t i = 0; i < program.kernels.size() && emission.isBinary(); ++i)
    compiled.code[i].listing.text = asText(program.kernels[i].shader.spirv);
  return compiled;
}

/// Throws for a kernel that the language cannot express.
void requireCode(const Compiled &compiled) {
  for (size_t i = 0; i < compiled.code.size(); ++i)
    if (const std::string &error = compiled.code[i].listing.error; !error.empty())
      throw Error(compiled.program.kernels[i].signature.location, error);
}

std::string wholeCode(const Compiled &compiled, const Emission &emission) {
  const Program &program = compiled.program;
  if (emission.isInterface())
    return interfaceJson(program, compiled.request.target, compiled.request.choices);
  if (program.kernels.empty())
    throw Error(program.signature.location, "this pipeline launches no kernel, so there is no code");
  if (emission.isBinary() && program.kernels.size() > 1)
    throw Error(program.signature.location, cat("this pipeline has ", program.kernels.size(),
                                                " kernels, and a SPIR-V file holds one; pass ",
                                                "-o FOLDER/ for a file each, or --kernel NAME"));
  return joinCode(compiled.code, emission.language ? infoOf(*emission.language).syntax : Syntax::Machine);
}

int run(const Invocation &invocation) {
  Emission emission = emissionOf(invocation);
  std::string output = invocation.value(kOutput).value_or("-");
  if (emission.isBinary() && output == "-" && isatty(STDOUT_FILENO) != 0)
    throw Error("--emit spirv is binary; pass -o FILE.spv, or use --emit spvasm to read it");

  Compiled compiled = compileFor(emission, invocation);
  reportNotes(compiled.program, invocation);
  requireCode(compiled);
  if (output == "-") {
    print(wholeCode(compiled, emission));
    return kSuccess;
  }
  std::error_code absent;
  bool toFolder = output.ends_with('/') || std::filesystem::is_directory(output, absent);
  std::string folder = output.ends_with('/') ? output : output + "/";
  std::vector<std::pair<std::string, std::string>> files;
  if (toFolder && !emission.isInterface()) {
    for (const KernelCode &kernel : compiled.code)
      files.emplace_back(cat(folder, kernel.name, ".", emission.extension()), kernel.listing.text);
  } else {
    files.emplace_back(toFolder ? folder + "interface.json" : output, wholeCode(compiled, emission));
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
          "writes SPIR-V, GLSL (ES), HLSL, MSL, machine code or the interface",
          "Compiles a kernel or a pipeline. Only machine code needs a Vulkan driver: the present device's, "
          "or with --gpu Mesa's for AMD, which needs no such GPU. The default target is desktop. The "
          "inputs matter only to --specialize. What the compiler decided goes to standard error, as notes.",
          FileUse::Required,
          {kEmit,
           kOutput,
           kJson,
           {kDeviceOption.name, kDeviceOption.value,
            "The device that --target device and --emit isa mean, without --gpu"},
           kQuietOption,
           kVerboseOption},
          {"texel compile blur.mlir --emit glsl --mode src=read",
           "texel compile blur.mlir --target android-2022 --emit spirv -o blur.spv",
           "texel compile blur.mlir --emit isa --gpu navi21"},
          run};
}

} // namespace texel::cli
