foreach(name png jpeg zstd z)
  find_library(TEXEL_LIB_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND codecs "${TEXEL_LIB_${name}}")
endforeach()
# Debian's CMake package for OpenEXR demands Imath's Python bindings, so its parts are found one by one.
foreach(name OpenEXR Iex Imath)
  find_library(TEXEL_LIB_${name} ${name} REQUIRED)
  list(APPEND codecs "${TEXEL_LIB_${name}}")
endforeach()
find_path(TEXEL_OPENEXR_INCLUDE ImfHeader.h PATH_SUFFIXES OpenEXR REQUIRED)
find_path(TEXEL_IMATH_INCLUDE ImathBox.h PATH_SUFFIXES Imath REQUIRED)

texel_part(image FOLDERS formats PUBLIC texel_core PRIVATE ${codecs}
           PCH <algorithm> <cmath> <functional> <memory> <compiler/core/program/Signature.h>)
target_include_directories(texel_image SYSTEM PRIVATE "${TEXEL_OPENEXR_INCLUDE}" "${TEXEL_IMATH_INCLUDE}")
