if(TARGET texel_model)
  texel_gtest(tune_tests texel_model)
endif()
