set(libraries "")
foreach(name SPIRV glslang MachineIndependent GenericCodeGen OGLCompiler OSDependent
             glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools)
  # Later releases of glslang have merged some of its libraries.
  if(name MATCHES "^(MachineIndependent|GenericCodeGen|OGLCompiler|OSDependent)$")
    find_library(TEXEL_LIBRARY_${name} lib${name}.a)
  else()
    find_library(TEXEL_LIBRARY_${name} lib${name}.a REQUIRED)
  endif()
  if(TEXEL_LIBRARY_${name})
    list(APPEND libraries "${TEXEL_LIBRARY_${name}}")
  endif()
endforeach()
texel_part(import FOLDERS glsl raise spirv PUBLIC texel_core PRIVATE ${libraries} PCH <algorithm> <deque> <functional> <map>
           <set> <span> <string> <unordered_map> <variant> <vector>)
