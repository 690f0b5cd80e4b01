// What stands behind the studio's controls: reading and setting entries, and why an option is illegal.
#pragma once

#include "app/model/editor/TextBuffer.h"
#include "app/model/variant/InputSpec.h"

namespace texel {

/// An argument's entry, whether it goes by its name or as `argN`.
template <class Value>
std::optional<Value> entryOf(const std::map<std::string, Value> &entries, const Signature &signature,
                             const Argument &argument) {
  for (const auto &[key, value] : entries)
    if (findArgument(signature, key) == &argument - signature.arguments.data())
      return value;
  return std::nullopt;
}

/// No value removes it.
template <class Value>
void setEntry(std::map<std::string, Value> &entries, const Signature &signature, const Argument &argument,
              const std::type_identity_t<std::optional<Value>> &value) {
  entries.erase(cat("arg", &argument - signature.arguments.data()));
  entries.erase(argument.name);
  if (value)
    entries[argument.name] = *value;
}

/// A file or a `pattern:`; empty for none. A file brings its own size.
void setInput(InputSpec &spec, const Signature &signature, const Argument &argument, const std::string &path);

/// The mode that the choices ask for by name, if they do.
std::optional<ImageMode> namedMode(const Choices &choices, const Program &program, const Kernel &kernel,
                                   uint32_t argument);
void setNamedMode(Choices &choices, const Program &program, const Kernel &kernel, uint32_t argument,
                  ImageMode mode);

/// Why `--format` could not give an image this format; empty if it could.
std::string whyNotFormat(const Argument &image, Format format, const Target &target, Unsupported unsupported);
/// Why a target could not run workgroups of this size; empty if it could.
std::string whyNotWorkgroup(Dim3 size, const Target &target);

/// The SSA value, or a shader's variable, whose name holds or ends at this place.
std::optional<Probe> probeAt(const TextBuffer &buffer, TextPosition position, Syntax syntax = Syntax::Mlir);
/// The probe with its line moved to the nearest that names its value, as edits shift the text.
Probe followProbe(Probe probe, const TextBuffer &buffer, Syntax syntax = Syntax::Mlir);

} // namespace texel
