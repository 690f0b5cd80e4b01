// Stands in for texel::compile. Each kernel's SPIR-V is replaced by what glslang makes of its text in the
// language that TEXEL_THROUGH names, so whatever the program then runs is the emitted text. With `import`,
// it is what Texel makes of its own GLSL, which must be a replacement for it.
#include "compiler/core/support/Files.h"
#include "compiler/driver/Compiler.h"
#include "compiler/emit/Emit.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

#include <cstring>
#include <regex>

namespace texel {

// The linker's --wrap gives these two their meaning.
Program compileDirectly(const CompileRequest &request) asm("__real__ZN5texel7compileERKNS_14CompileRequestE");
Program
compileThroughText(const CompileRequest &request) asm("__wrap__ZN5texel7compileERKNS_14CompileRequestE");

namespace {

/// HLSL that glslang 12 lacks.
constexpr std::string_view kUnread[] = {
    "Load<",      "Store<",    "SampleCmpLevel(", "SampleCmpGrad(", "asuint(x, low, high)",
    "\nint64_t ", " int64_t ", "(int64_t ",       "int64_t2",       "int64_t3",
    "int64_t4"};

/// It has the 16-bit types of shader model 6.2 under older names, and no casts of their bits.
std::string narrowTypes() {
  std::string text;
  for (std::string_view lanes : {"", "2", "3", "4"})
    text += cat("#define int16_t", lanes, " min16int", lanes, "\n#define uint16_t", lanes, " min16uint",
                lanes, "\n", "uint16_t", lanes, " asuint16(half", lanes, " x) { return uint16_t", lanes,
                "(f32tof16(float", lanes, "(x))); }\n", "half", lanes, " asfloat16(uint16_t", lanes,
                " x) { return half", lanes, "(f16tof32(uint", lanes, "(x))); }\n");
  return text;
}

/// Direct3D takes an image's format from its view, and root constants from the root signature. Vulkan must be
/// told both in the shader.
std::string withVulkanAttributes(std::string_view hlsl, const Shader &shader) {
  for (std::string_view lacking : kUnread)
    if (hlsl.find(lacking) != std::string_view::npos)
      throw Error(cat("glslang cannot read ", lacking));
  std::string text = hlsl.find("-enable-16bit-types") != std::string_view::npos ? narrowTypes() : "";
  for (std::string_view line : split(hlsl, '\n')) {
    if (line.starts_with("#define SPIRV_CROSS_CONSTANT_ID_"))
      throw Error("glslang cannot read macros as specialisation constants");
    if (line.starts_with("cbuffer ") && line.find("register(") == std::string_view::npos)
      text += "[[vk::push_constant]] ";
    for (size_t i = 0; i < shader.bindings.size(); ++i)
      if (shader.bindings[i].kind == BindingKind::StorageImage &&
          line.find(cat("register(u", shader.slotOf(i).binding, ", space", shader.slotOf(i).set, ")")) !=
              std::string_view::npos) {
        std::string format = cat(shader.bindings[i].format);
        std::erase(format, '_');
        text += cat("[[spv::format_", format, "]] ");
      }
    text += cat(line, "\n");
  }
  // Its suffix for 64 bits has one l.
  return std::regex_replace(text, std::regex("(\\b[0-9][0-9A-Fa-fx]*u?l)l\\b"), "$1");
}

class ScratchFile {
public:
  explicit ScratchFile(const char *extension) {
    if (std::error_code error = llvm::sys::fs::createTemporaryFile("through-text", extension, path_))
      throw Error(error.message());
    remover_.setFile(path_);
  }
  std::string path() const { return path_.str().str(); }

private:
  llvm::SmallString<64> path_;
  llvm::FileRemover remover_;
};

std::vector<uint32_t> compileText(const std::string &text, Language language) {
  ScratchFile source("comp");
  ScratchFile binary("spv");
  ScratchFile log("txt");
  writeFile(source.path(), text);
  std::vector<std::string> words = {"glslangValidator", "-V", "--target-env", "vulkan1.1",
                                    source.path(),      "-o", binary.path()};
  if (language == Language::Hlsl)
    words.insert(words.end(), {"-D", "-e", "main", "--hlsl-enable-16bit-types"});
  std::string logPath = log.path();
  std::optional<llvm::StringRef> streams[] = {std::nullopt, logPath, logPath};
  llvm::ErrorOr<std::string> glslang = llvm::sys::findProgramByName(words[0]);
  if (!glslang)
    throw Error("glslangValidator is not installed");
  if (llvm::sys::ExecuteAndWait(*glslang, std::vector<llvm::StringRef>(words.begin(), words.end()),
                                std::nullopt, streams) != 0) {
    std::string said = join(split(readFile(logPath), '\n'), " ");
    bool hasOtherWidths = text.starts_with(narrowTypes()) || text.find("int64_t") != std::string::npos;
    if (language == Language::Hlsl && hasOtherWidths &&
        std::regex_search(said, std::regex("convert|construct|overload")))
      throw Error("glslang cannot read many conversions and functions of 16 and 64 bits");
    throw Error("glslang refuses the text: " + said);
  }
  std::string bytes = readFile(binary.path());
  std::vector<uint32_t> spirv(bytes.size() / 4);
  std::memcpy(spirv.data(), bytes.data(), spirv.size() * 4);
  return spirv;
}

std::string_view chosenWay() {
  return std::getenv("TEXEL_THROUGH") != nullptr ? std::getenv("TEXEL_THROUGH") : "";
}

/// Under the choices that keep the dispatch and the descriptors as they are.
std::vector<uint32_t> importText(const std::string &text, const Target &target) {
  CompileRequest request{{"emitted.comp", text},
                         {.coarsen = Dim3{1, 1, 1}, .stage = Switch::Off, .gather = Switch::Off},
                         target};
  Description description = describe(request.source, request.choices);
  request.choices.workgroup = description.signature.localSize;
  const std::string &kernel = description.imported.text;
  std::regex bound(R"re(%(\w+): .*texel.bound_for = "(\w+)")re");
  for (std::sregex_iterator image(kernel.begin(), kernel.end(), bound), end; image != end; ++image)
    request.choices.modes[image->str(1)] = *fromName<ImageMode>(image->str(2));
  // What runs in a kernel's place may have bindings of Texel's own, past the target's limit.
  request.target.limits.storageBuffers += 2;
  Kernel lowered = compileDirectly(request).kernels.at(0);
  for (const Note &note : lowered.notes)
    if (note.message.find("no slot of its own") != std::string::npos)
      throw Error("this test cannot run what needs another descriptor: " + note.message);
  const Shader &shader = lowered.shader;
  // The guards of a buffer of narrow elements need its length, which nothing here would push.
  request.choices.unchecked = std::ranges::count(shader.fields, FieldSource::Extent, &Field::source) != 0;
  return request.choices.unchecked ? compileDirectly(request).kernels.at(0).shader.spirv : shader.spirv;
}

void replaceCode(Shader &shader, const Listing &listing, Language language, const Target &target) {
  if (!listing.error.empty())
    throw Error(listing.error);
  shader.spirv = chosenWay() == "import"
                     ? importText(listing.text, target)
                     : compileText(language == Language::Hlsl ? withVulkanAttributes(listing.text, shader)
                                                              : listing.text,
                                   language);
}

} // namespace

Program compileThroughText(const CompileRequest &request) {
  std::optional<Language> language =
      chosenWay() == "import" ? Language::Glsl : fromName<Language>(chosenWay());
  if (language != Language::Glsl && language != Language::Hlsl)
    throw Error("set TEXEL_THROUGH to glsl, hlsl or import");
  CompileRequest withText = request;
  withText.listings.insert(*language);
  Program program = compileDirectly(withText);
  for (Kernel &kernel : program.kernels) {
    replaceCode(kernel.shader, kernel.listings.at(*language), *language, request.target);
    // These run in its place where loops are long or tables large.
    for (std::optional<Shader> *variant : {&kernel.instrumented, &kernel.pausing})
      if (std::optional<Shader> &shader = *variant)
        replaceCode(
            *shader,
            writeListing({*shader, shader->spirv, stripLines(shader->spirv), {}, {}, request.choices.layout},
                         *language),
            *language, request.target);
  }
  return program;
}

} // namespace texel
