texel_part(target PUBLIC texel_core PRIVATE texel_llvm_support)
texel_embed(texel_target profiles "${PROJECT_SOURCE_DIR}/assets/profiles/builtin.json")
