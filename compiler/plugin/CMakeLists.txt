if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# mlir-opt brings MLIR and LLVM, so the plugin takes the parts' archives without what they link.
set(parts host_passes passes frontend dialect target core)
list(TRANSFORM parts PREPEND texel_)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)

add_library(TexelPlugin MODULE Plugin.cpp)
texel_declare_passes(TexelPlugin)
add_dependencies(TexelPlugin ${parts})
target_link_libraries(TexelPlugin PRIVATE texel_mlir_options ${archives} MLIR LLVM)
target_precompile_headers(TexelPlugin REUSE_FROM texel_mlir_header)
set_source_files_properties(Plugin.cpp PROPERTIES COMPILE_DEFINITIONS TEXEL_VERSION="${PROJECT_VERSION}")
set_target_properties(TexelPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
