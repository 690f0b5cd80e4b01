if(NOT TARGET texel)
  return()
endif()
add_library(through_text OBJECT ThroughText.cpp)
target_link_libraries(through_text PRIVATE texel_core texel_llvm_support)
target_compile_options(through_text PRIVATE -O0)

# A program again, with its calls of texel::compile sent to ThroughText.cpp.
foreach(program texel compare_cases)
  add_executable(${program}_through_text $<TARGET_OBJECTS:${program}>)
  target_link_libraries(${program}_through_text PRIVATE through_text $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
  target_link_options(${program}_through_text PRIVATE -no-pie LINKER:--wrap=_ZN5texel7compileERKNS_14CompileRequestE)
endforeach()

list(APPEND test_environment "TEXEL_THROUGH_FOLDER=${CMAKE_CURRENT_BINARY_DIR}")
texel_python_tests()
