add_test(NAME passes/lit COMMAND "${TEXEL_PYTHON}" "${LLVM_TOOLS_BINARY_DIR}/lit" -sv -j1 "${CMAKE_CURRENT_SOURCE_DIR}"
                                 "-Dbuild=${PROJECT_BINARY_DIR}" "-Dtools=${LLVM_TOOLS_BINARY_DIR}")
set_tests_properties(passes/lit PROPERTIES ENVIRONMENT "${test_environment}")

list(APPEND test_environment "TEXEL_MLIR_TOOLS=${LLVM_TOOLS_BINARY_DIR}")
texel_python_tests()
