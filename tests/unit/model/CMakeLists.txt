texel_gtest(model_test texel_model)
