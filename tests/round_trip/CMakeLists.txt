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

# And with its calls of texel::runReference sent to ThroughGles.cpp.
find_library(TEXEL_EGL EGL)
find_library(TEXEL_GLES GLESv2)
if(TEXEL_EGL AND TEXEL_GLES)
  add_library(through_gles OBJECT ThroughGles.cpp Gles.cpp)
  target_link_libraries(through_gles PRIVATE texel_core PUBLIC "${TEXEL_EGL}" "${TEXEL_GLES}")
  target_compile_options(through_gles PRIVATE -O0)
  foreach(program texel compare_cases)
    add_executable(${program}_through_gles $<TARGET_OBJECTS:${program}>)
    target_link_libraries(${program}_through_gles PRIVATE through_gles $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
    target_link_options(${program}_through_gles PRIVATE -no-pie
                        LINKER:--wrap=_ZN5texel12runReferenceERKNS_16ReferenceRequestE)
  endforeach()
endif()

list(APPEND test_environment "TEXEL_THROUGH_FOLDER=${CMAKE_CURRENT_BINARY_DIR}")
texel_python_tests()
