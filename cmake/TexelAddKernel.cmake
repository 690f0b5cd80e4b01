# texel_add_kernel(TARGET FILE [NAME name] [OPTIONS choice...])
# Compiles a kernel or a pipeline when TARGET is built. TARGET's sources can then include "name.hpp", and
# find it in the namespace kernels::name. The default name is FILE's, less its extension.
function(texel_add_kernel target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "texel_add_kernel: put OPTIONS before '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  get_filename_component(source "${file}" ABSOLUTE)
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${file}" NAME_WLE)
  endif()

  set(inputs "${source}")
  foreach(option IN LISTS arg_OPTIONS)
    if(option MATCHES "^(--target=)?(.+\\.[jJ][sS][oO][nN])(:.*)?$")
      get_filename_component(profile "${CMAKE_MATCH_2}" ABSOLUTE)
      list(APPEND inputs "${profile}")
    endif()
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  set(header "${folder}/${arg_NAME}.hpp")
  add_custom_command(OUTPUT "${header}" DEPENDS Texel::texelc ${inputs} VERBATIM
                     COMMAND Texel::texelc "${source}" "${folder}" "${arg_NAME}" ${arg_OPTIONS}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Compiling kernel ${file}")
  # A target of its own lets TARGET come from another folder, or be an interface library.
  string(MAKE_C_IDENTIFIER "${target}_kernel_${arg_NAME}" step)
  add_custom_target(${step} DEPENDS "${header}")
  add_dependencies(${target} ${step})

  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()
  if(NOT type STREQUAL "UTILITY")
    target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${folder}>")
    target_compile_features(${target} ${scope} cxx_std_17)
  endif()
endfunction()
