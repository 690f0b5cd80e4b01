#include "compiler/import/glsl/Glslang.h"

#include "compiler/core/support/Files.h"
#include "compiler/import/glsl/Lines.h"

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <filesystem>
#include <regex>

namespace texel::importer {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultVersion = 450;
constexpr size_t kMaxIncludeDepth = 64;
constexpr size_t kMaxIncludedBytes = 16U << 20U;
constexpr size_t kMaxErrors = 8;
constexpr std::string_view kIgnoredInitialiser = "Ignoring initializer for uniform";

/// glslang knows each file by its position in the list, so that no path can upset its messages.
class Includer : public glslang::TShader::Includer {
public:
  Includer(std::vector<Source> &files, const std::vector<std::string> &folders)
      : files_(files), folders_(folders) {}

  IncludeResult *includeLocal(const char *name, const char *includer, size_t depth) override {
    size_t from = std::min(parseNumber<size_t>(includer).value_or(0), files_.size() - 1);
    std::optional<fs::path> beside = existing(fs::path(files_[from].name).parent_path() / name);
    return beside ? open(*beside, depth) : includeSystem(name, includer, depth);
  }

  IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
    std::vector<fs::path> folders(folders_.begin(), folders_.end());
    folders.push_back(fs::path(files_[0].name).parent_path());
    for (const fs::path &folder : folders)
      if (std::optional<fs::path> path = existing(folder / name))
        return open(*path, depth);
    return result("", "no such file is beside the shader, or in a folder that -I names:");
  }

  void releaseInclude(IncludeResult *) override {}

private:
  static std::optional<fs::path> existing(const fs::path &path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent) ? std::optional(path.lexically_normal()) : std::nullopt;
  }

  IncludeResult *result(const std::string &name, std::string text) {
    const std::string &kept = texts_.emplace_back(std::move(text));
    return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
  }

  IncludeResult *open(const fs::path &path, size_t depth) {
    if (depth > kMaxIncludeDepth || bytes_ > kMaxIncludedBytes)
      return result("", "the includes have no end; put a guard or #pragma once in");
    size_t position = std::ranges::find(files_, path.string(), &Source::name) - files_.begin();
    bool isNew = position == files_.size();
    try {
      if (isNew)
        files_.push_back({path.string(), readInclude(path.string())});
    } catch (const Error &error) {
      return result("", error.diagnostics().front().message + ":");
    }
    const std::string &text = files_[position].text;
    bytes_ += text.size();
    bool skips = !isNew && withoutComments(text).find("#pragma once") != std::string::npos;
    return result(cat(position), skips ? "" : text);
  }

  std::vector<Source> &files_;
  const std::vector<std::string> &folders_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
  size_t bytes_ = 0;
};

/// Whether a message is about what Texel does on purpose, or only follows from another.
bool isNoise(std::string_view message) {
  constexpr std::string_view kNoise[] = {"compilation terminated", "compilation errors", kIgnoredInitialiser,
                                         "for uniform location",   "'#pragma once'",     "forced to be",
                                         "all default precisions", "missing #endif",     "#version:"};
  return std::ranges::any_of(
      kNoise, [&](std::string_view noise) { return message.find(noise) != std::string::npos; });
}

std::string reworded(const std::string &word, std::string text) {
  constexpr std::string_view kOfOtherStages[] = {
      "gl_FragCoord", "gl_FragColor", "gl_Position", "gl_VertexIndex", "dFdx", "dFdy", "fwidth", "discard"};
  if (std::ranges::count(kOfOtherStages, word) != 0)
    return cat("'", word, "' belongs to another stage; only compute shaders can be imported");
  if (text.starts_with("Missing entry point"))
    return "this has no 'void main()', and no Shadertoy-style 'mainImage'; open the shader that includes it";
  if (size_t name = text.find(" for header name"); name != std::string::npos)
    text.erase(name, text.find(':', name) + 1 - name);
  return word.empty() ? text : cat("'", word, "': ", text);
}

