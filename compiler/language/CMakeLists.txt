# MLIR keeps no summaries of its operations at run time, so they are taken from its definitions.
set(definitions
    Affine/IR/AffineOps Arith/IR/ArithOps ControlFlow/IR/ControlFlowOps Func/IR/FuncOps GPU/IR/GPUOps
    Index/IR/IndexOps Linalg/IR/LinalgOps Linalg/IR/LinalgStructuredOps Math/IR/MathOps MemRef/IR/MemRefOps
    SCF/IR/SCFOps Tensor/IR/TensorOps Vector/IR/VectorOps)
list(TRANSFORM definitions REPLACE ".+" "${LLVM_INCLUDE_DIR}/mlir/Dialect/\\0.td")
list(APPEND definitions "${PROJECT_SOURCE_DIR}/compiler/dialect/TexelGraphics.td"
     "${PROJECT_SOURCE_DIR}/compiler/dialect/TexelSampling.td")
add_custom_command(OUTPUT Summaries.inc DEPENDS ${definitions} Summaries.cmake VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DTBLGEN=${MLIR_TBLGEN}" "-DDEFINITIONS=${definitions}"
          "-DINCLUDES=-I${LLVM_INCLUDE_DIR};-I${PROJECT_SOURCE_DIR}" -DOUTPUT=Summaries.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Summaries.cmake")

texel_static_mlir(texel_mlir_server MLIRLspServerLib)
target_link_libraries(texel_mlir_server INTERFACE LLVMSupportLSP)

texel_mlir_part(language PUBLIC texel_core PRIVATE texel_compiler texel_frontend texel_import texel_target texel_mlir_server)
target_sources(texel_language PRIVATE Summaries.inc)
