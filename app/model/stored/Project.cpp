#include "app/model/stored/Project.h"

#include "app/model/json/JsonWriter.h"
#include "app/model/stored/Examples.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/core/support/Encoding.h"
#include "compiler/core/support/Files.h"
#include "compiler/core/support/Flags.h"
#include "compiler/core/support/JsonNesting.h"
#include "compiler/target/Targets.h"
#include "viewer/image/Load.h"

#include <llvm/Support/JSON.h>

#include <filesystem>

namespace texel {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kProjectVersion = 1;
constexpr size_t kMaxSourceBytes = size_t{16} << 20U;

std::string readText(const std::string &path) {
  Source bytes = {path, readFile(path, kMaxSourceBytes)};
  if (languageOf(bytes) == SourceLanguage::Spirv)
    return std::move(bytes.text);
  std::string text = toUtf8(bytes.text);
  if (text.find('\0') != std::string::npos)
    throw Error(SourceLocation{path}, "this is not text, so it is neither a kernel nor a project; a picture "
                                      "goes in with --in NAME=FILE");
  return text;
}

/// Applies `move` to every path of a project.
template <class Move> void movePaths(Project &project, Move move) {
  if (!project.kernel.starts_with(kExamplePrefix))
    project.kernel = move(project.kernel);
  for (auto &[name, file] : project.inputs.files)
    if (!file.starts_with(kPatternPrefix))
      file = move(file);
  auto moveTarget = [&](Choices &choices) {
    if (std::string file = profileFileOf(choices.target); !file.empty())
      choices.target.replace(0, file.size(), move(file));
    for (std::string &folder : choices.includeFolders)
      folder = move(folder);
  };
  moveTarget(project.choices);
  if (project.pinned)
    moveTarget(project.pinned->choices);
  for (Pinned &variant : project.variants)
    moveTarget(variant.choices);
}

/// MLIR's only text that opens with a brace is `{-#`.
bool looksLikeProject(std::string_view text) {
  size_t first = text.find_first_not_of(" \t\r\n", text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  return first != std::string_view::npos && text[first] == '{' && !text.substr(first).starts_with("{-#");
}

class ProjectReader {
public:
  explicit ProjectReader(std::string path) : path_(std::move(path)) {}

  Project read(const std::string &text) const {
    if (jsonNestsTooDeep(text))
      throw fail("its JSON nests too deep");
    llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(normalizeText(text));
    if (!parsed)
      throw fail("it is not valid JSON: " + llvm::toString(parsed.takeError()));
    const llvm::json::Object &root = object(*parsed, "the file");
    std::optional<int64_t> version = root.getInteger("version");
    if (!version)
      throw fail(cat("it needs \"version\": ", kProjectVersion));
    if (*version != kProjectVersion)
      throw fail(cat("it has version ", *version, ", and this Texel reads version ", kProjectVersion));
    allowOnly(root, {"version", "kernel", "inputs", "parameters", "sizes", "mips", "grid", "choices",
                     "pinned", "variants"});

    Project project{string(root, "kernel").value_or("")};
    if (project.kernel.empty())
      throw fail("it names no \"kernel\"");
    readInputs(root, project.inputs);
    project.choices = choices(root);
    if (const llvm::json::Value *value = root.get("pinned"); value && !value->getAsNull())
      project.pinned = variant(object(*value, "\"pinned\""));
    if (root.get("variants") && !root.getArray("variants"))
      throw fail("\"variants\" must be a list, in brackets");
    if (const llvm::json::Array *variants = root.getArray("variants"))
      for (const llvm::json::Value &each : *variants)
        project.variants.push_back(variant(object(each, "a variant")));
    // Through a link, the paths still start from where the project really lies.
    std::error_code unknown;
    fs::path folder =
        (fs::is_symlink(path_, unknown) ? fs::canonical(path_, unknown) : fs::path(path_)).parent_path();
    movePaths(project, [&](const std::string &file) { return (folder / file).string(); });
    return project;
  }

private:
  Error fail(const std::string &why) const {
    return {SourceLocation{path_}, cat("cannot open this project: ", why)};
  }

  const llvm::json::Object &object(const llvm::json::Value &value, std::string_view what) const {
    if (const llvm::json::Object *found = value.getAsObject())
      return *found;
    throw fail(cat(what, " must be an object, in braces"));
  }

  void allowOnly(const llvm::json::Object &fields, const std::vector<std::string_view> &keys) const {
    for (const auto &[key, value] : fields)
      if (std::find(keys.begin(), keys.end(), key.str()) == keys.end())
        throw fail(cat("\"", key.str(), "\" is not known; the keys are ", join(keys, ", ")));
  }

  /// A value as the command line would spell it: a list has commas between its items.
  std::string spelled(const llvm::json::Value &value, std::string_view key) const {
    if (auto text = value.getAsString())
      return text->str();
    if (auto flag = value.getAsBoolean())
      return *flag ? "true" : "false";
    if (auto whole = value.getAsInteger())
      return cat(*whole);
    if (auto number = value.getAsNumber())
      return cat(*number);
    if (!value.getAsArray())
      throw fail(cat("\"", key, "\" must be a string"));
    std::vector<std::string> items;
    for (const llvm::json::Value &item : *value.getAsArray())
      items.push_back(spelled(item, key));
    return join(items, ",");
  }

  std::optional<std::string> string(const llvm::json::Object &fields, std::string_view key) const {
    const llvm::json::Value *value = fields.get(llvm::StringRef(key));
    return value && !value->getAsNull() ? std::optional(spelled(*value, key)) : std::nullopt;
  }

  void applyInput(InputSpec &spec, std::string_view flag, std::string_view value) const {
    try {
      applyFlag(inputFlags(), {std::string(flag), std::string(value)}, spec);
    } catch (const Error &error) {
      throw fail(error.what());
    }
  }

  void readInputs(const llvm::json::Object &root, InputSpec &spec) const {
    for (auto [key, flag] : {std::pair("inputs", "--in"), {"parameters", "--set"}, {"sizes", "--size"}})
      if (const llvm::json::Value *table = root.get(key))
        for (const auto &[name, value] : object(*table, cat('"', key, '"')))
          applyInput(spec, flag, cat(name.str(), "=", spelled(value, name.str())));
    if (std::optional<std::string> grid = string(root, "grid"))
      applyInput(spec, "--grid", *grid);
    std::string mips = string(root, "mips").value_or("");
    for (std::string_view name : split(mips, ','))
      if (!name.empty())
        applyInput(spec, "--mips", name);
  }

  Pinned variant(const llvm::json::Object &fields) const {
    allowOnly(fields, {"choices", "text", "parameters"});
    InputSpec own;
    readInputs(fields, own);
    return {choices(fields), string(fields, "text"),
            fields.get("parameters") ? std::optional(own.values) : std::nullopt};
  }

  Choices choices(const llvm::json::Object &fields) const {
    std::string flags = string(fields, "choices").value_or("");
    try {
      return parseChoices(flags);
    } catch (const Error &error) {
      throw fail(error.what());
    }
  }

  std::string path_;
};

} // namespace

Source loadSource(const std::string &path) {
  if (path == kStandardInput)
    return {"<stdin>", readText("/dev/stdin")};
  if (!path.starts_with(kExamplePrefix))
    return {path, readText(path)};
  std::string_view name = std::string_view(path).substr(kExamplePrefix.size());
  if (const Example *example = findExample(name))
    return {path, std::string(example->text)};
  std::vector<std::string_view> names;
  for (const Example &example : examples())
    names.push_back(example.name);
  throw Error(cat("there is no example '", name, "'; the examples are ", join(names, ", ")));
}

bool isInputFile(const std::string &path) {
  return std::ranges::count(kLoadedExtensions, extensionOf(path)) != 0;
}

OpenedFile openFile(const std::string &path) {
  Source source = loadSource(path);
  if (!looksLikeProject(source.text) && "." + extensionOf(path) != kProjectExtension)
    return {{path}, std::move(source), false, path};
  Project project = ProjectReader(path).read(source.text);
  try {
    source = loadSource(project.kernel);
  } catch (const Error &error) {
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    diagnostics.push_back({Severity::Note, {path}, "it is this project's \"kernel\""});
    throw Error(std::move(diagnostics));
  }
  return {std::move(project), std::move(source), true, path};
}

void saveProject(const Project &project, const std::string &path) {
  Project stored = project;
  std::error_code unknown;
  fs::path folder = fs::weakly_canonical(fs::absolute(path, unknown), unknown).parent_path();
  movePaths(stored, [&](const std::string &file) {
    fs::path whole = fs::absolute(file, unknown);
    fs::path relative = fs::relative(whole.parent_path(), folder, unknown);
    return (relative.empty() ? whole : (relative / whole.filename()).lexically_normal()).string();
  });

  JsonWriter json;
  auto table = [&](std::string_view key, const auto &entries, auto spell) {
    json.field(key, [&] {
      for (const auto &[name, value] : entries)
        json.field(name, spell(value));
    });
  };
  auto variant = [&](const Pinned &each) {
    json.field("choices", quoteWords(toFlags(each.choices)));
    json.field("text", each.text);
    if (each.values)
      table("parameters", *each.values, std::identity());
  };
  json.value([&] {
    json.field("version", kProjectVersion);
    json.field("kernel", stored.kernel);
    table("inputs", stored.inputs.files, std::identity());
    table("parameters", stored.inputs.values, std::identity());
    table("sizes", stored.inputs.sizes, [](const auto &size) { return join(size, "x"); });
    json.field("mips", stored.inputs.mips);
    if (stored.inputs.grid)
      json.field("grid", toString(*stored.inputs.grid));
    json.field("choices", quoteWords(toFlags(stored.choices)));
    if (stored.pinned)
      json.field("pinned", [&] { variant(*stored.pinned); });
    if (!stored.variants.empty())
      json.objects("variants", stored.variants, variant);
  });
  writeFile(path, json.finish());
}

std::string quoteWords(const std::vector<std::string> &words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string &word : words) {
    bool bare = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    quoted.push_back(bare ? word : cat("'", join(split(word, '\''), "'\\''"), "'"));
  }
  return join(quoted, " ");
}

std::string_view usualExtension(const Argument &argument) {
  if (argument.encodes)
    return ".ktx2";
  if (argument.kind != ArgumentKind::Image || argument.shape.size() != 2)
    return ".npy";
  Numeric numeric = infoOf(argument.format).numeric;
  return numeric == Numeric::Unorm || numeric == Numeric::Srgb ? ".png"
         : numeric == Numeric::Float                           ? ".exr"
                                                               : ".npy";
}

std::string runCommand(const Project &project, const Signature &signature, uint32_t frames) {
  std::vector<std::string> words = {"texel", "run",
                                    cat(project.kernel.starts_with('-') ? "./" : "", project.kernel)};
  for (const std::vector<std::string> &flags :
       {toFlags(explicitSpec(signature, project.inputs)), toFlags(project.choices)})
    words.insert(words.end(), flags.begin(), flags.end());
  if (frames > 1)
    words.insert(words.end(), {"--frames", cat(frames)});
  for (const Argument &argument : signature.arguments)
    if (argument.written)
      words.insert(words.end(), {"--out", cat(argument.name, "=", argument.name, usualExtension(argument))});
  return quoteWords(words);
}

} // namespace texel
