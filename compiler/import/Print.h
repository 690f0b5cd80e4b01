// Writes a draft as a kernel file.
#pragma once

#include "compiler/import/Draft.h"

#include <set>

namespace texel::importer {

struct PrintedLine {
  std::string text;
  Place place;
  /// The identifier of an argument or a function, whose declaration is its place.
  std::string declares;
};

struct Printed {
  std::vector<PrintedLine> lines;
  std::set<std::string> numbered;
};

/// Values that would have one name get numbers, as `%sum_1`; the kernel's arguments keep theirs.
Printed print(const Draft &draft);

/// A routine's operations alone. Its arguments keep their names, what it returns is `result`, and the steps
/// to that get names that are not `taken`.
std::vector<std::string> printBody(const Draft &draft, const Routine &routine, const std::string &result,
                                   std::set<std::string> taken);

} // namespace texel::importer
