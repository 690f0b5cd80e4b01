# bench.py times Texel through this program.
if(NOT TARGET texel_model)
  return()
endif()

add_executable(texel_timer Timer.cpp)
target_link_libraries(texel_timer PRIVATE texel_model)
set_target_properties(texel_timer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texel_python_tests()
