texel_gtest(codec_tests texel_core)