std::vector<Diagnostic> diagnosticsIn(std::string_view log, const std::vector<Source> &files) {
  constexpr size_t kMaxLine = 1000;
  static const std::regex kMessage(
      R"((ERROR|WARNING): (?:Linking \w+ stage: )?(?:(\w+):(\d+): )?(?:'(.*?)' : )? *(.*?) *)");
  std::vector<Diagnostic> diagnostics;
  for (std::string_view line : split(log, '\n')) {
    std::smatch parts;
    std::string text(line.substr(0, kMaxLine));
    if (isNoise(text) || !std::regex_match(text, parts, kMessage))
      continue;
    const Source &file = files[std::min(parseNumber<size_t>(parts.str(2)).value_or(0), files.size() - 1)];
    SourceLocation place = Lines(file).locate(parseNumber<uint32_t>(parts.str(3)).value_or(1), parts.str(4));
    // A first mistake in a line upsets the rest of it.
    if (diagnostics.empty() || diagnostics.back().location.line != place.line ||
        diagnostics.back().severity != Severity::Error)
      diagnostics.push_back(
          {parts[1] == "ERROR" ? Severity::Error : Severity::Warning, place, reworded(parts[4], parts[5])});
    if (diagnostics.size() == kMaxErrors)
      break;
  }
  return diagnostics;
}

[[noreturn]] void fail(std::string_view log, const std::vector<Source> &files) {
  std::vector<Diagnostic> errors = diagnosticsIn(log, files);
  // What an unknown extension adds can only be a syntax error.
  for (Diagnostic &each : errors)
    if (each.message.find("extension not supported") != std::string::npos &&
        errors.back().message.starts_with("syntax error"))
      each.severity = Severity::Error;
  std::erase_if(errors, [](const Diagnostic &diagnostic) { return diagnostic.severity != Severity::Error; });
  if (errors.empty())
    errors.push_back({Severity::Error, {files[0].name, 1, 1}, std::string(log.substr(0, log.find('\n')))});
  throw Error(std::move(errors));
}

/// One parse of a shader.
class Parse {
public:
  Parse(std::vector<Source> &files, const Choices &choices, const Wrapper &wrapper, bool forVulkan)
      : includer_(files, choices.includeFolders),
        texts_{wrapper.before, files[0].text + "\n", wrapper.after} {
    [[maybe_unused]] static const bool kStarted = glslang::InitializeProcess();
    preamble_ = "#extension GL_GOOGLE_include_directive : enable\n";
    for (const auto &[name, value] : choices.defines)
      preamble_ += cat("#define ", name, " ", value, "\n");
    size_t first = wrapper.before.empty() ? 1 : 0;
    for (size_t i = 0; i < texts_.size(); ++i) {
      starts_[i] = texts_[i].data();
      lengths_[i] = static_cast<int>(texts_[i].size());
    }
    shader.setStringsWithLengthsAndNames(&starts_[first], &lengths_[first], &kNames[first],
                                         first == 0 ? 3 : 1);
    shader.setPreamble(preamble_.c_str());
    if (forVulkan) {
      shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
      shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
      shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
      shader.setEnvInputVulkanRulesRelaxed();
      shader.setGlobalUniformBlockName("uniforms");
      shader.setAtomicCounterBlockName("counters");
      shader.setAutoMapBindings(true);
      shader.setAutoMapLocations(true);
    }
    // The device's limits are checked later, by name.
    TBuiltInResource limits = *GetDefaultResources();
    limits.maxComputeWorkGroupSizeZ = limits.maxComputeWorkGroupSizeX;
    limits.maxAtomicCounterBindings = limits.maxCombinedTextureImageUnits;
    succeeded = shader.parse(&limits, kDefaultVersion, false, forVulkan ? kRules : EShMsgDefault, includer_);
  }

  static constexpr auto kRules =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo);

private:
  static constexpr std::array<const char *, 3> kNames = {"texel", "0", "texel"};

  Includer includer_;
  std::array<std::string, 3> texts_;
  std::array<const char *, 3> starts_{};
  std::array<int, 3> lengths_{};
  std::string preamble_;

public:
  glslang::TShader shader{EShLangCompute};
  bool succeeded = false;
};

double numberOf(const glslang::TConstUnion &lane) {
  switch (lane.getType()) {
  case glslang::EbtInt:
    return lane.getIConst();
  case glslang::EbtUint:
    return lane.getUConst();
  case glslang::EbtBool:
    return lane.getBConst() ? 1 : 0;
  default:
    return static_cast<float>(lane.getDConst());
  }
}

