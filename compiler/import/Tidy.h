// Takes out of a draft all that was passed on in case it was needed, and was not.
#pragma once

#include "compiler/import/Draft.h"

namespace texel::importer {

/// Afterwards `Value::live` says which of the kernel's arguments are used. What the last routine returns
/// stays.
void tidy(Draft &draft);

} // namespace texel::importer
