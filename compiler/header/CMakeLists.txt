texel_part(header PUBLIC texel_core PCH <algorithm> <compiler/core/program/Program.h>)
texel_embed(texel_header interfaceHeader "${PROJECT_SOURCE_DIR}/assets/export/texel/Interface.hpp")

# What `texel export` copies beside a header.
set(assets "${PROJECT_SOURCE_DIR}/assets/export")
file(GLOB exported CONFIGURE_DEPENDS "${assets}/*.in" "${assets}/texel/*")
texel_embed(texel_header exportFiles ${exported})
