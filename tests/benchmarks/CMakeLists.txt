texel_add_folders()
