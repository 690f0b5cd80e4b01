file(GLOB definitions CONFIGURE_DEPENDS *.td)
set(generated "")
macro(texel_tablegen output)
  add_custom_command(OUTPUT ${output} DEPENDS ${definitions} VERBATIM
    COMMAND "${MLIR_TBLGEN}" ${ARGN} --write-if-changed -I "${LLVM_INCLUDE_DIR}" -I "${PROJECT_SOURCE_DIR}"
            "${CMAKE_CURRENT_SOURCE_DIR}/TexelOps.td" -o ${output})
  list(APPEND generated "${CMAKE_CURRENT_BINARY_DIR}/${output}")
endmacro()
texel_tablegen(TexelDialect.h.inc -gen-dialect-decls -dialect=texel)
texel_tablegen(TexelDialect.cpp.inc -gen-dialect-defs -dialect=texel)
texel_tablegen(TexelAttributes.h.inc -gen-attrdef-decls -attrdefs-dialect=texel)
texel_tablegen(TexelAttributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=texel)
texel_tablegen(TexelOps.h.inc -gen-op-decls)
texel_tablegen(TexelOps.cpp.inc -gen-op-defs)
add_custom_target(texel_tablegen DEPENDS ${generated})

# Every part that uses MLIR uses this one, so GNU ld meets MLIR after them all.
texel_mlir_part(dialect PUBLIC texel_core PRIVATE texel_mlir)
add_dependencies(texel_dialect texel_tablegen)
