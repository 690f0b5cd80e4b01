// The parts of a text that the parser is not given. They become blank, so that all else keeps its place.
#pragma once

#include "compiler/core/choices/Choices.h"

namespace texel {

/// Takes out the sequences of the transform dialect, which only say how another compiler should schedule the
/// code. Returns a warning at the first, if there is one.
std::optional<Diagnostic> dropTransformScripts(Source &source);

/// The module that `--module` names. Throws Error if there is no such module.
Source moduleNumbered(const Source &source, uint32_t number);

/// The number of the only module that defines the function; 0 if there is not just one.
uint32_t moduleDefining(const Source &source, std::string_view function);

/// For a file of several modules: where they start, and how to choose.
std::optional<Diagnostic> offerModules(const Source &source);

} // namespace texel
