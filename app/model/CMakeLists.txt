find_package(Threads REQUIRED)

texel_part(model FOLDERS live tune export
           PUBLIC texel_core texel_target texel_image texel_gpu Threads::Threads PRIVATE texel_llvm_support
           PCH <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <set> <span> <variant> <vector>)

# In the gallery's order.
set(examples
    grade blur sobel warp mandelbrot dither
    histogram shared_blur byte_table tone_map
    color_lookup cube_map shadow mip_blur
    bloom auto_exposure jump_flood reaction_diffusion life convolution)
list(TRANSFORM examples REPLACE ".+" "${PROJECT_SOURCE_DIR}/assets/examples/\\0.mlir")
texel_embed(texel_model exampleFiles ${examples})
