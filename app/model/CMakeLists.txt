find_package(Threads REQUIRED)

texel_part(model FOLDERS process variant diff machine compare page tune export json stored editor jobs live
           PUBLIC texel_core texel_target texel_header texel_image texel_gpu Threads::Threads
           PRIVATE texel_llvm_support
           PCH <algorithm> <chrono> <condition_variable> <filesystem> <mutex> <thread> <app/model/variant/Variant.h>)

# In the gallery's order.
set(examples
    grade blur sobel warp mandelbrot dither
    histogram shared_blur byte_table tone_map
    color_lookup cube_map shadow mip_blur bc1
    depth_pyramid ggx_prefilter light_culling
    bloom auto_exposure jump_flood reaction_diffusion life convolution network)
list(TRANSFORM examples REPLACE ".+" "${PROJECT_SOURCE_DIR}/assets/examples/\\0.mlir")
texel_embed(texel_model exampleFiles ${examples})
texel_embed(texel_model pageFiles "${PROJECT_SOURCE_DIR}/assets/page/diff.css" "${PROJECT_SOURCE_DIR}/assets/page/diff.js")
