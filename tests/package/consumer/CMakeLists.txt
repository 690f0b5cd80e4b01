# A project of someone else's. It uses an installed Texel, or with -DTEXEL_GIT=URL fetches it.
cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)

if(TEXEL_GIT)
  include(FetchContent)
  FetchContent_Declare(Texel GIT_REPOSITORY "${TEXEL_GIT}" GIT_TAG "${TEXEL_GIT_TAG}")
  FetchContent_MakeAvailable(Texel)
else()
  find_package(Texel 0.1 REQUIRED)
endif()

add_executable(run_kernel RunKernel.cc)
texel_add_kernel(run_kernel scale.mlir OPTIONS --target vulkan1.1 --workgroup 32)
target_link_libraries(run_kernel PRIVATE Texel::host)

add_executable(use_compiler UseCompiler.cc)
target_link_libraries(use_compiler PRIVATE Texel::compiler)
