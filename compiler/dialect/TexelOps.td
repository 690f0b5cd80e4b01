include "compiler/dialect/TexelGraphics.td"
include "compiler/dialect/TexelSampling.td"
include "compiler/dialect/TexelLowered.td"
include "compiler/dialect/TexelState.td"
