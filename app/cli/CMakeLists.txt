texel_part(cli PUBLIC texel_model PRIVATE texel_llvm_support
           PCH <algorithm> <chrono> <functional> <map> <memory> <set> <span> <variant> <vector>)
target_compile_definitions(texel_cli PRIVATE "TEXEL_VERSION=\"${PROJECT_VERSION}\"")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(texel_cli PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
set_source_files_properties(Tokenize.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

target_link_libraries(texel_cli PRIVATE $<TARGET_NAME_IF_EXISTS:texel_studio> $<TARGET_NAME_IF_EXISTS:texel_language>)
set_source_files_properties(Command.cpp PROPERTIES COMPILE_DEFINITIONS
  "$<$<TARGET_EXISTS:texel_studio>:TEXEL_HAS_studio>;$<$<TARGET_EXISTS:texel_language>:TEXEL_HAS_language>")
