# What other CMake projects use, under the same names whether Texel is installed or fetched.

include(MovedHeaders.cmake)
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY "${moved_headers}/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/texel")
endif()

# One shared library with MLIR inside, so that its users need none of Texel's dependencies.
set(public_parts texel_compiler texel_header texel_target texel_core)
add_library(texel_library SHARED "${PROJECT_SOURCE_DIR}/cmake/Empty.cpp")
target_link_libraries(texel_library PRIVATE ${public_parts})
foreach(part IN LISTS public_parts)
  target_sources(texel_library PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
target_link_options(texel_library PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                          LINKER:--no-undefined)
target_compile_features(texel_library INTERFACE cxx_std_20)
target_include_directories(texel_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                   "$<BUILD_INTERFACE:${moved_headers}>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/texel>")
# The public structs gain fields, so each minor version has a soname of its own: a program built with an
# earlier one keeps that library until it is built again.
set_target_properties(texel_library PROPERTIES
  OUTPUT_NAME TexelCompiler EXPORT_NAME compiler LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(Texel::compiler ALIAS texel_library)

add_executable(texelc Texelc.cpp)
target_link_libraries(texelc PRIVATE texel_library)
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(texelc PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
add_executable(Texel::texelc ALIAS texelc)

add_library(texel_host INTERFACE)
target_compile_features(texel_host INTERFACE cxx_std_17)
target_include_directories(texel_host INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/assets/export>"
                                                "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(texel_host INTERFACE vulkan)
set_target_properties(texel_host PROPERTIES EXPORT_NAME host)
add_library(Texel::host ALIAS texel_host)

if(TARGET texel)
  add_executable(Texel::texel ALIAS texel)
endif()
