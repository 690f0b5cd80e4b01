find_package(GTest REQUIRED)
find_program(TEXEL_PYTHON python3 HINTS /usr/bin REQUIRED)

set(TEXEL_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Optional kernels and pictures; the tests that need them are skipped without it")
set(test_environment
    "TEXEL=${PROJECT_BINARY_DIR}/texel" "TEXEL_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
    "TEXEL_SHARED_DIR=${TEXEL_SHARED_DIR}" "TEXEL_VALIDATE=1"
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests" "PYTHONDONTWRITEBYTECODE=1" ${sanitizer_environment})

# Every GoogleTest program shares this precompiled header.
add_library(texel_gtest_header OBJECT "${PROJECT_SOURCE_DIR}/cmake/Empty.cpp")
target_link_libraries(texel_gtest_header PRIVATE texel_options GTest::gtest)
target_compile_options(texel_gtest_header PRIVATE -O0)
target_precompile_headers(texel_gtest_header PRIVATE <gtest/gtest.h> <gmock/gmock.h> <filesystem>)

# texel_gtest(NAME library...): the program and test NAME, of every .cpp file in this folder.
function(texel_gtest name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_precompile_headers(${name} REUSE_FROM texel_gtest_header)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
endfunction()
set_target_properties(texel_gtest_header PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# texel_python_tests(): a test FOLDER/NAME for each test_NAME.py in this folder.
function(texel_python_tests)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "${folder}/\\1" name "${script}")
    add_test(NAME ${name} COMMAND "${TEXEL_PYTHON}" -m pytest -q -rs -p no:cacheprovider "${script}")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
  endforeach()
endfunction()

texel_add_folders()
