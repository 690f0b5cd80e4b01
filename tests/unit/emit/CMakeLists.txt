texel_gtest(emit_tests texel_emit)
