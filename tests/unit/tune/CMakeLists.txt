texel_gtest(tune_tests texel_model)
