find_package(glfw3 3.3 REQUIRED)
find_package(Fontconfig REQUIRED)
find_library(XCB_LIBRARY xcb REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
find_library(IMGUI_LIBRARY NAMES libimgui.a imgui NAMES_PER_DIR REQUIRED)

add_library(texel_imgui INTERFACE)
target_include_directories(texel_imgui SYSTEM INTERFACE "${IMGUI_INCLUDE_DIR}")
target_link_libraries(texel_imgui INTERFACE "${IMGUI_LIBRARY}")
# What Debian's static Dear ImGui needs, and then what its static FreeType does.
foreach(name stb freetype png16 z brotlidec brotlicommon)
  find_library(IMGUI_NEEDS_${name} NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(texel_imgui INTERFACE "${IMGUI_NEEDS_${name}}")
endforeach()

texel_part(display PUBLIC texel_gpu texel_imgui PRIVATE glfw Fontconfig::Fontconfig "${XCB_LIBRARY}"
           PCH <algorithm> <deque> <functional> <map> <memory> <mutex> <compiler/core/program/Plan.h>)

set(folder "${PROJECT_SOURCE_DIR}/assets/shaders/display")
texel_compile_glsl(shaders "${folder}/interface.vert" "${folder}/interface.frag" "${folder}/picture.frag")
foreach(view 1DArray 2DArray 3D 2DMS)
  set(fetch "texelFetch(source,ivec3(at,slice),level)")
  if(view STREQUAL 1DArray)
    set(fetch "texelFetch(source,at,level)")
  elseif(view STREQUAL 2DMS)
    set(fetch "texelFetch(source,at,slice)")
  endif()
  foreach(sampler sampler${view} isampler${view} usampler${view})
    set(module "${CMAKE_CURRENT_BINARY_DIR}/${sampler}.spv")
    add_custom_command(OUTPUT "${module}" DEPENDS "${folder}/picture.frag" VERBATIM
                       COMMAND "${GLSLANG}" --quiet -V -DSAMPLER=${sampler} "-DFETCH=${fetch}"
                               "${folder}/picture.frag" -o "${module}")
    list(APPEND shaders "${module}")
  endforeach()
endforeach()
texel_embed(texel_display displayShaders ${shaders})
