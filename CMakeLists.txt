cmake_minimum_required(VERSION 3.25)
project(Texel VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "GPU compute kernels over textures, from MLIR to SPIR-V")

option(TEXEL_APP "Build the texel program: the command line and the studio" ON)
option(TEXEL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TEXEL_WERROR "Treat warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Parts)
include(Sanitizers)
include(Embed)
include(StaticMlir)

add_subdirectory(compiler)
if(TEXEL_APP)
  add_subdirectory(viewer)
  add_subdirectory(app)
endif()
include(Install)
if(TEXEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
