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
# A static library texel_NAME of every .cpp file in this folder and in FOLDERS below it. Parsing headers is
# most of a build, so PCH names those that most of the files include, the project's own too.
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

# texel_mlir_part(NAME ...): a texel_part that uses MLIR's headers. All share one precompiled header. The
# program takes MLIR statically, through texel_dialect, and the plugin from mlir-opt.
function(texel_mlir_part name)
  if(NOT TARGET texel_mlir_header)
    add_library(texel_mlir_options INTERFACE)
    target_link_libraries(texel_mlir_options INTERFACE texel_options texel_llvm_headers)
    target_include_directories(texel_mlir_options SYSTEM INTERFACE "${PROJECT_BINARY_DIR}")
    # -O2 takes far longer on MLIR's templates, and gains little.
    target_compile_options(texel_mlir_options INTERFACE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
    target_compile_definitions(texel_mlir_options INTERFACE NDEBUG)
    add_library(texel_mlir_header OBJECT "${PROJECT_SOURCE_DIR}/cmake/Empty.cpp")
    target_link_libraries(texel_mlir_header PRIVATE texel_mlir_options)
    target_precompile_headers(texel_mlir_header PRIVATE "${PROJECT_SOURCE_DIR}/compiler/dialect/Texel.h")
    add_dependencies(texel_mlir_header texel_tablegen)
    set_target_properties(texel_mlir_header PROPERTIES TEXEL_USES_MLIR ON)
  endif()
  texel_part(${name} ${ARGN})
  target_link_libraries(texel_${name} PRIVATE texel_mlir_options)
  target_precompile_headers(texel_${name} REUSE_FROM texel_mlir_header)
  set_target_properties(texel_${name} PROPERTIES TEXEL_USES_MLIR ON)
endfunction()

# texel_declare_passes(TARGET): Passes.h.inc, with a base class for each pass of this folder's Passes.td.
function(texel_declare_passes target)
  set(script "${PROJECT_SOURCE_DIR}/cmake/DeclarePasses.cmake")
  add_custom_command(OUTPUT Passes.h.inc VERBATIM
    DEPENDS Passes.td "${PROJECT_SOURCE_DIR}/compiler/passes/PassBase.td" "${script}"
    COMMAND "${CMAKE_COMMAND}" "-DTBLGEN=${MLIR_TBLGEN}" "-DDEFINITIONS=${CMAKE_CURRENT_SOURCE_DIR}/Passes.td"
            "-DINCLUDES=-I${LLVM_INCLUDE_DIR};-I${PROJECT_SOURCE_DIR}" -DOUTPUT=Passes.h.inc -P "${script}")
  target_sources(${target} PRIVATE Passes.h.inc)
endfunction()
