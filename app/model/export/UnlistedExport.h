// Recognises exported files that no list names: a header alone, and all that Texel 0.1 wrote.
#pragma once

#include "app/model/export/Export.h"

namespace texel {

/// `file` is what `folder` holds now.
bool isFromUnlistedExport(const std::string &folder, const ExportedFile &file);

/// SHA-256, in hexadecimal.
std::string checksumOf(std::string_view bytes);

} // namespace texel
