texel_add_folders()

# The studio is a program of its own, so that all other commands start without GLFW and X11.
add_executable(texel Main.cpp)
target_link_libraries(texel PRIVATE texel_cli texel_server)
add_executable(texel-studio StudioMain.cpp)
target_link_libraries(texel-studio PRIVATE texel_cli texel_studio)
add_dependencies(texel texel-studio)

# The program starts twice for each compile, and relocating MLIR's tables would take longer than compiling.
target_link_options(texel PRIVATE -no-pie)
set_target_properties(texel texel-studio PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
