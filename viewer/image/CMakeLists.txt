foreach(name png jpeg stb zstd z)
  find_library(TEXEL_LIB_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND codecs "${TEXEL_LIB_${name}}")
endforeach()
texel_part(image FOLDERS formats PUBLIC texel_core PRIVATE ${codecs} ${CMAKE_DL_LIBS}
           PCH <algorithm> <cmath> <functional> <memory> <compiler/core/program/Signature.h>)

# See exr/ExrModule.h. Debian's CMake package for OpenEXR demands Imath's Python bindings, so its parts are
# found one by one.
add_library(texel_exr MODULE exr/ExrModule.cpp formats/InputFile.cpp)
foreach(name OpenEXR Iex Imath)
  find_library(TEXEL_LIB_${name} ${name} REQUIRED)
  target_link_libraries(texel_exr PRIVATE "${TEXEL_LIB_${name}}")
endforeach()
find_path(TEXEL_OPENEXR_INCLUDE ImfHeader.h PATH_SUFFIXES OpenEXR REQUIRED)
find_path(TEXEL_IMATH_INCLUDE ImathBox.h PATH_SUFFIXES Imath REQUIRED)
target_include_directories(texel_exr SYSTEM PRIVATE "${TEXEL_OPENEXR_INCLUDE}" "${TEXEL_IMATH_INCLUDE}")
target_link_libraries(texel_exr PRIVATE texel_core)
target_link_options(texel_exr PRIVATE LINKER:--exclude-libs,ALL)
set(module "${CMAKE_CURRENT_BINARY_DIR}/exr.module")
add_custom_command(OUTPUT "${module}" DEPENDS texel_exr VERBATIM
                   COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:texel_exr>" "${module}")
texel_embed(texel_image exrModule "${module}")
