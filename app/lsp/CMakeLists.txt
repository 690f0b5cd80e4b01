texel_part(lsp PRIVATE texel_model LLVMSupportLSP texel_llvm_support)
target_compile_options(texel_lsp PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
