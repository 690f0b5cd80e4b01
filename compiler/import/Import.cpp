#include "compiler/import/Import.h"

#include "compiler/core/support/Files.h"
#include "compiler/import/Print.h"
#include "compiler/import/glsl/Lines.h"
#include "compiler/import/glsl/Shadertoy.h"
#include "compiler/import/raise/Raise.h"

#include <filesystem>

namespace texel {
namespace {

using namespace importer;

void refuseOtherStages(const Source &source) {
  static const std::map<std::string, std::string> kStages = {
      {"vert", "vertex"},       {"frag", "fragment"},     {"geom", "geometry"},     {"tesc", "tessellation"},
      {"tese", "tessellation"}, {"mesh", "mesh"},         {"task", "task"},         {"rgen", "ray tracing"},
      {"rint", "ray tracing"},  {"rahit", "ray tracing"}, {"rchit", "ray tracing"}, {"rmiss", "ray tracing"},
      {"rcall", "ray tracing"}};
  auto stage = kStages.find(extensionOf(source.name));
  if (stage == kStages.end())
    return;
  SourceLocation place = Lines(source).find("main");
  throw Error(place.line != 0 ? place : SourceLocation{source.name, 1, 1},
              cat("this is a ", stage->second,
                  " shader; only compute shaders and a Shadertoy-style 'mainImage' can be imported"));
}

/// Blanks a line that starts with `directive`, and keeps all else in its place.
void blankLine(std::string &text, std::string_view code, std::string_view directive) {
  if (size_t at = code.find(directive); at != std::string_view::npos) {
    size_t count = std::min(code.find('\n', at), code.size()) - at;
    text.replace(at, count, count, ' ');
  }
}

std::string kernelNameFor(const Source &source) {
  std::string name = std::filesystem::path(source.name).filename().string();
  name = identifierFrom(name.substr(0, name.find_first_of(".(")));
  return name.find_first_not_of('_') == std::string::npos || name == "main" ? "shader" : name;
}

class Importer {
public:
  Importer(const Source &source, const Choices &choices)
      : source_(source), choices_(choices), options_{kernelNameFor(source)} {}

  ImportedShader run() {
    try {
      module_.emplace(languageOf(source_) == SourceLanguage::Spirv ? validWordsOf(source_.text) : fromGlsl());
      for (const Refusal &warning : raiseShader(*module_, choices_, options_, draft_, shader_))
        shader_.warnings.push_back({Severity::Warning, locate(warning.place, warning.about), warning.what()});
      write();
    } catch (const Refusal &refusal) {
      throw Error(locate(refusal.place, refusal.about), refusal.what());
    } catch (const std::out_of_range &) {
      // The validator lets some misuses of types through.
      throw Error(locate({}), "this SPIR-V is damaged: an instruction does not fit its operands");
    }
    return std::move(shader_);
  }

  /// The shader itself, then those that it includes.
  std::vector<Source> files;

private:
  std::vector<uint32_t> fromGlsl() {
    Source clean = {source_.name, normalizeText(source_.text)};
    std::string code = withoutComments(clean.text);
    // Godot's mark of the stage.
    blankLine(clean.text, code, "#[compute]");
    Wrapper wrapper;
    if (isShadertoy(code)) {
      blankLine(clean.text, code, "#version");
      wrapper = shadertoyWrapper(code);
      options_.attributes = shadertoyFeeds();
      entry_ = "mainImage";
    } else {
      refuseOtherStages(clean);
    }
    CompiledGlsl compiled = compileGlsl(clean, choices_, wrapper);
    options_.constants = std::move(compiled.constants);
    options_.uniforms = std::move(compiled.uniforms);
    shader_.warnings = std::move(compiled.warnings);
    files = std::move(compiled.files);
    for (const Source &file : files) {
      lines_.emplace_back(file);
      if (&file != &files.front())
        shader_.includes.push_back(file.name);
    }
    return std::move(compiled.words);
  }

  /// By its place; else by a name that it declares; else the entry point's.
  SourceLocation locate(Place place, std::string_view name = {}) const {
    std::string file = place.line != 0 && module_ ? (*module_)[place.file].textAt(0) : "";
    if (lines_.empty())
      return file.empty() ? SourceLocation{source_.name}
                          : SourceLocation{file, place.line, std::max(place.column, 1U)};
    if (std::optional<size_t> position = parseNumber<size_t>(file); position && position < lines_.size())
      return lines_[*position].locate(place.line);
    for (std::string_view word : {name, entry_})
      for (const Lines &lines : lines_)
        if (SourceLocation found = lines.find(word); found.line != 0)
          return found;
    return {source_.name, 1, 1};
  }

  void write() {
    Printed printed = print(draft_);
    SourceLocation entry = locate({});
    for (const PrintedLine &line : printed.lines) {
      shader_.text.append(line.text) += '\n';
      shader_.places.push_back(
          line.place.line == 0 && line.declares.empty() ? entry : locate(line.place, line.declares));
    }
    shader_.numbered = std::move(printed.numbered);
  }

  const Source &source_;
  const Choices &choices_;
  RaiseOptions options_;
  std::string_view entry_ = "main";
  std::vector<Lines> lines_;
  std::optional<Module> module_;
  Draft draft_;
  ImportedShader shader_;
};

bool isUnchanged(const Source &file) {
  try {
    return readInclude(file.name) == file.text;
  } catch (const Error &) {
    return false;
  }
}

} // namespace

ImportedShader importShader(const Source &source, const Choices &choices) {
  struct Last {
    Source source;
    Choices choices;
    std::vector<Source> files;
    ImportedShader shader;
  };
  thread_local std::optional<Last> last;
  Choices heeded = {.kernel = choices.kernel,
                    .includeFolders = choices.includeFolders,
                    .defines = choices.defines,
                    .samplers = choices.samplers,
                    .constants = choices.constants};
  if (!last || last->source != source || last->choices != heeded ||
      !std::all_of(last->files.begin() + (last->files.empty() ? 0 : 1), last->files.end(), isUnchanged)) {
    Importer importer(source, heeded);
    ImportedShader shader = importer.run();
    last = {source, heeded, std::move(importer.files), std::move(shader)};
  }
  return last->shader;
}

} // namespace texel
