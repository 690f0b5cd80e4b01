set(fonts "")
foreach(name Inter-Regular Inter-SemiBold JetBrainsMono-Regular)
  find_file(TEXEL_FONT_${name} NAMES ${name}.ttf ${name}.otf REQUIRED PATHS /usr/share/fonts /usr/local/share/fonts
            PATH_SUFFIXES opentype/inter truetype/inter truetype/jetbrains-mono inter TTF
            DOC "From the packages fonts-inter and fonts-jetbrains-mono")
  configure_file("${TEXEL_FONT_${name}}" ${name} COPYONLY)
  list(APPEND fonts "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()

texel_part(studio FOLDERS widgets panels dialogs PUBLIC texel_model PRIVATE texel_display
           PCH <algorithm> <cmath> <utility> <imgui.h> <app/studio/Ui.h>)
# Laying out a frame takes well under a millisecond either way, and this is smaller and builds faster.
target_compile_options(texel_studio PRIVATE $<$<CONFIG:Release>:-O1>)
texel_embed(texel_studio fonts ${fonts})
