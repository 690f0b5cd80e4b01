find_package(Threads REQUIRED)

texel_part(server PRIVATE texel_core Threads::Threads $<TARGET_NAME_IF_EXISTS:texel_compiler>
           $<TARGET_NAME_IF_EXISTS:texel_reference> $<TARGET_NAME_IF_EXISTS:texel_language>)
target_compile_options(texel_server PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-O1>")
target_compile_definitions(texel_server PRIVATE
  $<$<TARGET_EXISTS:texel_reference>:TEXEL_HAS_reference> $<$<TARGET_EXISTS:texel_language>:TEXEL_HAS_language>)
