include "compiler/dialect/TexelMaths.td"
include "compiler/dialect/TexelSampling.td"
include "compiler/dialect/TexelLowered.td"
include "compiler/dialect/TexelState.td"
