texel_part(cli PUBLIC texel_model PRIVATE texel_lsp texel_llvm_support
           PCH <algorithm> <chrono> <iostream> <app/cli/Command.h> <app/model/variant/Variant.h>)
target_compile_definitions(texel_cli PRIVATE "TEXEL_VERSION=\"${PROJECT_VERSION}\"")
# Nothing here is hot, and this builds faster.
target_compile_options(texel_cli PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
