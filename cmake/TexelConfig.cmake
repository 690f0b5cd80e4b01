# find_package(Texel) gives Texel::compiler, Texel::host, Texel::texelc, texel_add_kernel() and, if the
# program was built, Texel::texel.
include("${CMAKE_CURRENT_LIST_DIR}/TexelTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TexelAddKernel.cmake")
