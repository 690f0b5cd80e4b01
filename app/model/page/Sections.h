// The parts of the page, as HTML. assets/page has their style and their script.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel::page {

std::string escaped(std::string_view text);
/// A link to a line of the source section; empty for line 0.
std::string sourceLink(uint32_t line, std::string_view text);

/// The tabs, and a table for each kernel of each view and pass.
std::string codeSection(const std::vector<CodeComparison> &views, const std::vector<CodeComparison> &passes,
                        const std::vector<std::string> &source);
/// The lines that `spirv` has changes for are marked.
std::string sourceSection(const std::vector<std::string> &source, const CodeComparison &spirv);
std::string outputSection(const VariantDiff &diff, const OutputComparison &output);

} // namespace texel::page
