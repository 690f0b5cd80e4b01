if(TARGET texel_image)
  texel_gtest(picture_tests texel_image)
endif()
