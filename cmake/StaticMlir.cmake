# Links MLIR and LLVM statically. Debian's MLIR targets ask for the shared LLVM, which with the shared
# MLIR is over ten times the size of the program and slow to load.

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_program(MLIR_TBLGEN mlir-tblgen HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)

add_library(texel_llvm_headers INTERFACE)
target_include_directories(texel_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# LLVM's support library alone, for llvm::json.
add_library(texel_llvm_support INTERFACE)
target_link_libraries(texel_llvm_support INTERFACE texel_llvm_headers LLVMSupport)

# texel_static_mlir(NAME library...) makes the interface target NAME of these and all that they need.
function(texel_static_mlir name)
  set(pending ${ARGN})
  set(archives "")
  set(seen "")
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
    if(library MATCHES "^MLIR." AND NOT library IN_LIST seen)
      list(APPEND seen ${library})
      get_target_property(archive ${library} LOCATION)
      if(archive)
        list(APPEND archives "${archive}")
      endif()
      get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
      if(needs)
        list(APPEND pending ${needs})
      endif()
    endif()
  endwhile()
  # CMake may put the group after LLVM's libraries, and GNU ld does not look back.
  get_target_property(support LLVMSupport LOCATION)
  list(APPEND archives "${support}")
  list(JOIN archives "," archives)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE "$<LINK_GROUP:RESCAN,${archives}>" LLVMFrontendOpenMP LLVMCore
                                          texel_llvm_support)
endfunction()
