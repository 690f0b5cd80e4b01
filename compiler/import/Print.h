// Writes a draft as a kernel file.
#pragma once

#include "compiler/import/Draft.h"

namespace texel::importer {

struct PrintedLine {
  std::string text;
  Place place;
};

/// Values that would have one name get numbers, as `%sum_1`; the kernel's arguments keep theirs.
std::vector<PrintedLine> print(const Draft &draft);

} // namespace texel::importer
