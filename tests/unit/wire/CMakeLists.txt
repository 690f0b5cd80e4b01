texel_gtest(wire_tests texel_core)