InitialValues valuesOfGlobals(const glslang::TShader &shader, glslang::TStorageQualifier storage) {
  InitialValues values;
  for (TIntermNode *node : shader.getIntermediate()->findLinkerObjects()->getSequence())
    if (const glslang::TIntermSymbol *symbol = node->getAsSymbolNode();
        symbol && symbol->getQualifier().storage == storage)
      for (int lane = 0; lane < symbol->getConstArray().size(); ++lane)
        values[symbol->getName().c_str()].push_back(numberOf(symbol->getConstArray()[lane]));
  return values;
}

} // namespace

std::string readInclude(const std::string &path) { return normalizeText(readFile(path, kMaxIncludedBytes)); }

CompiledGlsl compileGlsl(const Source &source, const Choices &choices, const Wrapper &wrapper) {
  CompiledGlsl compiled = {.files = {source}};
  bool hasInitialisers = false;
  {
    Parse parse(compiled.files, choices, wrapper, true);
    std::string log = parse.shader.getInfoLog();
    if (!parse.succeeded)
      fail(log, compiled.files);
    compiled.constants = valuesOfGlobals(parse.shader, glslang::EvqConst);
    glslang::TProgram program;
    program.addShader(&parse.shader);
    if (!program.link(Parse::kRules) || !program.mapIO())
      fail(program.getInfoLog(), compiled.files);
    compiled.warnings = diagnosticsIn(log, compiled.files);
    hasInitialisers = log.find(kIgnoredInitialiser) != std::string::npos;
    glslang::SpvOptions options = {.generateDebugInfo = true};
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), compiled.words, &logger, &options);
  }
  if (!hasInitialisers)
    return compiled;
  // Only OpenGL's rules keep them.
  Parse parse(compiled.files, choices, wrapper, false);
  if (parse.succeeded)
    compiled.uniforms = valuesOfGlobals(parse.shader, glslang::EvqUniform);
  else
    compiled.warnings.push_back(
        {Severity::Warning, Lines(source).find("uniform"),
         "the initialisers of uniforms count only in a shader that OpenGL accepts; use --set"});
  return compiled;
}

std::string typeOfLastStatement(const Source &source) {
  std::vector<Source> files = {source};
  Parse parse(files, {}, {}, true);
  if (!parse.succeeded)
    fail(parse.shader.getInfoLog(), files);
  TIntermNode *node = parse.shader.getIntermediate()->getTreeRoot()->getAsAggregate()->getSequence().front();
  while (node->getAsAggregate() && !node->getAsAggregate()->getSequence().empty() &&
         (node->getAsAggregate()->getOp() == glslang::EOpFunction ||
          node->getAsAggregate()->getOp() == glslang::EOpSequence))
    node = node->getAsAggregate()->getSequence().back();
  static const std::map<glslang::TBasicType, std::pair<std::string, std::string>> kSpellings = {
      {glslang::EbtFloat, {"float", ""}},
      {glslang::EbtDouble, {"double", "d"}},
      {glslang::EbtFloat16, {"float16_t", "f16"}},
      {glslang::EbtBool, {"bool", "b"}},
      {glslang::EbtInt, {"int", "i"}},
      {glslang::EbtUint, {"uint", "u"}},
      {glslang::EbtInt8, {"int8_t", "i8"}},
      {glslang::EbtInt16, {"int16_t", "i16"}},
      {glslang::EbtInt64, {"int64_t", "i64"}}};
  const glslang::TIntermTyped *typed = node->getAsTyped();
  auto spelling = typed && !typed->isArray() ? kSpellings.find(typed->getBasicType()) : kSpellings.end();
  if (spelling == kSpellings.end())
    throw Error({source.name, 1, 1}, "this has no value that is a scalar, a vector or a matrix");
  const auto &[scalar, prefix] = spelling->second;
  return typed->isMatrix()   ? cat(prefix, "mat", typed->getMatrixCols(), "x", typed->getMatrixRows())
         : typed->isVector() ? cat(prefix, "vec", typed->getVectorSize())
                             : scalar;
}

} // namespace texel::importer
