add_test(NAME passes COMMAND "${TEXEL_PYTHON}" "${LLVM_TOOLS_BINARY_DIR}/lit" -sv -j1 "${CMAKE_CURRENT_SOURCE_DIR}"
                             "-Dbuild=${PROJECT_BINARY_DIR}" "-Dtools=${LLVM_TOOLS_BINARY_DIR}")
set_tests_properties(passes PROPERTIES ENVIRONMENT "${test_environment}")
