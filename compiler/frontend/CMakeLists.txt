texel_mlir_part(frontend PUBLIC texel_dialect)
