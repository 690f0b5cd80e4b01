#include "app/model/jobs/Exporter.h"

#include "app/model/export/ExportFolder.h"
#include "app/model/page/DiffPage.h"
#include "app/model/variant/HostEntry.h"
#include "compiler/core/support/Files.h"
#include "compiler/header/Header.h"
#include "viewer/image/Save.h"

namespace texel {

void Exporter::start(const std::string &path, std::function<std::vector<std::string>(Errand::Tools &)> job) {
  // One that waits would be replaced by the next.
  errand_.finish();
  errand_.follow(
      [this, path, job = std::move(job)](Errand::Tools &tools) {
        tools.report([this, path, warnings = job(tools)] {
          notices_.resolve(Cause::Export);
          notices_.post(Severity::Note, cat("Saved ", path));
          for (const std::string &warning : warnings)
            notices_.post(Severity::Warning, warning);
        });
      },
      [this](const std::vector<Diagnostic> &errors) { notices_.post(errors.front(), Cause::Export); });
}

void Exporter::savePicture(const Picture &picture, const std::string &path) {
  start(path, [path, picture](Errand::Tools &) {
    checkSavePath(path, picture.argument);
    if (!picture.argument.encodes)
      return saveFile(path, picture.values ? *picture.values : picture.resource.download(), picture.argument);
    std::optional<Contents> source =
        picture.compressed ? std::optional(picture.compressed.download()) : std::nullopt;
    return saveEncoded(path, picture.resource.download(), picture.argument, source ? &*source : nullptr);
  });
}

void Exporter::exportCode(const std::string &folder) {
  start(folder, [folder, variant = session_.variant(), spec = session_.inputs](Errand::Tools &tools) mutable {
    variant.choices = exportedEntry(describeFixed(tools.compiler(), variant, spec), variant.choices);
    CompileRequest request =
        requestWithoutRun(tools.compiler(), variant, spec, [&] { return tools.runner().device().target(); });
    for (Language language : shaderLanguages())
      request.listings.insert(language);
    Program program = tools.compiler().compile(request);
    Exported exported = exportAll(
        {program, request, spec, headerName(program.signature.name),
         spec.files.empty() ? std::nullopt
                            : std::optional(resolveInputs(program.signature, spec, {true}).inputs)});
    ExportFolder destination(folder);
    for (const ExportedFile &file : exported.files)
      if (!destination.mayReplace(file))
        throw Error(cat("exporting would overwrite '", destination.pathOf(file),
                        "', which Texel did not write, or which changed since; choose another folder"));
    destination.write(exported.files);
    std::vector<std::string> warnings(exported.warnings.size());
    std::ranges::transform(exported.warnings, warnings.begin(), &Diagnostic::message);
    return warnings;
  });
}

void Exporter::exportDiff(const std::string &path) {
  DiffOptions options{.languages = {session_.language}, .stages = true, .valuesA = session_.pinnedValues};
  start(path, [path, options, a = *session_.pinned, b = session_.variant(),
               spec = session_.inputs](Errand::Tools &tools) {
    VariantDiff diff = diffVariants(tools.bench(), a, b, spec, options);
    std::vector<CodeComparison> views;
    views.reserve(diff.code.size());
    for (const auto &[language, code] : diff.code)
      views.push_back(code);
    writeFile(path, diffPage(diff, views, tools.runner().device().info().name));
    return std::vector<std::string>();
  });
}

} // namespace texel
