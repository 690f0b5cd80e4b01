# A project written against a release, which RELEASE names. It must go on building as it stands.
cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)
find_package(Texel ${RELEASE} REQUIRED)
add_compile_options(-Wno-missing-field-initializers)

file(STRINGS "${RELEASED_FILES}" headers REGEX "^include/")
list(TRANSFORM headers REPLACE "^include/(texel/)(compiler/.*)" "#include \"\\2\"")
list(TRANSFORM headers REPLACE "^include/(.*)" "#include <\\1>")
list(JOIN headers "\n" includes)
file(WRITE "${PROJECT_BINARY_DIR}/ReleasedHeaders.h" "${includes}\n")

add_executable(every_header EveryHeader.cc)
target_include_directories(every_header PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(every_header PRIVATE Texel::compiler Texel::host)
texel_add_kernel(every_header ../work.mlir NAME scale OPTIONS --kernel scale --grid 2x2)

# The program and the header that the release exported, on today's host.
add_executable(exported "${EXPORTED}/main.cpp")
target_compile_definitions(exported PRIVATE "EXPORT_FOLDER=\"${EXPORTED}\"")
target_link_libraries(exported PRIVATE Texel::host)

add_custom_target(program ALL COMMAND Texel::texel --version)
