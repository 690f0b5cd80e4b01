texel_part(reference_machine PUBLIC texel_core PCH <algorithm> <cmath> <memory> <compiler/core/program/Kernel.h>)
