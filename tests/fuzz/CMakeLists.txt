# Built only on request: see run.py. The parsers are compiled again, with the sanitizers.
if(NOT TARGET texel_image OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()
set(root "${PROJECT_SOURCE_DIR}")
file(GLOB parsers "${root}/viewer/image/formats/*.cpp" "${root}/viewer/image/Fit*.cpp"
     "${root}/compiler/import/*.cpp" "${root}/compiler/import/raise/*.cpp" "${root}/compiler/import/spirv/*.cpp")
add_executable(fuzz_parsers EXCLUDE_FROM_ALL FuzzParsers.cpp ${parsers} "${root}/viewer/image/Load.cpp"
               "${root}/compiler/target/Profiles.cpp" "${root}/compiler/core/pixels/Blocks.cpp"
               "${root}/compiler/core/pixels/Image.cpp")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_parsers PRIVATE ${sanitizers} -O1 -gline-tables-only)
target_compile_definitions(fuzz_parsers PRIVATE _GLIBCXX_ASSERTIONS)
target_include_directories(fuzz_parsers SYSTEM PRIVATE "${TEXEL_OPENEXR_INCLUDE}" "${TEXEL_IMATH_INCLUDE}")
target_link_options(fuzz_parsers PRIVATE ${sanitizers})
target_link_libraries(fuzz_parsers PRIVATE texel_image texel_import texel_llvm_support)
