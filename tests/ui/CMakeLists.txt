add_library(lose_device_layer MODULE LoseDeviceLayer.cpp)
file(GENERATE OUTPUT layers/lose_device.json CONTENT [[
{"file_format_version": "1.1.0",
 "layer": {"name": "VK_LAYER_TEXEL_lose_device", "type": "GLOBAL", "description": "Loses the device on request",
           "library_path": "$<TARGET_FILE:lose_device_layer>", "api_version": "1.3.0", "implementation_version": "1"}}
]])

texel_python_tests()
