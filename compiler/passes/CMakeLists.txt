texel_mlir_part(passes FOLDERS source vectors contractions schedule memory images interface types workarounds spirv PUBLIC texel_frontend)
texel_declare_passes(texel_passes)
