texel_python_tests()
