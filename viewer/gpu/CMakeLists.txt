# Only the headers: the loader is opened at run time, so that compiling needs no Vulkan.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp REQUIRED)
find_package(Threads REQUIRED)

texel_part(gpu PUBLIC texel_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
           PCH Vulkan.h <atomic> <chrono> <functional> <mutex> <compiler/core/program/Plan.h>)
target_include_directories(texel_gpu SYSTEM PUBLIC "${VULKAN_INCLUDE_DIR}")

file(GLOB shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/shaders/gpu/*.comp")
texel_compile_glsl(modules ${shaders})
texel_embed(texel_gpu gpuShaders ${modules})
