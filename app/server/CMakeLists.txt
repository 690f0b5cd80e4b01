find_package(Threads REQUIRED)

texel_part(server PRIVATE texel_compiler texel_reference texel_language texel_gpu texel_core Threads::Threads)
target_compile_options(texel_server PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
