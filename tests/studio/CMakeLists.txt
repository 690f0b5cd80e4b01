add_library(fault_layer MODULE FaultLayer.cpp)
file(GENERATE OUTPUT layers/faults.json CONTENT [[
{"file_format_version": "1.1.0",
 "layer": {"name": "VK_LAYER_TEXEL_faults", "type": "GLOBAL", "description": "Fails on request",
           "library_path": "$<TARGET_FILE:fault_layer>", "api_version": "1.3.0", "implementation_version": "1"}}
]])

texel_python_tests()
