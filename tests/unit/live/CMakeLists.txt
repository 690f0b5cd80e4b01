texel_gtest(live_test texel_model)
