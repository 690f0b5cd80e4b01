#include "app/model/live/Controls.h"

#include "app/model/editor/Highlight.h"

#include <algorithm>

namespace texel {
namespace {

/// The names that `--mode` knows a kernel's argument by; the first is the one that the studio sets.
std::vector<std::string> modeKeys(const Program &program, const Kernel &kernel, uint32_t argument) {
  std::vector<std::string> plain = {kernel.signature.arguments[argument].name, cat("arg", argument)};
  std::vector<std::string> keys = {cat(kernel.signature.name, '.', plain[0]),
                                   cat(kernel.signature.name, '.', plain[1])};
  keys.insert(program.signature.isPipeline ? keys.end() : keys.begin(), plain.begin(), plain.end());
  return keys;
}

bool namesValue(std::string_view line, const std::string &value, Syntax syntax) {
  std::string name = cat(syntax == Syntax::Mlir ? "%" : "", value.substr(0, value.find('#')));
  for (size_t at = line.find(name); at != std::string_view::npos; at = line.find(name, at + 1))
    if ((at + name.size() == line.size() || !isWordByte(line[at + name.size()])) &&
        (at == 0 || !isWordByte(line[at - 1])))
      return true;
  return false;
}

} // namespace

void setInput(InputSpec &spec, const Signature &signature, const Argument &argument,
              const std::string &path) {
  setEntry(spec.files, signature, argument, path.empty() ? std::nullopt : std::optional(path));
  if (!path.empty() && !path.starts_with(kPatternPrefix))
    setEntry(spec.sizes, signature, argument, std::nullopt);
}

std::optional<ImageMode> namedMode(const Choices &choices, const Program &program, const Kernel &kernel,
                                   uint32_t argument) {
  for (const std::string &key : modeKeys(program, kernel, argument))
    if (auto found = choices.modes.find(key); found != choices.modes.end())
      return found->second;
  return std::nullopt;
}

void setNamedMode(Choices &choices, const Program &program, const Kernel &kernel, uint32_t argument,
                  ImageMode mode) {
  std::vector<std::string> keys = modeKeys(program, kernel, argument);
  // In a pipeline a plain name reaches other kernels too, so it stays.
  for (const std::string &key : std::span(keys).first(program.signature.isPipeline ? 2 : keys.size()))
    choices.modes.erase(key);
  if (mode != ImageMode::Auto || choices.mode || namedMode(choices, program, kernel, argument))
    choices.modes[keys.front()] = mode;
}

std::string whyNotFormat(const Argument &image, Format format, const Target &target,
                         Unsupported unsupported) {
  const FormatInfo &info = infoOf(format);
  if (info.isInteger() == image.element.isFloat())
    return cat(format, " holds ", info.isInteger() ? "integers" : "floats", ", and the elements of ",
               image.name, " are ", toString(image.element));
  if (image.written && info.spirv == 0)
    return cat(format, " can only be fetched, and the kernel writes ", image.name);
  FormatFeatures features = target.featuresOf(format);
  if (unsupported == Unsupported::Error && !features.storage && (image.written || !features.sampled))
    return cat(target.name, " cannot ", image.written ? "write " : "read ", format, ", and emulation is off");
  return "";
}

std::string whyNotWorkgroup(Dim3 size, const Target &target) {
  const Limits &limits = target.limits;
  if (uint64_t{size[0]} * size[1] * size[2] > limits.workgroupInvocations)
    return cat(target.name, " allows ", limits.workgroupInvocations, " invocations in a workgroup");
  for (size_t axis = 0; axis < size.size(); ++axis)
    if (size[axis] > limits.workgroupSize[axis])
      return cat(target.name, " allows workgroups of up to ", toString(limits.workgroupSize));
  return "";
}

std::optional<Probe> probeAt(const TextBuffer &buffer, TextPosition position, Syntax syntax) {
  const std::string &line = buffer.line(position.line);
  size_t sigil = syntax == Syntax::Mlir ? 1 : 0;
  for (const Token &token : tokenize(line, syntax))
    if ((token.kind == TokenKind::Value || (sigil == 0 && token.kind == TokenKind::Plain)) &&
        token.begin <= position.byte && position.byte <= token.end && token.end - token.begin > sigil)
      return Probe{line.substr(token.begin + sigil, token.end - token.begin - sigil),
                   static_cast<uint32_t>(position.line + 1)};
  return std::nullopt;
}

Probe followProbe(Probe probe, const TextBuffer &buffer, Syntax syntax) {
  size_t from = std::min<size_t>(probe.line, buffer.lineCount()) - 1;
  for (size_t distance = 0; distance < buffer.lineCount(); ++distance)
    for (size_t line : {from + distance, from - distance})
      if (line < buffer.lineCount() && namesValue(buffer.line(line), probe.value, syntax))
        return {probe.value, static_cast<uint32_t>(line + 1)};
  return probe;
}

} // namespace texel
