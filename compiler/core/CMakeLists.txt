texel_part(core FOLDERS support pixels capabilities choices program PRIVATE texel_llvm_support
           PCH <algorithm> <map> <set> <span> <string> <variant> <vector>)

find_file(TEXEL_SPIRV_GRAMMAR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)
set(names "${CMAKE_CURRENT_BINARY_DIR}/CapabilityNames.inc")
add_custom_command(OUTPUT "${names}" DEPENDS capabilities/CapabilityNames.cmake "${TEXEL_SPIRV_GRAMMAR}" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" "-DGRAMMAR=${TEXEL_SPIRV_GRAMMAR}" "-DOUTPUT=${names}"
                           -P "${CMAKE_CURRENT_SOURCE_DIR}/capabilities/CapabilityNames.cmake")
target_sources(texel_core PRIVATE "${names}")
set_source_files_properties(capabilities/Target.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
