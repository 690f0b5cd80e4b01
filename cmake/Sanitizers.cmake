# Builds for scripts/sanitize, which need Clang.

set(TEXEL_SANITIZE "" CACHE STRING "address (with undefined behaviour), thread, or nothing")

if(TEXEL_SANITIZE STREQUAL "address")
  # The runtime is shared, so that the library and the plugin can bring it to programs that lack it.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  get_filename_component(runtimes "${runtime}" DIRECTORY)
  set(link_flags "-fsanitize=address,undefined -shared-libsan -Wl,-rpath,${runtimes}")
  add_compile_options(-fsanitize=address,undefined -fno-omit-frame-pointer -gline-tables-only)
  add_link_options("SHELL:${link_flags}")
  # For the programs that tests build, and for mlir-opt.
  set(sanitizer_environment "LDFLAGS=${link_flags}" "TEXEL_ASAN_RUNTIME=${runtime}")
elseif(TEXEL_SANITIZE STREQUAL "thread")
  # The parts that use MLIR run in the child process, away from the background jobs.
  add_compile_options(
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:TEXEL_USES_MLIR>>>:-fsanitize=thread;-gline-tables-only>")
  add_link_options(-fsanitize=thread)
elseif(TEXEL_SANITIZE)
  message(FATAL_ERROR "TEXEL_SANITIZE is '${TEXEL_SANITIZE}', but must be address, thread or empty")
endif()
