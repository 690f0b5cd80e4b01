// libFuzzer's entry point for the parser that TEXEL_FUZZ names. Any outcome but a result or an Error is a
// bug.
#include "compiler/import/Import.h"
#include "compiler/target/Profiles.h"
#include "viewer/image/formats/Formats.h"

#include <cstdlib>

using namespace texel;

namespace {

/// Also takes what was loaded through to an argument that the file's last byte picks.
void loadAndFit(LoadedFile (*decode)(const InputFile &), std::string_view bytes) {
  LoadedFile file = decode({"fuzz", bytes, {.maxExtent = 256, .maxBytes = 1U << 16U}, "fuzzed"});
  auto pick = static_cast<uint8_t>(bytes.back());
  const FormatInfo &format = allFormats()[pick % allFormats().size()];
  Argument argument{
      .kind = pick > 200 ? ArgumentKind::Buffer : ArgumentKind::Image,
      .element = {format.isInteger() ? ScalarKind::Integer : ScalarKind::Float, 32, format.channels},
      .shape = Shape(1 + (bytes.size() % 3), kDynamic),
      .format = format.format,
      .mips = pick % 5 == 0};
  if (argument.shape.size() == 3)
    argument.imageKind = static_cast<ImageKind>(pick / 52);
  fitToArgument(std::move(file), argument);
}

void parse(std::string_view parser, std::string_view bytes) {
  static const std::map<std::string_view, LoadedFile (*)(const InputFile &)> decoders = {
      {"npy", decodeNpy}, {"ktx2", decodeKtx2}, {"dds", decodeDds}, {"radiance", decodeRadiance}};
  if (parser == "exif") {
    exifOrientation(bytes);
  } else if (parser == "spirv") {
    importShader({"fuzz.spv", std::string(bytes)}, {});
  } else if (parser == "profiles") {
    Source source{"/nonexistent/fuzz.json", std::string(bytes)};
    withCapabilities(targetOf(readProfile(source, profileNames(source).front())), {{Capability::Int8, true}});
  } else if (parser != "bmp-tga") {
    loadAndFit(decoders.at(parser), bytes);
  } else if (bytes.starts_with("BM") || looksLikeTga(bytes)) {
    loadAndFit(bytes.starts_with("BM") ? decodeBmp : decodeTga, bytes);
  }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static const char *parser = std::getenv("TEXEL_FUZZ");
  try {
    parse(parser ? parser : "npy", {data, size});
  } catch (const Error &) {
    return 0;
  }
  return 0;
}
