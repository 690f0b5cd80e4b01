if(NOT TARGET texel_gpu)
  return()
endif()
add_executable(compare_cases CompareCases.cpp)
target_link_libraries(compare_cases PRIVATE texel_compiler texel_reference texel_target texel_image texel_gpu
                                            texel_llvm_support)
target_compile_options(compare_cases PRIVATE -O0)
list(APPEND test_environment "TEXEL_COMPARE=$<TARGET_FILE:compare_cases>" "TEXEL_MLIR_TOOLS=${LLVM_TOOLS_BINARY_DIR}")
texel_python_tests()
