# texel_bench sets Texel against GLSL. Its shaders take a while to compile, so it is built only by name.
if(NOT TARGET texel_model)
  return()
endif()

find_program(GLSLANG glslangValidator REQUIRED)
file(GLOB glsl CONFIGURE_DEPENDS glsl/*)
file(GLOB files CONFIGURE_DEPENDS kernels/*.mlir glsl/plain.comp glsl/maths.glsl)

# Compiles glsl/SOURCE.comp to KERNEL.FORMAT.NAME.spv; more arguments go to glslang.
macro(bench_shader source name)
  set(module "${CMAKE_CURRENT_BINARY_DIR}/${kernel}.${format}.${name}.spv")
  add_custom_command(OUTPUT "${module}" DEPENDS ${glsl} VERBATIM
                     COMMAND "${GLSLANG}" --quiet -V -DKERNEL_${kernel} -DFORMAT=${format} -DFORMAT_${format}
                             ${ARGN} "${CMAKE_CURRENT_SOURCE_DIR}/glsl/${source}.comp" -o "${module}")
  list(APPEND files "${module}")
endmacro()

foreach(kernel copy grade sobel filter5 filter9 median bilateral transpose)
  foreach(format rgba8 r32f rgba32f)
    bench_shader(plain plain)
    bench_shader(tuned read-image -DIN_read -DOUT_image)
    foreach(out image buffer)
      bench_shader(tuned fetch-${out} -DIN_fetch -DOUT_${out})
      bench_shader(tuned buffer-${out} -DIN_buffer -DOUT_${out})
      if(format STREQUAL "r32f")
        bench_shader(tuned gather-${out} -DIN_gather -DOUT_${out})
      endif()
    endforeach()
  endforeach()
endforeach()

add_executable(texel_bench EXCLUDE_FROM_ALL Bench.cpp Case.cpp HandTuned.cpp Table.cpp)
target_link_libraries(texel_bench PRIVATE texel_model)
target_link_options(texel_bench PRIVATE -s)
set_target_properties(texel_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texel_embed(texel_bench benchFiles ${files})

# `cmake --build build --target bench` builds and runs it.
add_custom_target(bench COMMAND texel_bench USES_TERMINAL)
if(TARGET texel)
  add_dependencies(bench texel)
endif()
