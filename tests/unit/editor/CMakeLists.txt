texel_gtest(editor_tests texel_model)
