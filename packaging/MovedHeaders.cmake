# Public headers that have moved keep the paths under which they were released.

set(moved_headers "${PROJECT_BINARY_DIR}/moved-headers")

# Each of the headers NAME.h that stood in the folder `old` now stands in `new`.
function(texel_forward old new)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${moved_headers}/${old}/${name}.h"
         CONTENT "// This header has moved.\n#include \"${new}/${name}.h\"\n")
  endforeach()
endfunction()

texel_forward(compiler/core compiler/core/capabilities CapabilityRules Features Target)
texel_forward(compiler/core compiler/core/choices Choices)
texel_forward(compiler/core compiler/core/pixels Codec Element Format Image SmallFloat)
texel_forward(compiler/core compiler/core/program HostArithmetic Kernel Plan Program Report Signature)
texel_forward(compiler/core compiler/core/support Bits Diagnostic Embedded Files JsonNesting SizeText Text Wire)
