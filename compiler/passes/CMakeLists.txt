texel_mlir_part(passes FOLDERS source vectors schedule memory images types workarounds spirv PUBLIC texel_frontend)
texel_declare_passes(texel_passes)
