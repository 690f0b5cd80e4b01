file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/export/*.in" "${PROJECT_SOURCE_DIR}/assets/export/texel/*")
texel_embed(texel_model exportFiles ${files})
target_link_libraries(texel_model PRIVATE texel_header)
