if(NOT TARGET texel_gpu)
  return()
endif()

# The runtime is tested apart from the compiler, with kernels in GLSL.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.comp)
texel_compile_glsl(modules ${shaders})
texel_gtest(runtime_tests texel_gpu)
texel_embed(runtime_tests testShaders ${modules})
