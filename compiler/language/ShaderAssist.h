// What Assist.h offers, for GLSL. It goes by the words of the text, and by the imported kernel's types.
#pragma once

#include "compiler/language/Assist.h"

namespace texel::language {

std::optional<Hover> hoverShader(const AssistRequest &request);
std::vector<Completion> completeShader(const AssistRequest &request);
/// Within its function for a name that only functions have; else in the whole text.
std::vector<TextChange> shaderMentions(const AssistRequest &request);
/// Throws Error.
void requireValidShader(const AssistRequest &request);

} // namespace texel::language
