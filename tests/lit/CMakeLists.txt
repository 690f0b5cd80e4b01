add_test(NAME lit COMMAND "${TEXEL_PYTHON}" "${LLVM_TOOLS_BINARY_DIR}/lit" -sv -j1 "${CMAKE_CURRENT_SOURCE_DIR}"
                          "-Dbuild=${PROJECT_BINARY_DIR}" "-Dtools=${LLVM_TOOLS_BINARY_DIR}")
set_tests_properties(lit PROPERTIES ENVIRONMENT "${test_environment}")
