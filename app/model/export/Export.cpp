#include "app/model/export/Export.h"

#include "app/model/diff/Listings.h"
#include "app/model/export/Interface.h"
#include "compiler/core/support/Embedded.h"
#include "compiler/core/support/Files.h"
#include "compiler/header/CppText.h"
#include "compiler/header/Header.h"

namespace texel {
namespace embedded {
EmbeddedFiles exportFiles();
}

namespace {

HeaderOptions headerOptions(const ExportRequest &request) {
  return {request.name, request.compiled.target, request.spec.grid};
}

/// Only for a mobile target does it matter that a kernel has no form in GLSL ES.
void addCode(Exported &exported, const Program &program, bool isMobile) {
  std::vector<std::string> names = kernelNames(program);
  for (size_t i = 0; i < names.size(); ++i) {
    const Kernel &kernel = program.kernels[i];
    exported.files.push_back({names[i] + ".spv", std::string(asText(kernel.shader.spirv))});
    for (Language language : shaderLanguages()) {
      const Listing &listing = kernel.listings.at(language);
      std::string path = cat(names[i], ".", infoOf(language).extension);
      if (listing.error.empty())
        exported.files.push_back({path, listing.text});
      else if (language != Language::Essl || isMobile)
        exported.warnings.push_back(
            {Severity::Warning, kernel.signature.location, cat(path, " is left out: ", listing.error)});
    }
    for (const Binding &binding : kernel.shader.bindings)
      if (binding.multisampled && binding.kind != BindingKind::StorageBuffer)
        exported.warnings.push_back(
            {Severity::Warning, kernel.signature.arguments[binding.argument].location,
             cat("the exported program cannot fill a multisampled image; to run it, export with --mode ",
                 kernel.signature.arguments[binding.argument].name, "=buffer")});
  }
}

std::string inputFile(const Program &program, const Argument &argument, const Contents &contents) {
  auto file = [&](uint32_t levels, const Bytes &bytes) {
    return cat("texel-bytes 1 ", levels, " (", join(shapeOf(contents), ", "), ")\n", asText(bytes));
  };
  const auto *image = std::get_if<Image>(&contents);
  if (!image)
    return file(1, std::get<Array>(contents).bytes);
  Format format = hostFormat(program, argument);
  return format == image->format ? file(image->levels, image->bytes)
                                 : file(image->levels, convertImage(*image, format).bytes);
}

/// Adds the inputs' files, and gives the flags that the program starts from, as C++.
std::string addDefaults(Exported &exported, const ExportRequest &request) {
  const Program &program = request.program;
  const Signature &signature = program.signature;
  std::vector<std::string> names = argumentNames(signature);
  std::string flags;
  auto flag = [&](std::string_view name, const std::string &value) {
    flags += cat("\n      \"", name, "\", ", value, ",");
  };
  for (const auto &[name, file] : request.spec.files) {
    uint32_t index = argumentNamed(signature, name, "--in");
    std::string path = cat("inputs/", names[index], ".bin");
    exported.files.push_back(
        {path, inputFile(program, signature.arguments[index], request.inputs->arguments[index])});
    flag("--in", cat(stringLiteral(name + "="), " EXPORT_FOLDER ", stringLiteral("/" + path)));
  }
  for (const auto &[name, size] : request.spec.sizes) {
    argumentNamed(signature, name, "--size");
    flag("--size", stringLiteral(cat(name, "=", join(size, "x"))));
  }
  for (const auto &[name, text] : request.spec.values)
    if (uint32_t index = argumentNamed(signature, name, "--set"); !program.specialized.contains(index))
      flag("--set",
           stringLiteral(cat(name, "=", valueToString(parseValue(signature.arguments[index], text)))));
  if (request.spec.grid)
    flag("--grid", stringLiteral(join(*request.spec.grid, "x")));
  return flags;
}

std::string fillIn(std::string_view form, const std::map<std::string_view, std::string> &values) {
  std::string text;
  std::vector<std::string_view> pieces = split(form, '@');
  for (size_t i = 0; i < pieces.size(); ++i)
    text += i % 2 == 0 ? pieces[i] : values.at(pieces[i]);
  return text;
}

void addProgram(Exported &exported, const ExportRequest &request) {
  std::string arguments;
  const Signature &signature = request.program.signature;
  for (size_t i = 0; i < signature.arguments.size() - request.program.host.yields.size(); ++i)
    if (signature.arguments[i].kind != ArgumentKind::Parameter)
      arguments += cat("memrefs[", i, "], ");
  bool grid = takesGrid(request.program, headerOptions(request));
  bool returns = !request.program.host.yields.empty();
  std::string run = cat("exported::run(host, ", arguments, "parameters", grid ? ", *grid" : "", ");");
  std::map<std::string_view, std::string> values = {
      {"NAME", headerName(request.name)},
      {"HEADER", request.name + ".hpp"},
      {"DEFAULTS", addDefaults(exported, request)},
      {"TAKES_GRID", grid ? "true" : "false"},
      {"RESULTS", returns ? "\n  ti::Memrefs results;" : ""},
      {"RUN", returns
                  ? cat("auto returned = ", run, "\n    results.assign(returned.begin(), returned.end());")
                  : run},
      {"RETURNING", returns ? ".returning(exported::kResults, results)" : ""}};
  for (const EmbeddedFile &file : embedded::exportFiles()) {
    if (file.name.ends_with(".in"))
      exported.files.push_back(
          {std::string(file.name.substr(0, file.name.size() - 3)), fillIn(file.contents, values)});
    else
      exported.files.push_back({cat("texel/", file.name), std::string(file.contents)});
  }
}

} // namespace

ExportedFile exportHeader(const ExportRequest &request) {
  Program program = request.program;
  for (const auto &[name, text] : request.spec.values) {
    Argument &parameter = program.signature.arguments[argumentNamed(program.signature, name, "--set")];
    if (parameter.kind != ArgumentKind::Parameter)
      throw Error(parameter.location, cat("--set: '", name, "' is a memref; give it --in or --size"));
    parameter.defaultValue = parseValue(parameter, text);
  }
  return {request.name + ".hpp", cppHeader(program, headerOptions(request))};
}

Exported exportAll(const ExportRequest &request) {
  Exported exported;
  addCode(exported, request.program, request.compiled.target.name.starts_with("android"));
  if (const std::vector<PrintSite> &prints = request.program.signature.prints; !prints.empty())
    exported.warnings.push_back(
        {Severity::Warning, prints.front().location,
         "an exported program prints nothing: it hands back the logs of the numbers"});
  exported.files.push_back(
      {"interface.json", interfaceJson(request.program, request.compiled.target, request.compiled.choices)});
  exported.files.push_back(exportHeader(request));
  addProgram(exported, request);
  return exported;
}

} // namespace texel
