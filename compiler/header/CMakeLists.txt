texel_part(header PUBLIC texel_core PCH <algorithm> <map> <set> <span> <string> <variant> <vector>)
texel_embed(texel_header interfaceHeader "${PROJECT_SOURCE_DIR}/assets/export/texel/Interface.hpp")
