#include "compiler/frontend/Shaders.h"

#include "compiler/import/Import.h"

namespace texel {
namespace {

Location locationAt(MLIRContext *context, const SourceLocation &place) {
  return FileLineColLoc::get(context, place.file, place.line, place.column);
}

/// Where the shader has no place for a line, it stays that of the imported text.
SourceLocation placeOf(const ImportedShader &shader, const SourceLocation &inText) {
  return inText.line - 1 < shader.places.size() && shader.places[inText.line - 1].line != 0
             ? shader.places[inText.line - 1]
             : inText;
}

void relocate(ModuleOp module, const ImportedShader &shader) {
  auto moved = [&](Location location) {
    return locationAt(module.getContext(), placeOf(shader, locate(location)));
  };
  module->walk([&](Operation *op) {
    op->setLoc(moved(op->getLoc()));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(moved(argument.getLoc()));
  });
}

} // namespace

OwningOpRef<ModuleOp> readShader(Workspace &workspace, const Source &source, const Choices &choices) {
  ImportedShader shader = importShader(source, choices);
  OwningOpRef<ModuleOp> module;
  try {
    module = workspace.parse({source.name + " (imported)", shader.text});
  } catch (const Error &error) {
    const Diagnostic &first = error.diagnostics().front();
    throw Error(placeOf(shader, first.location), "this cannot be imported: " + first.message);
  }
  relocate(*module, shader);
  for (auto &[value, name] : workspace.names())
    if (shader.numbered.contains(name))
      name.erase(name.rfind('_'));
  for (const Diagnostic &warning : shader.warnings)
    emitWarning(locationAt(workspace.context(), warning.location), warning.message);
  return module;
}

void warnOfForeignChoices(ModuleOp module, const Source &source, const Choices &choices) {
  auto warn = [&](bool isGiven, StringRef flag, StringRef what) {
    if (isGiven)
      emitWarning(module.getLoc()) << flag << " is ignored: it counts only for " << what;
  };
  SourceLanguage language = languageOf(source);
  warn(language != SourceLanguage::Glsl && !choices.defines.empty(), "-D", "GLSL");
  warn(language != SourceLanguage::Glsl && !choices.includeFolders.empty(), "-I", "GLSL");
  warn(language == SourceLanguage::Mlir && !choices.samplers.empty(), "--sampler",
       "a shader; a kernel's types have their filters and edges");
  warn(language != SourceLanguage::Mlir && choices.part != 0, "--module", "MLIR");
}

} // namespace texel
