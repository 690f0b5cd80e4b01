# How each part of Texel is built.

add_library(texel_options INTERFACE)
target_compile_features(texel_options INTERFACE cxx_std_20)
target_include_directories(texel_options INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
# The compiler's parts also go into the plugin, a shared object.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(
  -Wall -Wextra -Wno-missing-field-initializers "$<$<BOOL:${TEXEL_WERROR}>:-Werror>"
  # The reference and the texel codecs round after every operation.
  -ffp-contract=off
  -ffunction-sections -fdata-sections -fvisibility-inlines-hidden
  # Lets ccache reuse what was built on a precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

# texel_part(NAME [FOLDERS folder...] [PUBLIC library...] [PRIVATE library...] [PCH <header>...])
# A static library texel_NAME of every .cpp file in this folder and in FOLDERS below it.
function(texel_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;PUBLIC;PRIVATE;PCH")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  add_library(texel_${name} STATIC ${sources})
  target_link_libraries(texel_${name} PUBLIC texel_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_PCH)
    target_precompile_headers(texel_${name} PRIVATE ${arg_PCH})
  endif()
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
macro(texel_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endmacro()
