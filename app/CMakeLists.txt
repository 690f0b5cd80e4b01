texel_add_folders()

add_executable(texel Main.cpp)
target_link_libraries(texel PRIVATE texel_cli texel_server)
# The program starts twice for each compile, and relocating MLIR's tables would take longer than compiling.
target_link_options(texel PRIVATE -no-pie)
set_target_properties(texel PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
